#include "runtime/gpu/openmp/team.h"

#include "runtime/gpu/arithmetic.h"
#include "runtime/gpu/host_settings.h"

namespace ferry::device {
namespace {

FERRY_SHARED TeamState Team;
FERRY_SHARED uint8_t Levels[gpu::MaxBlockSize];

constexpr Place Alone = {.Id = 0, .Size = 1};

} // namespace

TeamState &team() { return *(TeamState *)&Team; }

abi::LaunchState *launchState(uint32_t Version) {
  return hostVersion() >= Version ? reinterpret_cast<abi::LaunchState *>(team().Launch) : nullptr;
}

uint32_t level() { return Levels[gpu::flatThreadId()]; }
void setLevel(uint32_t Level) { Levels[gpu::flatThreadId()] = min(Level, MaxLevel); }

uint32_t threadLimit(Mode ExecMode) {
  if (ExecMode == Mode::Plain)
    return 1;
  if (ExecMode != Mode::Generic)
    return gpu::blockSize();
  return gpu::blockSize() > gpu::warpSize() ? gpu::blockSize() - gpu::warpSize() : 1;
}

Place outermostPlace() {
  // A generic kernel's main thread, which is not thread 0, runs a region of one by itself.
  const uint32_t Size = team().RegionSize;
  return Size == 1 ? Alone : Place{gpu::threadId(), Size};
}

Place currentPlace() { return level() == 1 ? outermostPlace() : Alone; }

Place currentPlace(RegionHint Hint) {
  if (Hint == RegionHint::WholeBlock)
    return {gpu::threadId(), gpu::blockSize()};
  return currentPlace();
}

uint32_t lanesAmongFirst(uint32_t Threads) {
  const uint32_t WarpStart = gpu::threadId() - laneId();
  return Threads > WarpStart ? min(Threads - WarpStart, gpu::warpSize()) : 0;
}

} // namespace ferry::device

using namespace ferry;
using namespace ferry::device;

extern "C" {

RegionHint __kmpc_global_thread_num(const Ident *) { return RegionHint::None; }
uint32_t __kmpc_get_warp_size() { return gpu::warpSize(); }

// With these two, clang lets threads into a critical section one by one.
uint32_t __kmpc_get_hardware_thread_id_in_block() { return gpu::flatThreadId(); }
uint32_t __kmpc_get_hardware_num_threads_in_block() {
  return gpu::blockSize() * gpu::blockSize(gpu::Axis::Y) * gpu::blockSize(gpu::Axis::Z);
}

} // extern "C"
