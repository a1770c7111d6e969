find_path(FERRY_CLANG_INCLUDE clang/AST/ASTContext.h PATHS "${FERRY_LLVM_PREFIX}/include"
          NO_DEFAULT_PATH)
if(NOT FERRY_CLANG_INCLUDE)
  message(FATAL_ERROR "Ferry needs clang's own headers; install libclang-${FERRY_LLVM_MAJOR}-dev")
endif()

# Clang loads it, and supplies its own symbols and LLVM's.
add_library(
  ferry-frontend MODULE
  atomic_compare.cpp
  branching_bounds.cpp
  build_steps.cpp
  builder.cpp
  clauses.cpp
  closures.cpp
  collapsed_loops.cpp
  device_and_nowait.cpp
  implicit_targets.cpp
  layouts.cpp
  list_items.cpp
  local_variables.cpp
  loop_traits.cpp
  mappers.cpp
  nonrectangular_loops.cpp
  plugin.cpp
  reductions.cpp
  section_shape.cpp
  sections.cpp
  stuck_parser.cpp
  team_variables.cpp
  unit_notes.cpp
  update_limits.cpp
  virtual_classes.cpp
  walker.cpp)
target_include_directories(ferry-frontend SYSTEM PRIVATE "${FERRY_CLANG_INCLUDE}")
# Only clang's parser and its reader of precompiled headers may change a directive's parts. That is
# this plugin's job too. It runs for milliseconds, so it is built for size.
target_compile_options(ferry-frontend PRIVATE -fno-access-control -Os -g0)
ferry_precompile(ferry-frontend clang/AST/ASTConsumer.h clang/AST/StmtOpenMP.h clang/Sema/Sema.h)
set_target_properties(
  ferry-frontend PROPERTIES PREFIX "" OUTPUT_NAME frontend CXX_VISIBILITY_PRESET default
                            LIBRARY_OUTPUT_DIRECTORY "${FERRY_LIB_DIR}/ferry")

add_library(ferry-version-check MODULE version_check.cpp)
target_compile_definitions(ferry-version-check PRIVATE FERRY_LLVM_MAJOR=${FERRY_LLVM_MAJOR})
set_target_properties(
  ferry-version-check PROPERTIES PREFIX "" OUTPUT_NAME version-check CXX_VISIBILITY_PRESET default
                                 LIBRARY_OUTPUT_DIRECTORY "${FERRY_LIB_DIR}/ferry")
add_dependencies(ferry-frontend ferry-version-check)
