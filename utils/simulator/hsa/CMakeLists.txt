# The names of the statuses come from the headers, so that none is missing.
set(status_names)
foreach(header hsa.h hsa_ext_amd.h)
  file(STRINGS "${FERRY_HSA_INCLUDE}/hsa/${header}" lines REGEX "^ +HSA_STATUS_[A-Z0-9_]+ += ")
  list(TRANSFORM lines REPLACE "^ +(HSA_STATUS_[A-Z0-9_]+).*" "FERRY_HSA_STATUS(\\1)\n")
  string(JOIN "" status_names "${status_names}" ${lines})
endforeach()
file(CONFIGURE OUTPUT status_names.inc CONTENT "${status_names}")

include(amdgcn.cmake)

add_simulated_driver(
  ferry-simulator-hsa hsa-runtime64
  api_agents.cpp
  api_copies.cpp
  api_executables.cpp
  api_memory.cpp
  api_queues.cpp
  api_signals.cpp
  api_system.cpp
  code_object.cpp
  coherence.cpp
  dispatch.cpp
  driver.cpp
  errors.cpp
  machine.cpp
  ring.cpp
  runtime_thread.cpp
  tasks.cpp)
target_link_libraries(ferry-simulator-hsa PRIVATE ferry-simulator-amdgcn ferry-hsa-headers)
# The headers do not mark the entry points, so exports.map alone says what is exported.
set_target_properties(ferry-simulator-hsa PROPERTIES CXX_VISIBILITY_PRESET default)
