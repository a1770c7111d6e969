find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

add_executable(ferry main.cpp info.cpp run.cpp)
target_compile_definitions(ferry PRIVATE FERRY_VERSION="${PROJECT_VERSION}")
target_link_libraries(ferry PRIVATE ferry-core CLI11::CLI11 nlohmann_json::nlohmann_json)
set_target_properties(ferry PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${FERRY_BIN_DIR}")
