# Only Abseil's headers are used: Debian's static libraries cannot go into a shared one.
find_path(FERRY_ABSEIL_INCLUDE absl/container/btree_map.h REQUIRED)
find_path(FERRY_XXHASH_INCLUDE xxhash.h REQUIRED)

# The simulator keeps its code there too.
add_library(ferry-cache STATIC cache/cache.cpp cache/claim.cpp cache/entry.cpp cache/folder.cpp)
target_include_directories(ferry-cache SYSTEM PUBLIC "${FERRY_XXHASH_INCLUDE}")
target_link_libraries(ferry-cache PUBLIC ferry-support)

# The files of a recorded launch, which `ferry replay` reads.
add_library(ferry-record STATIC record/archive.cpp record/folder.cpp record/manifest.cpp record/pointers.cpp)
target_link_libraries(ferry-record PUBLIC ferry-cache PRIVATE nlohmann_json::nlohmann_json)
target_include_directories(ferry-record SYSTEM PUBLIC "${FERRY_ABSEIL_INCLUDE}")

# Everything below the entry points, which the unit tests link too.
add_library(
  ferry-core STATIC
  image/code_object.cpp
  image/compilers.cpp
  image/images.cpp
  image/kernel_convention.cpp
  image/needs.cpp
  image/program_images.cpp
  image/portable_ir.cpp
  jit/client.cpp
  launch/device.cpp
  launch/device_finder.cpp
  launch/grid.cpp
  launch/heap.cpp
  launch/launch.cpp
  launch/launch_states.cpp
  launch/library.cpp
  launch/loaded_image.cpp
  launch/local_rank.cpp
  launch/packed_launch.cpp
  launch/stream.cpp
  launch/stream_events.cpp
  launch/stream_pool.cpp
  launch/stream_pressure.cpp
  launch/strided_copy.cpp
  launch/structors.cpp
  launch/twins.cpp
  mapping/allocations.cpp
  mapping/attacher.cpp
  mapping/cargo.cpp
  mapping/construct.cpp
  mapping/data_environment.cpp
  mapping/extended_ranges.cpp
  mapping/forecast.cpp
  mapping/host_locks.cpp
  mapping/item_copies.cpp
  mapping/item_report.cpp
  mapping/item_storage.cpp
  mapping/mapping.cpp
  mapping/neighbour_writes.cpp
  mapping/packer.cpp
  mapping/prefetcher.cpp
  mapping/present_table.cpp
  mapping/raw_copy.cpp
  mapping/resolver.cpp
  mapping/shared_memory.cpp
  tooling/caller.cpp
  tooling/log.cpp
  tooling/source_text.cpp)
target_include_directories(ferry-core SYSTEM PUBLIC "${FERRY_ABSEIL_INCLUDE}")
set_property(
  SOURCE image/compilers.cpp jit/client.cpp tooling/caller.cpp
  PROPERTY COMPILE_DEFINITIONS FERRY_VERSION="${PROJECT_VERSION}" FERRY_LLVM_MAJOR=${FERRY_LLVM_MAJOR}
           FERRY_LLVM_VERSION="${FERRY_LLVM_VERSION}" FERRY_LLVM_BIN="${FERRY_LLVM_BIN}")
target_link_libraries(ferry-core PUBLIC ferry-cache ferry-plugins)
ferry_precompile(ferry-core absl/container/btree_map.h fmt/core.h)

add_library(
  omptarget SHARED
  abi/constructs.cpp
  abi/copy_routines.cpp
  abi/cuda_syntax.cpp
  abi/device_routines.cpp
  abi/diagnostics.cpp
  abi/entry_table.cpp
  abi/interop.cpp
  abi/map_arguments.cpp
  abi/mappers.cpp
  abi/memory_routines.cpp
  abi/registration.cpp
  abi/section_lists.cpp
  abi/strided_descriptors.cpp
  abi/task_hooks.cpp
  abi/unsupported.cpp
  deferred/crew.cpp
  deferred/dispatch.cpp
  deferred/engine.cpp
  deferred/lane.cpp
  deferred/routine_tasks.cpp
  deferred/schedule.cpp
  deferred/stand_in.cpp
  deferred/task_graph.cpp
  deferred/waits.cpp
  process/constructs.cpp
  process/execution.cpp
  process/interop_object.cpp
  process/pause.cpp
  process/program_memory.cpp
  process/routine_work.cpp
  process/runtime.cpp
  process/stray_pointers.cpp
  record/live_blocks.cpp
  record/recorder.cpp
  record/snapshot.cpp
  tooling/ompt.cpp
  tooling/ompt_buffers.cpp
  tooling/profile.cpp
  tooling/tools.cpp
  tooling/trace.cpp
  tooling/trace_file.cpp)
target_link_libraries(omptarget PRIVATE ferry-core ferry-record nlohmann_json::nlohmann_json "${FERRY_LIBOMP}")
ferry_precompile(omptarget absl/container/btree_map.h fmt/core.h)
# It is loaded into other people's programs, so it brings no library along and shows no symbol of
# one. It is never unloaded, since threads' keys point at its code.
set(exports "${CMAKE_CURRENT_SOURCE_DIR}/abi/exports.map")
target_link_options(omptarget PRIVATE -static-libstdc++ "LINKER:--version-script=${exports}"
                    LINKER:--gc-sections LINKER:--as-needed LINKER:-z,nodelete LINKER:-z,defs)
set_target_properties(
  omptarget
  PROPERTIES SOVERSION ${FERRY_LLVM_MAJOR}.1
             LINK_DEPENDS "${exports}"
             LIBRARY_OUTPUT_DIRECTORY "${FERRY_LIB_DIR}"
             BUILD_WITH_INSTALL_RPATH ON
             INSTALL_RPATH "$ORIGIN")

# The loader sees that these are one file, so a process has one runtime whatever built its parts.
set(majors 19 20 21 22 23)
list(REMOVE_ITEM majors ${FERRY_LLVM_MAJOR})
file(MAKE_DIRECTORY "${FERRY_LIB_DIR}")
foreach(major IN LISTS majors)
  file(CREATE_LINK libomptarget.so.${FERRY_LLVM_MAJOR}.1 "${FERRY_LIB_DIR}/libomptarget.so.${major}.1" SYMBOLIC)
endforeach()

add_subdirectory(gpu)
if(FERRY_ENABLE_JIT)
  add_subdirectory(jit)
  add_dependencies(omptarget ferry-jit)
endif()
