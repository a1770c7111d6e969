// A deliberate fault, in place of runtime/gpu/openmp/deposit.cpp: the same without its fences, so
// nothing orders a team's record before the count that announces it.
#include "runtime/gpu/gpu.h"

namespace ferry::gpu {
inline void skipFence() {}
} // namespace ferry::gpu

#define releaseFence skipFence
#define acquireFence skipFence
#include "runtime/gpu/openmp/deposit.cpp" // NOLINT(bugprone-suspicious-include)
