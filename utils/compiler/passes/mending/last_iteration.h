// `lastprivate` on the combined loops of SPMD kernels.
#pragma once

namespace llvm {
class Function;
} // namespace llvm

namespace ferry::passes {

/// In an SPMD kernel each thread has its own copy of a `distribute` loop's lastprivate variables,
/// and the value is in that of the thread that ran the inner loop's last iteration. This has the
/// runtime remember which one that was, so that only it writes its copy out.
bool findLastIterationsThread(llvm::Function &F);

} // namespace ferry::passes
