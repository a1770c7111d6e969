// Flang keeps a procedure for a device only if a region calls it. It deletes each other use, such
// as a whole `single` that has `copyprivate`.
#pragma once

#include <mlir/IR/BuiltinOps.h>

namespace ferry::fortran {

/// Declares for the device every procedure that its code names in any way.
void keepNamedProcedures(mlir::ModuleOp Module);

} // namespace ferry::fortran
