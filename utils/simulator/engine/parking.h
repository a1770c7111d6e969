// Lets a kernel's threads wait without a stack.
//
// At a barrier of the kernel's own function, a thread parks: it saves the values that it still
// needs and returns, and the next call of the entry goes on from there. So the threads of a block
// run as plain calls on one stack, and only one whose turn ends elsewhere needs its own.
//
// A thread also parks just before a barrier whose operands are constants. The first lane to go on
// then arrives for all the lanes of its warp that stand there.
#pragma once

#include <cstdint>
#include <optional>

namespace llvm {
class Function;
} // namespace llvm

namespace ferry::sim {

/// Moves the lowered \p Kernel into its lowered \p Entry, and gives the bytes that each thread
/// needs at GpuThread::Saved. It does nothing if the kernel never waits, or has locals on the
/// stack.
std::optional<uint32_t> parkAtWaits(llvm::Function &Entry, llvm::Function &Kernel);

} // namespace ferry::sim
