# The simulator has these, and so has the `ferry` command in a build without one.
add_library(ferry-check-choices STATIC simulator/common/check_choices.cpp simulator/common/sarif.cpp)
target_compile_definitions(ferry-check-choices PRIVATE FERRY_VERSION="${PROJECT_VERSION}")
target_link_libraries(ferry-check-choices PUBLIC ferry-support PRIVATE nlohmann_json::nlohmann_json)

add_subdirectory(cli)
add_subdirectory(compiler)
add_subdirectory(replay)
if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(bench)
endif()
if(FERRY_HAVE_CUDA OR FERRY_HAVE_HSA)
  add_subdirectory(simulator)
endif()
