execute_process(COMMAND ${CMAKE_CROSSCOMPILING_EMULATOR} "${FERRY_LLVM_BIN}/clang" -print-target-triple
                OUTPUT_VARIABLE host_triple OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)

set(FERRY_ROCM_ROOT "${PROJECT_SOURCE_DIR}/.deps/rocm"
    CACHE PATH "Where the wrappers look first for ROCm's device libraries")

ferry_static_llvm(ferry-wrapper-llvm object option)

add_library(
  ferry-wrapper STATIC
  choice.cpp
  command.cpp
  gpu_options.cpp
  installation.cpp
  options.cpp
  preprocessing.cpp
  request.cpp
  running.cpp
  targets.cpp
  vendor_files.cpp)
target_compile_definitions(
  ferry-wrapper
  PUBLIC FERRY_HOST_TRIPLE="${host_triple}"
  PRIVATE FERRY_CUDA_DIR="${FERRY_CUDA_DIR}" FERRY_ROCM_DIR="${FERRY_ROCM_ROOT}"
          FERRY_LLVM_BIN="${FERRY_LLVM_BIN}")
target_link_libraries(
  ferry-wrapper
  PUBLIC ferry-support fmt::fmt "${FERRY_LLVM_PREFIX}/lib/libclangOptions.a" ferry-wrapper-llvm
  PRIVATE nlohmann_json::nlohmann_json)
ferry_precompile(ferry-wrapper clang/Options/Options.h filesystem fmt/format.h)

foreach(file device-ignorelist.txt sanitized-ld)
  configure_file(${file} "${FERRY_LIB_DIR}/ferry/${file}" COPYONLY)
endforeach()
configure_file(llvm-offload-binary "${FERRY_LIB_DIR}/ferry/tools/llvm-offload-binary" @ONLY)

foreach(tool nvlink ptxas)
  configure_file(cuda-tool "${FERRY_LIB_DIR}/ferry/cuda/bin/${tool}" COPYONLY)
endforeach()

add_executable(ferry-linker archives.cpp linker_main.cpp older_objects.cpp)
target_compile_definitions(ferry-linker
                           PRIVATE FERRY_LLVM_BIN="${FERRY_LLVM_BIN}")
target_link_libraries(ferry-linker PRIVATE ferry-wrapper)
set_target_properties(ferry-linker PROPERTIES OUTPUT_NAME clang-linker-wrapper
                                              RUNTIME_OUTPUT_DIRECTORY "${FERRY_LIB_DIR}/ferry/linker")

function(ferry_add_wrapper name driver)
  add_executable(${name} main.cpp)
  target_compile_definitions(
    ${name} PRIVATE FERRY_WRAPPER="${name}" FERRY_CLANG="${FERRY_LLVM_BIN}/${driver}"
                    FERRY_VERSION="${PROJECT_VERSION}")
  target_link_libraries(${name} PRIVATE ferry-wrapper)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${FERRY_BIN_DIR}")
  add_dependencies(${name} ferry ferry-clang-fixes ferry-frontend ferry-host-device ferry-linker)
  if(FERRY_HAVE_CUDA OR FERRY_HAVE_HSA)
    add_dependencies(${name} ferry-device-runtime)
  endif()
endfunction()

ferry_add_wrapper(ferry-cc clang)
ferry_add_wrapper(ferry-c++ clang++)

add_executable(ferry-flang flang_jobs.cpp flang_main.cpp flang_plan.cpp)
target_compile_definitions(
  ferry-flang PRIVATE FERRY_FLANG="${FERRY_LLVM_BIN}/flang" FERRY_VERSION="${PROJECT_VERSION}")
target_link_libraries(ferry-flang PRIVATE ferry-wrapper)
set_target_properties(ferry-flang PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${FERRY_BIN_DIR}")
add_dependencies(ferry-flang ferry-cc)
if(TARGET ferry-fortran)
  add_dependencies(ferry-flang ferry-fortran)
endif()
