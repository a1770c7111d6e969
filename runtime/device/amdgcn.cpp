// AMD GPUs, gfx9 and later, with wavefronts of 32 or 64 lanes, in code objects v5 and v6.
#include "runtime/device/gpu.h"

#include "runtime/device/host_settings.h"
#include "runtime/device/libc/libc.h"

namespace ferry::gpu {
namespace {

/// The start of what the host puts after a kernel's own arguments.
struct ImplicitArguments {
  uint32_t BlockCount[3];
  uint16_t BlockSize[3];
};

auto *implicitArguments() {
  return (const __attribute__((address_space(4)))
          ImplicitArguments *)__builtin_amdgcn_implicitarg_ptr();
}

/// The rate of the steady counter on most of these GPUs.
constexpr double UsualClockHz = 100e6;

} // namespace

uint32_t threadId() { return __builtin_amdgcn_workitem_id_x(); }
uint32_t blockSize() { return implicitArguments()->BlockSize[0]; }
uint32_t blockId() { return __builtin_amdgcn_workgroup_id_x(); }
uint32_t blockCount() { return implicitArguments()->BlockCount[0]; }
uint32_t warpSize() { return __builtin_amdgcn_wavefrontsize(); }

bool lanesAreIndependent() { return false; }

LaneMask activeLanes() { return lanesWhere(true); }
LaneMask lanesWhere(bool Condition) { return __builtin_amdgcn_ballot_w64(Condition); }

// A wavefront has one program counter, so this takes no instruction. It only binds the compiler.
void syncLanes(LaneMask) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

// Lanes that part in a function meet again before it returns.
void gatherLanes(LaneMask) {}

uint32_t readLane(LaneMask, uint32_t Value, uint32_t Source) {
  return __builtin_amdgcn_ds_bpermute(Source * sizeof(Value), Value);
}

// There is one hardware barrier. It counts live wavefronts, and by itself orders no memory.
void blockBarrier() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}
void alignedBarrier() { blockBarrier(); }
bool tryWarpsBarrier(uint32_t) { return false; }

void fence(Scope Observers) {
  if (Observers == Scope::Team)
    __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup");
  else if (Observers == Scope::Device)
    __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent");
  else
    __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "");
}

void pause() { __builtin_amdgcn_s_sleep(2); }

uint64_t clockTicks() { return __builtin_readsteadycounter(); }
double secondsPerTick() {
  const uint64_t Hz = device::clockHz();
  return 1 / (Hz != 0 ? double(Hz) : UsualClockHz);
}

void *heapAllocate(size_t Bytes) { return malloc(Bytes); }
void heapFree(void *Block) { free(Block); }

// A va_list is a pointer to the arguments, and 64-bit ones have no padding between them.
void print(const char *Format, const uint64_t *Arguments) {
  vprintf(Format, reinterpret_cast<va_list>(const_cast<uint64_t *>(Arguments)));
}

} // namespace ferry::gpu
