# Stand-ins for those of CUDA's libraries that the toolkit has, under the same names and versions.

# lib${library}.so.N from the further arguments. Any function of the toolkit's library that they do
# not define says so, and returns ${refusal}.
function(add_stand_in library header refusal)
  file(GLOB originals "${FERRY_CUDA_DIR}/lib*/lib${library}.so.[0-9][0-9]")
  if(NOT originals OR NOT EXISTS "${FERRY_CUDA_DIR}/include/${header}")
    message(STATUS "The toolkit lacks ${library}, so the simulator has no stand-in for it")
    return()
  endif()
  list(GET originals 0 original)
  string(REGEX MATCH "[0-9]+$" version "${original}")
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${library}")

  execute_process(COMMAND "${CMAKE_NM}" --dynamic --defined-only "${original}"
                  OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL " T _*cu[A-Za-z0-9_]+" names "${symbols}")
  list(TRANSFORM names REPLACE " T (.*)" "FERRY_MISSING(\\1)\n")
  string(JOIN "" names ${names})
  file(CONFIGURE OUTPUT "${folder}/functions.inc" CONTENT "${names}")
  file(CONFIGURE OUTPUT "${folder}/exports.map"
       CONTENT "lib${library}.so.${version} { global: cu*; __cuda*; local: *; };\n")

  add_library(ferry-${library} SHARED missing.cpp ${ARGN})
  target_include_directories(ferry-${library} PRIVATE "${folder}")
  target_compile_definitions(ferry-${library} PRIVATE FERRY_LIBRARY="lib${library}" FERRY_REFUSAL=${refusal})
  target_link_libraries(ferry-${library} PRIVATE ferry-simulator ferry-cuda-headers ferry-support)
  target_link_options(ferry-${library} PRIVATE "LINKER:--version-script=${folder}/exports.map"
                      LINKER:-Bsymbolic LINKER:-z,nodelete LINKER:-z,defs)
  set_target_properties(
    ferry-${library} PROPERTIES OUTPUT_NAME ${library} SOVERSION ${version}
                                LIBRARY_OUTPUT_DIRECTORY "${simulator_dir}"
                                BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN")
endfunction()

# The refusals are cudaErrorNotSupported and CUBLAS_STATUS_NOT_SUPPORTED.
add_stand_in(cudart crt/host_defines.h 801 cudart.cpp cudart_devices.cpp cudart_memory.cpp cudart_streams.cpp)
if(NOT TARGET ferry-cudart)
  return()
endif()
file(STRINGS "${FERRY_CUDA_DIR}/include/driver_types.h" errors REGEX "^[ ,]+cudaError[A-Za-z0-9]+ *= ")
list(TRANSFORM errors REPLACE "^[ ,]+(cudaError[A-Za-z0-9]+).*" "FERRY_CUDART_ERROR(\\1)\n")
string(JOIN "" errors ${errors})
file(CONFIGURE OUTPUT cudart/errors.inc CONTENT "${errors}")

add_stand_in(cublas cublas_v2.h 15 cublas.cpp cublas_matrices.cpp cublas_vectors.cpp)
if(TARGET ferry-cublas)
  find_library(FERRY_CBLAS NAMES cblas blas openblas REQUIRED)
  target_link_libraries(ferry-cublas PRIVATE ferry-cudart "${FERRY_CBLAS}")
endif()
