// A deliberate fault, in place of runtime/gpu/openmp/work_order.cpp: the state machine's state is a
// device global indexed by team, so team N of every launch has the same one.
#include "runtime/gpu/gpu.h"
#include "runtime/gpu/openmp/work_order.h"

namespace ferry::device {

constexpr uint32_t MaxTeams = 64;
static WorkOrder Orders[MaxTeams];

WorkOrder &workOrder() { return Orders[gpu::blockId() % MaxTeams]; }

} // namespace ferry::device
