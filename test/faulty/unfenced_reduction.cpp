// A deliberate fault, in place of runtime/gpu/openmp/reduction.cpp: the same without its fences, so
// nothing orders a team's record before the count that announces it.
#include "runtime/gpu/atomic.h"
#include "runtime/gpu/openmp/team.h"

namespace ferry::gpu {
inline void skipFence(Scope) {}
} // namespace ferry::gpu

#define fence skipFence
#include "runtime/gpu/openmp/reduction.cpp" // NOLINT(bugprone-suspicious-include)
