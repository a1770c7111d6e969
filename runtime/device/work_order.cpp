#include "runtime/device/work_order.h"

#include "runtime/device/gpu.h"

namespace ferry::device {

FERRY_SHARED static WorkOrder Order;

WorkOrder &workOrder() { return *(WorkOrder *)&Order; }

} // namespace ferry::device
