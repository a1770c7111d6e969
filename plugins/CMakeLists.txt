add_library(ferry-plugins STATIC gpu_role.cpp plugins.cpp host/host_plugin.cpp
                                 host/host_module.cpp host/runner.cpp)
target_link_libraries(ferry-plugins PUBLIC ferry-support ${CMAKE_DL_LIBS})
ferry_precompile(ferry-plugins fmt/core.h)
set_source_files_properties(
  plugins.cpp
  PROPERTIES COMPILE_DEFINITIONS
             "FERRY_HAVE_CUDA=$<BOOL:${FERRY_HAVE_CUDA}>;FERRY_HAVE_HSA=$<BOOL:${FERRY_HAVE_HSA}>")
if(FERRY_HAVE_CUDA)
  target_sources(ferry-plugins PRIVATE cuda/cuda_api.cpp cuda/cuda_assembler.cpp cuda/cuda_device.cpp
                                       cuda/cuda_module.cpp cuda/cuda_plugin.cpp cuda/cuda_stream.cpp
                                       cuda/event_timer.cpp cuda/late_shutdown.cpp cuda/marks.cpp
                                       cuda/pageable_copier.cpp)
  target_link_libraries(ferry-plugins PRIVATE ferry-cuda-headers)
endif()
if(FERRY_HAVE_HSA)
  target_sources(
    ferry-plugins
    PRIVATE amdgpu/agent.cpp
            amdgpu/amd_device.cpp
            amdgpu/amd_module.cpp
            amdgpu/amd_plugin.cpp
            amdgpu/amd_stream.cpp
            amdgpu/dispatch.cpp
            amdgpu/faults.cpp
            amdgpu/foreign_queue.cpp
            amdgpu/hsa_api.cpp
            amdgpu/kernel_metadata.cpp
            amdgpu/migrating_memory.cpp
            amdgpu/occupancy.cpp
            amdgpu/pipeline.cpp
            amdgpu/queue.cpp
            amdgpu/queue_pool.cpp
            amdgpu/stream_resources.cpp
            amdgpu/target_id.cpp)
  target_link_libraries(ferry-plugins PRIVATE ferry-hsa-headers nlohmann_json::nlohmann_json)
endif()

# Linked into every image for the host device.
# An object, not an archive: libomp comes first on the linker's command line, and has the same names.
add_library(ferry-host-device-objects OBJECT host/image_flang.cpp host/image_runtime.cpp)
set(host_device_object "${FERRY_LIB_DIR}/ferry/host-device.o")
add_custom_command(
  OUTPUT "${host_device_object}"
  COMMAND "${CMAKE_CXX_COMPILER}" ${FERRY_HOST_FLAGS} -r $<TARGET_OBJECTS:ferry-host-device-objects> -o
          "${host_device_object}"
  DEPENDS ferry-host-device-objects $<TARGET_OBJECTS:ferry-host-device-objects>
  COMMAND_EXPAND_LISTS VERBATIM)
add_custom_target(ferry-host-device ALL DEPENDS "${host_device_object}")
