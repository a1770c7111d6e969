# Builds of the device runtime with one faulty part each, to show that the tests notice.
include("${PROJECT_SOURCE_DIR}/cmake/DeviceRuntime.cmake")

foreach(source global_work_order global_reduction_scratch unfenced_deposit)
  string(REGEX REPLACE "^(global|unfenced)_" "" part ${source})
  add_custom_target(faulty-${part})
  foreach(triple IN LISTS FERRY_GPU_TRIPLES)
    get_target_property(modules ferry-device-runtime-${triple} FERRY_MODULES)
    list(FILTER modules EXCLUDE REGEX "/${part}\\.bc$")
    ferry_compile_device_code(replacement ${triple} ${source}.cpp)
    ferry_add_device_runtime(faulty-${part} ${triple} "${CMAKE_CURRENT_BINARY_DIR}/${part}"
                             ${modules} ${replacement})
    add_dependencies(faulty-${part}-${triple} ferry-device-runtime-${triple})
  endforeach()
endforeach()
