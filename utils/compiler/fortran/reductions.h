// On a GPU, flang reduces an array's descriptor in place of its elements.
#pragma once

#include <mlir/IR/BuiltinOps.h>

namespace ferry::fortran {

/// Each thread gets a copy of the array, and adds that to the original when it has done. See
/// runtime/gpu/fortran/reductions.cpp.
void reduceArraysAtomically(mlir::ModuleOp Module);

/// It is an error to reduce an array of a kind for which the runtime has no atomic operations.
mlir::LogicalResult refuseUnusualKinds(mlir::ModuleOp Module);

/// Flang moves the reductions of `teams loop` to the teams, but makes their descriptors within.
void hoistDescriptorsOfReductions(mlir::ModuleOp Module);

} // namespace ferry::fortran
