// Critical sections, simple locks and flush. A lock's word belongs to the program, and all teams
// and launches that can name it contend for it.
#include "runtime/device/atomic.h"
#include "runtime/device/failure.h"
#include "runtime/device/team.h"

using namespace ferry;
using namespace ferry::device;

namespace {

bool tryLock(uint32_t &Lock) {
  if (!relaxed::setIfZero(Lock, 1))
    return false;
  gpu::fence(gpu::Scope::Device);
  return true;
}

void lock(uint32_t &Lock) {
  while (!tryLock(Lock))
    do
      gpu::pause();
    while (relaxed::load(Lock) != 0);
}

void unlock(uint32_t &Lock) {
  gpu::fence(gpu::Scope::Device);
  relaxed::store(Lock, 0);
}

/// Whether an earlier one of the lanes that are here together has the same \p Lock.
bool sharedWithEarlierLane(const uint32_t &Lock) {
  const gpu::LaneMask Together = gpu::activeLanes();
  const auto Mine = reinterpret_cast<uintptr_t>(&Lock);
  bool Shared = false;
  for (gpu::LaneMask Rest = Together; Rest != 0; Rest &= Rest - 1) {
    const uint32_t Lane = __builtin_ctzll(Rest);
    const uint64_t High = gpu::readLane(Together, Mine >> 32, Lane);
    const uint64_t Theirs = High << 32 | gpu::readLane(Together, Mine, Lane);
    Shared |= Lane < laneId() && Theirs == Mine;
  }
  return Shared;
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
void omp_set_lock(uint32_t &Lock) {
  if (!gpu::lanesAreIndependent() && sharedWithEarlierLane(Lock))
    fail("ferry: error: threads of one wavefront wait for the same lock, which on this GPU never "
         "ends; call omp_set_lock and omp_unset_lock from the same file and block, or use "
         "critical\n");
  lock(Lock);
}
void omp_unset_lock(uint32_t &Lock) { unlock(Lock); }
int omp_test_lock(uint32_t &Lock) { return tryLock(Lock); }

// Where lanes are not independent, the wrappers' compiler plugin replaces omp_set_lock with a loop
// over these. See utils/wrappers/lock_step.cpp.

/// With \p Alone, only the first of the calling lanes tries.
bool __ferry_try_lock(uint32_t &Lock, bool Alone) {
  if (Alone && uint32_t(__builtin_ctzll(gpu::activeLanes())) != laneId())
    return false;
  return tryLock(Lock);
}
bool __ferry_lanes_must_retry(bool Done) { return lanesMustRetry(Done); }

} // extern "C"
