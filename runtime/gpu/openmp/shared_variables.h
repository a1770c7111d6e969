// Local variables whose address another thread may use. A GPU thread's stack is private, so clang
// asks the runtime for their storage.
#pragma once

#include <stdint.h>

namespace ferry::device {

/// Returns 16-aligned memory that the whole team can reach, or stops the kernel.
void *allocateShared(uint64_t Bytes);
/// \p Bytes is what \p Block was allocated with.
void releaseShared(void *Block, uint64_t Bytes);

/// The team's leader calls it before any thread of the team allocates.
void resetSharedVariables();

} // namespace ferry::device
