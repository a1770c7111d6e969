add_library(
  ferry-simulator-engine STATIC
  async_copies.cpp
  block.cpp
  block_lock_step.cpp
  device_library.cpp
  fast_loops.cpp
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
  service_calls.cpp
  services.cpp
  settings.cpp
  shared_layout.cpp
  step_plan.cpp
  ../check/allocator_blocks.cpp
  ../check/effective_loads.cpp
  ../check/host_side.cpp
  ../check/instrumentation.cpp
  ../check/knowledge.cpp
  ../check/launches.cpp
  ../check/places.cpp
  ../check/services.cpp
  ../check/shadow.cpp
  ../check/shared_views.cpp
  ../check/suspects.cpp
  ../check/taint.cpp
  ../check/team_check.cpp
  ../check/team_order.cpp)
target_link_libraries(ferry-simulator-engine PUBLIC ferry-simulator-llvm ferry-simulator-process
                      ferry-support fmt::fmt-header-only "${FERRY_BOOST_CONTEXT}")
ferry_precompile(ferry-simulator-engine list fmt/format.h)
