#include "runtime/gpu/openmp/state_machine.h"

#include "runtime/gpu/openmp/task_frame.h"
#include "runtime/gpu/openmp/work_order.h"

using namespace ferry;
using namespace ferry::device;

extern "C" {

/// Fetches the next region, and returns whether the calling worker is a member of it.
bool __kmpc_kernel_parallel(void **Wrapper) {
  *Wrapper = workOrder().Wrapper;
  return *Wrapper && gpu::threadId() < team().RegionSize;
}

/// A worker stays at level 1 for life.
void __kmpc_kernel_end_parallel() { endImplicitTask(); }

void __kmpc_get_shared_variables(void ***Captures) { *Captures = workOrder().Captures; }

/// Workers only.
void __kmpc_barrier_simple_generic(const Ident *, RegionHint) {
  gatherWarp(threadLimit(Mode::Generic));
  gpu::blockBarrier();
}

} // extern "C"

namespace ferry::device {

void serveRegions() {
  for (;;) {
    gpu::blockBarrier();
    void *Wrapper;
    if (__kmpc_kernel_parallel(&Wrapper)) {
      reinterpret_cast<void (*)(uint16_t, RegionHint)>(Wrapper)(0, RegionHint::None);
      __kmpc_kernel_end_parallel();
    }
    if (!Wrapper)
      return;
    __kmpc_barrier_simple_generic(nullptr, RegionHint::None);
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
