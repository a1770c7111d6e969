find_package(GTest REQUIRED)
set(FERRY_TEST_BIN_DIR "${CMAKE_CURRENT_BINARY_DIR}/bin")

add_subdirectory(unit)
if(FERRY_HAVE_CUDA)
  add_subdirectory(simulator)
endif()
