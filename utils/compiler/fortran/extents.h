// The bounds of explicit-shape arrays, as a region gets them.
#pragma once

#include "utils/compiler/fortran/builder.h"

namespace ferry::fortran {

/// Flang hands a region a copy of `nx` for each array that is declared with it. This has the region
/// read only the first, so that arrays of one shape share their index arithmetic.
void shareBounds(mlir::ModuleOp Module);

/// Flang widens an extent, and then raises it to zero. In the other order, the optimizer sees that
/// its products have 32-bit factors.
void narrowExtents(mlir::ModuleOp Module);

} // namespace ferry::fortran
