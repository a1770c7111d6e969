#include "runtime/gpu/openmp/work_order.h"

#include "runtime/gpu/gpu.h"

namespace ferry::device {

FERRY_SHARED static WorkOrder Order;

WorkOrder &workOrder() { return *(WorkOrder *)&Order; }

} // namespace ferry::device
