// Flang leaves complex mathematics to the host's C library.
#pragma once

#include <mlir/IR/BuiltinOps.h>

namespace ferry::fortran {

/// Writes it with operations that become real mathematics, which GPUs have.
void expandComplexMath(mlir::ModuleOp Module);

/// On NVIDIA GPUs, Fortran passes a complex value otherwise than C does. So it is an error to call
/// a BIND(C) procedure with one.
mlir::LogicalResult refuseComplexValuesOfC(mlir::ModuleOp Module);

} // namespace ferry::fortran
