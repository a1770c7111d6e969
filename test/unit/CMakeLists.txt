set(archs host)
if(FERRY_HAVE_CUDA)
  list(APPEND archs sm_75 sm_80 sm_90 sm_90a sm_100 sm_120)
endif()
if(FERRY_HAVE_HSA)
  list(APPEND archs gfx908 gfx90a gfx90a:sramecc-:xnack+ gfx942 gfx1030 gfx1100 gfx11-generic)
endif()

set(kernels "${CMAKE_CURRENT_SOURCE_DIR}/Inputs/kernels.c")
foreach(arch IN LISTS archs)
  string(MAKE_C_IDENTIFIER "${arch}" name)
  set(image "${CMAKE_CURRENT_BINARY_DIR}/kernels.${name}")
  if(arch STREQUAL "host")
    set(flags ${FERRY_HOST_FLAGS} -shared -fPIC)
  elseif(arch MATCHES "^gfx")
    # The simulator runs the embedded IR.
    set(flags --target=amdgcn-amd-amdhsa -mcpu=${arch} -flto -nogpulib -nostdlib
              -Wl,-mllvm=-lto-embed-bitcode=optimized)
  else()
    set(flags --target=nvptx64-nvidia-cuda -march=${arch} "--cuda-path=${FERRY_CUDA_DIR}" -flto
              -nogpulib -nostdlib -Wno-unknown-cuda-version -Wl,-mllvm=-lto-embed-bitcode=optimized)
  endif()
  add_custom_command(OUTPUT "${image}" DEPENDS "${kernels}" VERBATIM
                     COMMAND "${FERRY_LLVM_TOOLS}/clang" -O2 ${flags} "${kernels}" -o "${image}")
  list(APPEND images "${image}")
  string(APPEND definitions
         "alignas(8) static const unsigned char ${name}[] = {\n#embed \"${image}\"\n};\n")
  string(APPEND spans "std::as_bytes(std::span(${name})), ")
endforeach()
configure_file(conformance_images.cpp.in conformance_images.cpp @ONLY)
add_library(ferry-test-images STATIC "${CMAKE_CURRENT_BINARY_DIR}/conformance_images.cpp")
set_source_files_properties("${CMAKE_CURRENT_BINARY_DIR}/conformance_images.cpp"
                            PROPERTIES OBJECT_DEPENDS "${images}" COMPILE_OPTIONS -Wno-c23-extensions)
list(JOIN archs "," names)
target_compile_definitions(ferry-test-images INTERFACE FERRY_IMAGE_ARCHS="${names}")

add_executable(conformance-test conformance_test.cpp)
if(FERRY_HAVE_HSA)
  target_sources(conformance-test PRIVATE amdgpu_test.cpp)
endif()
add_executable(runtime-test cache_test.cpp grid_test.cpp image_test.cpp memory_test.cpp
                            present_table_test.cpp text_test.cpp)
foreach(program conformance-test runtime-test)
  target_link_libraries(${program} PRIVATE ferry-core ferry-test-images GTest::gtest_main)
  set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${FERRY_TEST_BIN_DIR}")
endforeach()
ferry_precompile(runtime-test gtest/gtest.h)
