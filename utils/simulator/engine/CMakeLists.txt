add_library(
  ferry-simulator-engine STATIC
  async_copies.cpp
  block.cpp
  block_lock_step.cpp
  code_cache.cpp
  count_points.cpp
  count_report.cpp
  debug_info.cpp
  device_library.cpp
  fast_loops.cpp
  fiber.cpp
  host_code.cpp
  host_memory.cpp
  kernel_run.cpp
  loader.cpp
  lowering.cpp
  memory.cpp
  parking.cpp
  places.cpp
  program.cpp
  record.cpp
  report.cpp
  scheduler.cpp
  scheduler_step.cpp
  service_calls.cpp
  services.cpp
  settings.cpp
  shared_layout.cpp
  shared_views.cpp
  step_plan.cpp
  translator.cpp
  vendor_settings.cpp
  warp_replay.cpp)
target_link_libraries(ferry-simulator-engine PUBLIC ferry-simulator-llvm ferry-simulator-process
                      ferry-cache fmt::fmt-header-only "${FERRY_BOOST_CONTEXT}")
ferry_precompile(ferry-simulator-engine list fmt/format.h)
