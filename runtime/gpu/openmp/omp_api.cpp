// The OpenMP routines that describe where device code runs.
#include "runtime/gpu/failure.h"
#include "runtime/gpu/host_settings.h"
#include "runtime/gpu/openmp/team.h"

using namespace ferry;
using namespace ferry::device;

namespace {

int exactLevel() {
  if (level() == MaxLevel)
    fail("ferry: error: a GPU thread cannot tell its level inside %llu or more parallel regions; "
         "nest them less deeply\n",
         MaxLevel);
  return level();
}

bool inActiveRegion() { return level() > 0 && team().RegionSize > 1; }

/// The place of the caller's ancestor at \p Level, or -1 twice if there is no such level.
Place ancestorPlace(int Level) {
  if (Level < 0 || Level > exactLevel())
    return {UINT32_MAX, UINT32_MAX};
  return Level == 1 ? outermostPlace() : Place{0, 1};
}

} // namespace

extern "C" {

int omp_get_thread_num() { return currentPlace().Id; }
int omp_get_num_threads() { return currentPlace().Size; }
int omp_get_thread_limit() { return threadLimit(team().ExecMode); }
int omp_get_num_procs() { return gpu::blockSize(); }

int omp_get_level() { return exactLevel(); }
int omp_get_active_level() { return inActiveRegion(); }
int omp_in_parallel() { return inActiveRegion(); }
int omp_get_ancestor_thread_num(int Level) { return ancestorPlace(Level).Id; }
int omp_get_team_size(int Level) { return ancestorPlace(Level).Size; }

int omp_get_team_num() { return gpu::blockId(); }
int omp_get_num_teams() { return gpu::blockCount(); }

int omp_is_initial_device() { return 0; }
int omp_get_device_num() { return deviceNumber(); }
int omp_get_num_devices() { return deviceCount(); }
int omp_get_initial_device() { return deviceCount(); }

double omp_get_wtime() { return double(gpu::clockTicks()) * gpu::secondsPerTick(); }
double omp_get_wtick() { return gpu::secondsPerTick(); }

} // extern "C"
