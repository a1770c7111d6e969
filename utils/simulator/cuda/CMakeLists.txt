# The names of the error codes come from the toolkit's header, so that none is missing.
file(STRINGS "${FERRY_CUDA_DIR}/include/cuda.h" error_lines REGEX "^ +CUDA_ERROR_[A-Z0-9_]+ += ")
list(TRANSFORM error_lines REPLACE "^ +CUDA_ERROR_([A-Z0-9_]+).*" "FERRY_CUDA_ERROR(\\1)\n")
string(JOIN "" error_names ${error_lines})
file(CONFIGURE OUTPUT error_names.inc CONTENT "${error_names}")

add_library(
  ferry-simulator SHARED
  api_contexts.cpp
  api_copies.cpp
  api_devices.cpp
  api_launch.cpp
  api_memory.cpp
  api_modules.cpp
  api_streams.cpp
  api_versions.cpp
  cubin.cpp
  device.cpp
  driver.cpp
  errors.cpp
  image.cpp
  nvptx_dialect.cpp
  nvptx_math.cpp
  nvptx_warp.cpp
  process.cpp)
set_source_files_properties(nvptx_math.cpp PROPERTIES COMPILE_OPTIONS -frounding-math)
set_target_properties(
  ferry-simulator
  PROPERTIES OUTPUT_NAME cuda
             SOVERSION 1
             LIBRARY_OUTPUT_DIRECTORY "${FERRY_LIB_DIR}/ferry/simulator"
             LINK_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
target_include_directories(ferry-simulator PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(ferry-simulator PRIVATE ferry-simulator-engine ferry-cuda-headers)
target_link_options(
  ferry-simulator PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map"
  LINKER:--wrap=__cxa_atexit LINKER:-Bsymbolic LINKER:-z,nodelete LINKER:-z,defs)
