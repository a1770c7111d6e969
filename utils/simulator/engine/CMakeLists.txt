add_library(
  ferry-simulator-engine STATIC
  block.cpp
  device_library.cpp
  fiber.cpp
  host_memory.cpp
  kernel_run.cpp
  lowering.cpp
  memory.cpp
  program.cpp
  record.cpp
  report.cpp
  scheduler.cpp
  scheduler_step.cpp
  services.cpp
  settings.cpp)
target_link_libraries(ferry-simulator-engine PUBLIC ferry-simulator-llvm fmt::fmt-header-only
                                                    Threads::Threads "${FERRY_BOOST_CONTEXT}")
