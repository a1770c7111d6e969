// PTX cannot say that variables start out pointing at each other, as an empty list's head does at
// itself, or the tables of a Fortran type that holds itself.
#pragma once

namespace llvm {
class Module;
} // namespace llvm

namespace ferry::passes {

/// Has a constructor set the pointers that close such cycles.
bool breakCyclesOfVariables(llvm::Module &M);

} // namespace ferry::passes
