// Flang has no place for a plugin between its stages, so this takes over a few of the calls that it
// makes of MLIR.
#pragma once

namespace ferry::fortran {

/// From then on, flang calls \p BeforeLowering once after semantic analysis, and runs its passes
/// through runWithMending. \p InFlang is an address in its executable.
void hookIntoFlang(const void *InFlang, void (*BeforeLowering)());

} // namespace ferry::fortran
