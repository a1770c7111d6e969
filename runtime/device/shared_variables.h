// Local variables whose address another thread may use. A GPU thread's stack is private, so clang
// asks the runtime for their storage.
#pragma once

namespace ferry::device {

/// The team's leader calls it before any thread of the team allocates.
void resetSharedVariables();

} // namespace ferry::device
