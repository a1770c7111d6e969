// A derived type is mapped with its allocatable components. Flang's own mappers for that miss
// updates and nested arrays, and follow pointer components, which may be undefined.
#pragma once

#include <mlir/IR/BuiltinOps.h>

namespace ferry::fortran {

/// Gives each whole object of such a type a mapper of Ferry's, unless the program has declared one.
void addDefaultMappers(mlir::ModuleOp Module);

/// Removes the components that flang has since added to such objects in regions.
void dropMembersUnderMappers(mlir::ModuleOp Module);

} // namespace ferry::fortran
