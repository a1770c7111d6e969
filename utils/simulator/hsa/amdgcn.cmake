# AMD's dialect is a library of its own, so that tests can run kernels without the driver.
add_library(ferry-simulator-amdgcn INTERFACE)
target_link_libraries(ferry-simulator-amdgcn INTERFACE ferry-simulator-engine ferry-hsa-headers)
