# AMD's dialect is a library of its own, so that tests can run kernels without the driver.
add_library(ferry-simulator-amdgcn STATIC amdgcn_dialect.cpp amdgcn_math.cpp amdgcn_wave.cpp)
target_link_libraries(ferry-simulator-amdgcn PUBLIC ferry-simulator-engine ferry-hsa-headers)
