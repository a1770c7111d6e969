// A deliberate fault, in place of runtime/device/reduction.cpp: the same without its fences, so
// nothing orders a team's record before the count that announces it.
#include "runtime/device/atomic.h"
#include "runtime/device/team.h"

namespace ferry::gpu {
inline void skipFence(Scope) {}
} // namespace ferry::gpu

#define fence skipFence
#include "runtime/device/reduction.cpp" // NOLINT(bugprone-suspicious-include)
