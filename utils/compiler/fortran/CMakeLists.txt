find_path(FERRY_FLANG_INCLUDE flang/Optimizer/HLFIR/HLFIROps.h PATHS "${FERRY_LLVM_PREFIX}/include"
          NO_DEFAULT_PATH)
find_path(FERRY_MLIR_INCLUDE mlir/IR/Builders.h PATHS "${FERRY_LLVM_PREFIX}/include" NO_DEFAULT_PATH)
if(NOT FERRY_FLANG_INCLUDE OR NOT FERRY_MLIR_INCLUDE)
  message(STATUS "No headers of flang (install libflang-${FERRY_LLVM_MAJOR}-dev and "
                 "libmlir-${FERRY_LLVM_MAJOR}-dev): leaving out Fortran")
  return()
endif()

# The plugin runs for milliseconds, and these headers take long to optimize.
add_library(ferry-flang-headers INTERFACE)
target_include_directories(ferry-flang-headers SYSTEM INTERFACE "${FERRY_FLANG_INCLUDE}")
target_compile_definitions(ferry-flang-headers INTERFACE FLANG_LITTLE_ENDIAN=1)
target_compile_options(ferry-flang-headers INTERFACE -O0 -g0)

# The headers of flang's parse tree do not compile as C++20.
add_library(ferry-fortran-action OBJECT plugin.cpp sharing.cpp steps.cpp)
target_link_libraries(ferry-fortran-action PRIVATE ferry-flang-headers)
set_target_properties(ferry-fortran-action PROPERTIES CXX_STANDARD 17 CXX_VISIBILITY_PRESET default)

# Flang loads it, and supplies its own symbols, MLIR's and LLVM's.
add_library(
  ferry-fortran MODULE
  automatic_arrays.cpp
  builder.cpp
  complex_math.cpp
  device_addresses.cpp
  device_procedures.cpp
  extents.cpp
  hooks.cpp
  host_association.cpp
  lifetimes.cpp
  loops.cpp
  map_items.cpp
  mappers.cpp
  optionals.cpp
  pipeline.cpp
  reductions.cpp
  sections.cpp
  tasks.cpp)
target_link_libraries(ferry-fortran PRIVATE ferry-flang-headers ferry-fortran-action ferry-support)
# Flang loads only one plugin before it reads its options, and the pass plugin has some too.
add_dependencies(ferry-fortran ferry-clang-fixes)
target_link_options(ferry-fortran PRIVATE "-L${FERRY_LIB_DIR}/ferry"
                    LINKER:--no-as-needed,-l:clang-fixes.so)
ferry_precompile(ferry-fortran flang/Optimizer/Builder/FIRBuilder.h flang/Optimizer/Builder/HLFIRTools.h
                 flang/Optimizer/HLFIR/HLFIROps.h mlir/Dialect/Complex/IR/Complex.h
                 mlir/Dialect/OpenMP/OpenMPDialect.h mlir/IR/IRMapping.h mlir/Pass/PassManager.h)
set_target_properties(
  ferry-fortran PROPERTIES PREFIX "" OUTPUT_NAME fortran CXX_VISIBILITY_PRESET default
                           LIBRARY_OUTPUT_DIRECTORY "${FERRY_LIB_DIR}/ferry" BUILD_RPATH $ORIGIN)
