cmake_minimum_required(VERSION 3.25)
project(
  Ferry
  VERSION 0.1.0
  DESCRIPTION "An OpenMP offload runtime for many host threads"
  LANGUAGES C CXX)

file(STRINGS cmake/llvm-major FERRY_LLVM_MAJOR)
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL Clang OR NOT CMAKE_CXX_COMPILER_VERSION MATCHES "^${FERRY_LLVM_MAJOR}\\.")
  message(FATAL_ERROR "Ferry builds with clang ${FERRY_LLVM_MAJOR}, not ${CMAKE_CXX_COMPILER}; configure "
                      "afresh with CC=clang-${FERRY_LLVM_MAJOR} CXX=clang++-${FERRY_LLVM_MAJOR}")
endif()
if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|aarch64)$")
  message(FATAL_ERROR "Ferry runs on x86-64 and AArch64, not on ${CMAKE_SYSTEM_PROCESSOR}")
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

# The build tree has the shape of an installation.
set(FERRY_BIN_DIR "${PROJECT_BINARY_DIR}/bin")
set(FERRY_LIB_DIR "${PROJECT_BINARY_DIR}/lib")
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

option(FERRY_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(FERRY_WERROR "Treat warnings as errors" ${PROJECT_IS_TOP_LEVEL})

include(cmake/Dependencies.cmake)
include(cmake/Precompile.cmake)
include(cmake/StaticLlvm.cmake)

add_compile_options(-Wall -Wextra $<$<BOOL:${FERRY_WERROR}>:-Werror>
                    $<$<CONFIG:Release>:-O2> $<$<CONFIG:Release>:-g1>)
add_link_options(-fuse-ld=lld)
include_directories("${PROJECT_SOURCE_DIR}/include" "${PROJECT_SOURCE_DIR}")

add_subdirectory(support)
add_subdirectory(plugins)
add_subdirectory(runtime)
add_subdirectory(utils)
include(cmake/Install.cmake)
if(NOT PROJECT_IS_TOP_LEVEL)
  include(cmake/FerryOffload.cmake)
  ferry_add_offload_target(ferry-cc omptarget)
  add_executable(Ferry::ferry ALIAS ferry)
endif()
if(FERRY_BUILD_TESTS)
  add_subdirectory(test)
endif()
