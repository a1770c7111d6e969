// A `nowait` region may run after its procedure has returned. Flang's task for it then still reads
// and writes that procedure's stack.
#pragma once

#include <mlir/IR/BuiltinOps.h>

namespace ferry::fortran {

/// Flang maps the original of each private array, to and from. This leaves it a length of 0.
void unmapPrivateArrays(mlir::ModuleOp Module);

/// In the host's code: a directive is not deferred if it maps a temporary of flang's, and the
/// thread waits for a region that runs on the host. Call it after flang has made those temporaries.
void keepTemporariesAlive(mlir::ModuleOp Module);

} // namespace ferry::fortran
