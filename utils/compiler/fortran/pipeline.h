// Ferry's steps, around flang's own passes over MLIR.
#pragma once

#include <mlir/Pass/PassManager.h>

namespace ferry::fortran {

/// Stands in for `Passes.run(Root)`.
mlir::LogicalResult runWithMending(mlir::PassManager &Passes, mlir::Operation *Root);

} // namespace ferry::fortran
