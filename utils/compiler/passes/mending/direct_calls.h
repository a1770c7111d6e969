// Calls that NVIDIA's tools cannot follow.
#pragma once

namespace llvm {
class Module;
} // namespace llvm

namespace ferry::passes {

/// The back end calls a function through a pointer if the call's types differ from the function's,
/// as those of a parallel region's call do until it is optimized. nvlink may then suspect
/// recursion, and every thread gets a large stack. This converts the arguments instead.
bool matchCallsToCallees(llvm::Module &M);

/// ptxas fits a function into a kernel's share of registers only if its address is not taken, and
/// refuses a kernel that may call one that does not fit. If such a kernel calls through a pointer,
/// this has all calls compare the pointer and call directly.
bool callDirectlyInLargeBlocks(llvm::Module &M);

} // namespace ferry::passes
