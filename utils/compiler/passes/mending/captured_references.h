// OpenMP maps what a lambda has captured by reference, and the host attaches it. In a combined
// construct, clang also has every thread point the one lambda at its own copy of each variable.
#pragma once

namespace llvm {
class Function;
} // namespace llvm

namespace ferry::passes {

/// Removes those stores.
bool keepAttachedCaptures(llvm::Function &F);

} // namespace ferry::passes
