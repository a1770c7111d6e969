// Flang maps a section as if its elements followed one another, from a start that is wrong if an
// outer subscript is a single index, and as if no descriptor had strides.
#pragma once

#include <mlir/IR/BuiltinOps.h>

namespace ferry::fortran {

/// Gives each item the range from its first element to its last. Where that may have gaps, the
/// directive also gets a list of sections; see ferry/compiler_abi.h.
void mendSections(mlir::ModuleOp Module);

/// Completes that, after flang has made items of its own from descriptors.
void setUnitsOfSections(mlir::ModuleOp Module);

} // namespace ferry::fortran
