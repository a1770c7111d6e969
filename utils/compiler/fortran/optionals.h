// Flang reads through an absent argument to map it, and a region takes it for present.
#pragma once

#include <mlir/IR/BuiltinOps.h>

namespace ferry::fortran {

/// An absent argument maps nothing, and stays absent. Call it before mendSections.
void mendOptionalArguments(mlir::ModuleOp Module);

} // namespace ferry::fortran
