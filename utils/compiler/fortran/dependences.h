// Flang stops at `depend` on a directive that only moves data.
#pragma once

#include <mlir/IR/BuiltinOps.h>

namespace ferry::fortran {

/// The thread waits for the dependences, and then moves the data at once.
void awaitDependences(mlir::ModuleOp Module);

} // namespace ferry::fortran
