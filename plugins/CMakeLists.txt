add_library(ferry-plugins STATIC plugins.cpp host/host_plugin.cpp host/host_module.cpp
                                 host/runner.cpp)
target_link_libraries(ferry-plugins PUBLIC ferry-support ${CMAKE_DL_LIBS})
if(FERRY_HAVE_CUDA)
  target_sources(ferry-plugins PRIVATE cuda/cuda_api.cpp cuda/cuda_device.cpp cuda/cuda_module.cpp
                                       cuda/cuda_plugin.cpp cuda/cuda_stream.cpp)
  target_link_libraries(ferry-plugins PRIVATE ferry-cuda-headers)
else()
  target_sources(ferry-plugins PRIVATE cuda/cuda_left_out.cpp)
endif()
