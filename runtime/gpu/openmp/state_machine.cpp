#include "runtime/gpu/openmp/state_machine.h"

#include "runtime/gpu/openmp/task_frame.h"
#include "runtime/gpu/openmp/work_order.h"

using namespace ferry;
using namespace ferry::device;

extern "C" void __kmpc_get_shared_variables(void ***Captures) { *Captures = workOrder().Captures; }

/// The wrappers' compiler plugin gives each kernel direct calls of its own regions instead.
extern "C" [[gnu::weak, gnu::noinline]] void __ferry_device_run_region(void *Wrapper) {
  reinterpret_cast<void (*)(uint16_t, RegionHint)>(Wrapper)(0, RegionHint::None);
}

namespace ferry::device {

[[gnu::always_inline]] void serveRegions() {
  for (;;) {
    gpu::blockBarrier();
    void *Wrapper = workOrder().Wrapper;
    if (!Wrapper)
      return;
    if (gpu::threadId() < team().RegionSize) {
      __ferry_device_run_region(Wrapper);
      endImplicitTask();
    }
    gatherWarp(threadLimit(Mode::Generic));
    gpu::blockBarrier();
  }
}

void runOnWorkers(void *Wrapper, void *const *Captures, uint64_t CaptureCount) {
  WorkOrder &Order = workOrder();
  Order.Wrapper = Wrapper;
  // They are on the main thread's stack, which no other thread can read.
  for (uint64_t I = 0; I < CaptureCount; ++I)
    Order.Captures[I] = Captures[I];
  gpu::blockBarrier();
  gpu::blockBarrier();
}

void dismissWorkers() {
  workOrder().Wrapper = nullptr;
  gpu::blockBarrier();
}

} // namespace ferry::device
