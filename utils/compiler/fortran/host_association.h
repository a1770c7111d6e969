// Flang passes each internal procedure the variables of its host, which a region does not have, and
// then stops.
#pragma once

#include <mlir/IR/BuiltinOps.h>

namespace ferry::fortran {

/// A region's call passes none. It is an error if the procedure uses one.
mlir::LogicalResult mendCallsOfInternalProcedures(mlir::ModuleOp Module);

} // namespace ferry::fortran
