# The host runtime again, under each sanitizer, in a folder that a suite puts on the library path.

find_package(absl REQUIRED) # Its containers check more under a sanitizer.

# Unoptimized code builds in half the time, and hides no access.
add_compile_options(-O0)
# clang-tidy would check a file once for each build of it.
set(CMAKE_EXPORT_COMPILE_COMMANDS OFF)

# The absolute sources of the further targets, in the variable named by `out`.
function(sources_of out)
  set(all)
  foreach(target IN LISTS ARGN)
    get_target_property(sources ${target} SOURCES)
    get_target_property(folder ${target} SOURCE_DIR)
    list(TRANSFORM sources PREPEND "${folder}/")
    list(APPEND all ${sources})
  endforeach()
  set(${out} ${all} PARENT_SCOPE)
endfunction()

sources_of(core ferry-support ferry-plugins ferry-cache ferry-core ferry-record)
sources_of(entries omptarget)
foreach(source IN LISTS core)
  get_source_file_property(definitions "${source}" DIRECTORY "${PROJECT_SOURCE_DIR}/plugins" COMPILE_DEFINITIONS)
  get_source_file_property(more "${source}" DIRECTORY "${PROJECT_SOURCE_DIR}/runtime" COMPILE_DEFINITIONS)
  list(APPEND definitions ${more})
  list(REMOVE_ITEM definitions NOTFOUND)
  set_source_files_properties("${source}" PROPERTIES COMPILE_DEFINITIONS "${definitions}")
endforeach()

# Unoptimized B-trees are too slow for the tests with many mappings.
set(with_trees ${core})
list(FILTER with_trees INCLUDE REGEX "/(present_table|item_copies|attacher)\\.cpp$")
set_source_files_properties(${with_trees} PROPERTIES COMPILE_OPTIONS -O1 SKIP_PRECOMPILE_HEADERS ON)

function(add_sanitized name sanitizers)
  add_library(core-${name} STATIC ${core})
  target_compile_options(core-${name} PUBLIC -fsanitize=${sanitizers} -fno-sanitize-recover=all)
  target_include_directories(core-${name} SYSTEM PUBLIC "${FERRY_ABSEIL_INCLUDE}" "${FERRY_XXHASH_INCLUDE}")
  target_link_libraries(
    core-${name} PUBLIC absl::raw_logging_internal nlohmann_json::nlohmann_json
                        $<TARGET_NAME_IF_EXISTS:ferry-cuda-headers>
                        $<TARGET_NAME_IF_EXISTS:ferry-hsa-headers>)
  target_link_options(core-${name} INTERFACE -fsanitize=${sanitizers})
  ferry_precompile(core-${name} absl/container/btree_map.h fmt/core.h)

  add_library(omptarget-${name} SHARED ${entries})
  target_link_libraries(omptarget-${name} PRIVATE core-${name} "${FERRY_LIBOMP}")
  target_link_options(omptarget-${name} PRIVATE LINKER:-z,nodelete
                      "LINKER:--version-script=${PROJECT_SOURCE_DIR}/runtime/abi/exports.map")
  ferry_precompile(omptarget-${name} absl/container/btree_map.h fmt/core.h)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${name}")
  set_target_properties(omptarget-${name} PROPERTIES OUTPUT_NAME omptarget SOVERSION ${FERRY_LLVM_MAJOR}.1
                                                     LIBRARY_OUTPUT_DIRECTORY "${folder}")
endfunction()

add_sanitized(thread thread)
add_sanitized(address address,undefined )

sources_of(unit_tests runtime-test conformance-test)
add_executable(sanitized-test ${unit_tests})
target_link_libraries(sanitized-test PRIVATE core-address ferry-test-images GTest::gtest_main)
set_target_properties(sanitized-test PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${FERRY_TEST_BIN_DIR}")
ferry_precompile(sanitized-test gtest/gtest.h)

# The parsers are built once more, optimized and with coverage.
set(parsers ${core})
list(FILTER parsers INCLUDE REGEX "/(elf_file|parse|print_reader|setting[a-z_]*|kernel_metadata|entry|code_object|images|needs|offload_binary|program_images)\\.cpp$")
add_library(fuzzed-parsers OBJECT ${parsers})
target_compile_options(fuzzed-parsers PUBLIC -O1 -fsanitize=fuzzer)
target_link_libraries(fuzzed-parsers PUBLIC core-address)
add_executable(fuzz fuzz.cpp)
set_target_properties(fuzz PROPERTIES EXPORT_COMPILE_COMMANDS ON)
target_compile_definitions(fuzz PRIVATE FERRY_HAVE_HSA=$<BOOL:${FERRY_HAVE_HSA}>)
target_link_libraries(fuzz PRIVATE fuzzed-parsers)
target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
