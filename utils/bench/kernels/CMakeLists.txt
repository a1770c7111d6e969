find_package(CLI11 REQUIRED)

# Without OpenMP, kernels.cpp is the serial code that the kernels are checked against.
add_executable(kernel-bench cases.cpp kernels.cpp library_contenders.cpp main.cpp twin_contender.cpp
                            weight.cpp)
target_link_libraries(kernel-bench PRIVATE ferry-core CLI11::CLI11)
set_target_properties(kernel-bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bench")
