add_library(
  ferry-simulator-check STATIC
  allocator_blocks.cpp
  checker.cpp
  effective_loads.cpp
  host_side.cpp
  instrumentation.cpp
  knowledge.cpp
  launches.cpp
  services.cpp
  shadow.cpp
  suspects.cpp
  taint.cpp
  team_check.cpp
  team_order.cpp)
target_link_libraries(ferry-simulator-check PUBLIC ferry-simulator-engine)
target_precompile_headers(ferry-simulator-check REUSE_FROM ferry-simulator-engine)
