// Flang leaves complex mathematics to the host's C library.
#pragma once

#include <mlir/IR/BuiltinOps.h>

namespace ferry::fortran {

/// Writes it with operations that become real mathematics, which GPUs have.
void expandComplexMath(mlir::ModuleOp Module);

} // namespace ferry::fortran
