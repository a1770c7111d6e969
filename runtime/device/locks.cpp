// Critical sections, simple locks and flush. A lock's word belongs to the program, and all teams
// and launches that can name it contend for it.
#include "runtime/device/atomic.h"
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
void omp_set_lock(uint32_t &Lock) { lock(Lock); }
void omp_unset_lock(uint32_t &Lock) { unlock(Lock); }
int omp_test_lock(uint32_t &Lock) { return tryLock(Lock); }

} // extern "C"
