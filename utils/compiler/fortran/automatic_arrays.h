// Flang puts an automatic array on the stack, of which a GPU's thread has about 1 KiB.
#pragma once

#include <mlir/IR/BuiltinOps.h>

namespace ferry::fortran {

/// A procedure's arrays, and a construct's private ones, stay there only if they are small.
void placeAutomaticArrays(mlir::ModuleOp Module);

/// No other thread can read a stack, so `copyprivate` takes an array from a copy on the heap.
void broadcastArraysFromHeap(mlir::ModuleOp Module);

} // namespace ferry::fortran
