// `lastprivate` on loops that libomp shares out as they run.
#pragma once

namespace llvm {
class Function;
} // namespace llvm

namespace ferry::passes {

/// libomp may give a thread an earlier chunk after the loop's last one, which then overwrites the
/// value that the thread is to copy out. This makes the schedule of such a loop monotonic.
bool keepLastChunkLast(llvm::Function &F);

} // namespace ferry::passes
