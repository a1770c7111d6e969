# The names of the error codes come from the toolkit's header, so that none is missing.
file(STRINGS "${FERRY_CUDA_DIR}/include/cuda.h" error_lines REGEX "^ +CUDA_ERROR_[A-Z0-9_]+ += ")
list(TRANSFORM error_lines REPLACE "^ +CUDA_ERROR_([A-Z0-9_]+).*" "FERRY_CUDA_ERROR(\\1)\n")
string(JOIN "" error_names ${error_lines})
file(CONFIGURE OUTPUT error_names.inc CONTENT "${error_names}")

add_simulated_driver(
  ferry-simulator cuda
  api_contexts.cpp
  api_copies.cpp
  api_devices.cpp
  api_launch.cpp
  api_link.cpp
  api_memory.cpp
  api_modules.cpp
  api_streams.cpp
  api_versions.cpp
  cubin.cpp
  device.cpp
  driver.cpp
  errors.cpp
  image.cpp
  jit_logs.cpp
  library_calls.cpp
  nvptx_dialect.cpp
  nvptx_math.cpp
  nvptx_warp.cpp
  process.cpp)
set_source_files_properties(nvptx_math.cpp PROPERTIES COMPILE_OPTIONS -frounding-math
                                                      SKIP_PRECOMPILE_HEADERS ON)
target_link_libraries(ferry-simulator PRIVATE ferry-cuda-headers ferry-ptx)
