// The forms of tasks at which flang stops. OpenMP lets any task run at once, and these do.
#pragma once

#include <mlir/IR/BuiltinOps.h>

namespace ferry::fortran {

/// For `depend` on a directive that only moves data: the thread waits, and then moves it.
void awaitDependences(mlir::ModuleOp Module);

/// For a CPU: the thread that meets a region's `task` or `taskloop` runs it.
void runRegionsTasksInPlace(mlir::ModuleOp Module);

/// For a GPU: the thread that meets a `task` or `taskloop` runs it, and `sections` is a loop.
void runTasksInPlace(mlir::ModuleOp Module);

} // namespace ferry::fortran
