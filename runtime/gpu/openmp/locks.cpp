// Critical sections, locks and flush. A lock's word belongs to the program, and all teams
// and launches that can name it contend for it.
#include "runtime/gpu/openmp/locks.h"

#include "runtime/gpu/failure.h"
#include "runtime/gpu/openmp/shared_variables.h"
#include "runtime/gpu/openmp/task_frame.h"

using namespace ferry;
using namespace ferry::device;

/// An entry of a task's list of the nestable locks that it owns.
struct ferry::device::HeldLock {
  const void *Lock;
  HeldLock *Next;
};

namespace {

/// An omp_nest_lock_t. It has no room to name its owner, so the owner remembers it.
struct NestLock {
  uint32_t Word;
  uint32_t Depth;
};

void lock(uint32_t &Lock) {
  while (!tryLock(Lock))
    do
      gpu::pause();
    while (relaxed::load(Lock) != 0);
}

uint32_t flatLaneId() { return gpu::flatThreadId() % gpu::warpSize(); }

/// Whether an earlier one of the lanes that are here together has the same \p Lock.
bool sharedWithEarlierLane(const uint32_t &Lock) {
  const gpu::LaneMask Together = gpu::activeLanes();
  const auto Mine = reinterpret_cast<uintptr_t>(&Lock);
  bool Shared = false;
  for (gpu::LaneMask Rest = Together; Rest != 0; Rest &= Rest - 1) {
    const uint32_t Lane = __builtin_ctzll(Rest);
    const uint64_t High = gpu::readLane(Together, Mine >> 32, Lane);
    const uint64_t Theirs = High << 32 | gpu::readLane(Together, Mine, Lane);
    Shared |= Lane < flatLaneId() && Theirs == Mine;
  }
  return Shared;
}

void lockOrRefuse(uint32_t &Lock) {
  if (!gpu::lanesAreIndependent() && sharedWithEarlierLane(Lock))
    fail("ferry: error: threads of one wavefront wait for the same lock, which on this GPU never "
         "ends; set and unset it in the same file and block, or use "
         "critical\n");
  lock(Lock);
}

bool isFirstActiveLane() { return uint32_t(__builtin_ctzll(gpu::activeLanes())) == flatLaneId(); }

/// The link to \p Lock in the current task's list, or null if the task does not own it.
[[gnu::noinline]] HeldLock **findHeld(const NestLock &Lock) {
  if (TaskFrame *Frame = currentFrame())
    for (HeldLock **Link = &Frame->Locks; *Link; Link = &(*Link)->Next)
      if ((*Link)->Lock == &Lock)
        return Link;
  return nullptr;
}

[[gnu::noinline]] void rememberHeld(const NestLock &Lock) {
  HeldLock *&First = ownFrame().Locks;
  auto *Held = static_cast<HeldLock *>(allocateShared(sizeof(HeldLock)));
  *Held = {&Lock, First};
  First = Held;
}

} // namespace

extern "C" {

void __kmpc_critical(const Ident *, RegionHint, uint32_t &Lock) { lock(Lock); }
void __kmpc_critical_with_hint(const Ident *, RegionHint, uint32_t &Lock, uint32_t) { lock(Lock); }
void __kmpc_end_critical(const Ident *, RegionHint, uint32_t &Lock) { unlock(Lock); }

// With these two, clang lets the lanes of a warp into a critical section one at a time.
gpu::LaneMask __kmpc_warp_active_thread_mask() { return gpu::activeLanes(); }
void __kmpc_syncwarp(gpu::LaneMask Lanes) { gpu::syncLanes(Lanes); }

void __kmpc_flush(const Ident *) { gpu::fence(gpu::Scope::Device); }

// The word is the start of an omp_lock_t, which owns nothing else.
void omp_init_lock(uint32_t &Lock) { Lock = 0; }
void omp_init_lock_with_hint(uint32_t &Lock, uint32_t) { Lock = 0; }
void omp_destroy_lock(uint32_t &) {}
void omp_set_lock(uint32_t &Lock) { lockOrRefuse(Lock); }
void omp_unset_lock(uint32_t &Lock) { unlock(Lock); }
int omp_test_lock(uint32_t &Lock) { return tryLock(Lock); }

void omp_init_nest_lock(NestLock &Lock) { Lock = {}; }
void omp_init_nest_lock_with_hint(NestLock &Lock, uint32_t) { Lock = {}; }
void omp_destroy_nest_lock(NestLock &) {}

void omp_set_nest_lock(NestLock &Lock) {
  if (!findHeld(Lock)) {
    lockOrRefuse(Lock.Word);
    rememberHeld(Lock);
  }
  ++Lock.Depth;
}

int omp_test_nest_lock(NestLock &Lock) {
  if (!findHeld(Lock)) {
    if (!tryLock(Lock.Word))
      return 0;
    rememberHeld(Lock);
  }
  return ++Lock.Depth;
}

void omp_unset_nest_lock(NestLock &Lock) {
  HeldLock **Link = findHeld(Lock);
  if (!Link)
    fail("ferry: error: omp_unset_nest_lock was called by a task that does not own the lock\n");
  if (--Lock.Depth != 0)
    return;
  HeldLock *Held = *Link;
  *Link = Held->Next;
  unlock(Lock.Word);
  releaseShared(Held, sizeof(HeldLock));
}

// Where lanes are not independent, the wrappers' compiler plugin replaces the routines that wait
// with a loop over these. See utils/compiler/passes/lowering/lock_step.cpp.

/// With \p Alone, only the first of the calling lanes tries.
bool __ferry_try_lock(uint32_t &Lock, bool Alone) {
  return (!Alone || isFirstActiveLane()) && tryLock(Lock);
}
bool __ferry_try_nest_lock(NestLock &Lock, bool Alone) {
  return (!Alone || isFirstActiveLane()) && omp_test_nest_lock(Lock);
}
bool __ferry_lanes_must_retry(bool Done) { return lanesMustRetry(Done); }

} // extern "C"
