find_package(CLI11 REQUIRED)

add_executable(ferry arch.cpp cache.cpp gpu_survey.cpp info.cpp kernel_files.cpp
                     kernel_resources.cpp main.cpp places.cpp program_info.cpp
                     program_runtime.cpp run.cpp tool_settings.cpp trouble.cpp)
# The build id stands for this program in the keys of what it remembers.
target_link_options(ferry PRIVATE LINKER:--build-id=sha1)
if(FERRY_ENABLE_JIT)
  add_dependencies(ferry ferry-jit)
endif()
target_compile_definitions(ferry PRIVATE FERRY_VERSION="${PROJECT_VERSION}"
                                         FERRY_HAVE_HSA=$<BOOL:${FERRY_HAVE_HSA}>)
target_link_libraries(ferry PRIVATE ferry-check-choices ferry-core ferry-record ferry-wrapper CLI11::CLI11
                                    nlohmann_json::nlohmann_json)
set_target_properties(ferry PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${FERRY_BIN_DIR}")
ferry_precompile(ferry filesystem fmt/core.h)
