if(FERRY_HAVE_HSA)
  add_library(ferry-null-hsa SHARED hsa.cpp hsa_idle.cpp)
  target_link_libraries(ferry-null-hsa PRIVATE ferry-hsa-headers ferry-support)
  target_link_options(ferry-null-hsa PRIVATE -static-libstdc++ LINKER:--exclude-libs=ALL)
  set_target_properties(
    ferry-null-hsa PROPERTIES OUTPUT_NAME hsa-runtime64 SOVERSION 1 CXX_VISIBILITY_PRESET default
                              LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bench/null-hsa")
  add_dependencies(ferry-bench ferry-null-hsa)
endif()
if(NOT FERRY_HAVE_CUDA)
  return()
endif()

add_library(ferry-null-driver SHARED cuda.cpp idle.cpp missing.cpp)
target_link_libraries(ferry-null-driver PRIVATE ferry-cuda-headers ferry-ptx ferry-support)
target_link_options(ferry-null-driver PRIVATE -static-libstdc++ LINKER:--exclude-libs=ALL)
set_target_properties(
  ferry-null-driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1
                               LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bench/null-driver")

add_executable(ferry-null-ptxas ptxas.cpp)
target_link_libraries(ferry-null-ptxas PRIVATE ferry-ptx ferry-support)
set_target_properties(
  ferry-null-ptxas PROPERTIES OUTPUT_NAME ptxas
                              RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bench/null-driver")
add_dependencies(ferry-null-driver ferry-null-ptxas)
add_dependencies(ferry-bench ferry-null-driver)
