# Finds what Ferry builds with. A missing vendor turns its part off, with a message.

find_program(FERRY_LLVM_CONFIG llvm-config-${FERRY_LLVM_MAJOR} REQUIRED)
execute_process(COMMAND "${FERRY_LLVM_CONFIG}" --prefix OUTPUT_VARIABLE llvm_prefix
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND "${FERRY_LLVM_CONFIG}" --version OUTPUT_VARIABLE FERRY_LLVM_VERSION
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
if(NOT FERRY_LLVM_VERSION MATCHES "^${FERRY_LLVM_MAJOR}\\.")
  message(FATAL_ERROR "Ferry's wrappers need LLVM ${FERRY_LLVM_MAJOR}, and ${FERRY_LLVM_CONFIG} is "
                      "${FERRY_LLVM_VERSION}; set FERRY_LLVM_CONFIG to llvm-config-${FERRY_LLVM_MAJOR}")
endif()
# The tools that the build runs, and the LLVM that Ferry links and runs. They differ in a cross build.
set(FERRY_LLVM_TOOLS "${llvm_prefix}/bin")
set(FERRY_LLVM_PREFIX "${CMAKE_SYSROOT}${llvm_prefix}")
set(FERRY_LLVM_BIN "${FERRY_LLVM_PREFIX}/bin")
find_library(FERRY_LIBOMP omp HINTS "${FERRY_LLVM_PREFIX}/lib" REQUIRED)

# The options with which the build's own commands compile for the host.
set(FERRY_HOST_FLAGS)
if(CMAKE_CROSSCOMPILING)
  set(FERRY_HOST_FLAGS --target=${CMAKE_CXX_COMPILER_TARGET} "--sysroot=${CMAKE_SYSROOT}" -fuse-ld=lld)
endif()

find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_library(FERRY_BOOST_CONTEXT NAMES libboost_context.a boost_context REQUIRED)

# The first toolkit with a header, ptxas and nvlink wins. `./dev` puts one in .deps/cuda.
set(FERRY_CUDA_ROOT "" CACHE PATH "The CUDA toolkit; found automatically when empty")
option(FERRY_ENABLE_CUDA "Build the NVIDIA parts when a CUDA toolkit is found" ON)
set(FERRY_HAVE_CUDA OFF)
if(FERRY_CUDA_ROOT)
  set(cuda_roots "${FERRY_CUDA_ROOT}")
else()
  set(cuda_roots $ENV{CUDA_HOME} $ENV{CUDA_PATH} /usr/local/cuda "${PROJECT_SOURCE_DIR}/.deps/cuda")
endif()
foreach(root IN LISTS cuda_roots)
  if(FERRY_ENABLE_CUDA AND EXISTS "${root}/include/cuda.h" AND EXISTS "${root}/bin/ptxas"
     AND EXISTS "${root}/bin/nvlink")
    set(FERRY_HAVE_CUDA ON)
    set(FERRY_CUDA_DIR "${root}")
    break()
  endif()
endforeach()
if(FERRY_HAVE_CUDA)
  message(STATUS "CUDA toolkit: ${FERRY_CUDA_DIR}")
  file(WRITE "${PROJECT_BINARY_DIR}/cuda-toolkit" "${FERRY_CUDA_DIR}") # For scripts.
  add_library(ferry-cuda-headers INTERFACE)
  target_include_directories(ferry-cuda-headers SYSTEM INTERFACE "${FERRY_CUDA_DIR}/include")
else()
  message(STATUS "No CUDA toolkit (set FERRY_CUDA_ROOT): leaving out the CUDA plugin, "
                 "the NVIDIA device runtime and the simulated NVIDIA driver")
endif()

# Only headers: the HSA runtime itself is opened at run time, and clang and lld make AMD code alone.
option(FERRY_ENABLE_HSA "Build the AMD parts when the HSA headers are found" ON)
find_path(FERRY_HSA_INCLUDE hsa/hsa_ext_amd.h PATHS $ENV{ROCM_PATH} /opt/rocm PATH_SUFFIXES include)
set(FERRY_HAVE_HSA OFF)
if(FERRY_ENABLE_HSA AND FERRY_HSA_INCLUDE)
  set(FERRY_HAVE_HSA ON)
  message(STATUS "HSA headers: ${FERRY_HSA_INCLUDE}/hsa")
  add_library(ferry-hsa-headers INTERFACE)
  target_include_directories(ferry-hsa-headers SYSTEM INTERFACE "${FERRY_HSA_INCLUDE}")
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
    target_compile_definitions(ferry-hsa-headers INTERFACE LITTLEENDIAN_CPU) # Older ones must be told.
  endif()
else()
  message(STATUS "No HSA headers (install libhsa-runtime-dev, or set FERRY_HSA_INCLUDE): leaving "
                 "out the AMDGPU plugin, the AMD device runtime and the simulated AMD driver")
endif()

option(FERRY_ENABLE_JIT "Build the compiler of device IR, which links much of LLVM" ON)
if(NOT FERRY_ENABLE_JIT)
  message(STATUS "FERRY_ENABLE_JIT is off: leaving out the JIT, so programs need machine code for "
                 "their GPU")
endif()
