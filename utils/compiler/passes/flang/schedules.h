// The flang plugin leaves each loop's chunk sizes in its body; see fortran/loops.h.
#pragma once

namespace llvm {
class Module;
} // namespace llvm

namespace ferry::passes {

/// Moves them to the call of the runtime that runs the loop.
bool passSchedules(llvm::Module &M);

} // namespace ferry::passes
