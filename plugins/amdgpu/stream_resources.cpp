#include "plugins/amdgpu/stream_resources.h"

#include <algorithm>
#include <bit>

namespace ferry::plugin::amdgpu {

bool sleepBriefly(const Agent &Gpu, const Signal &Until) {
  constexpr uint64_t WakesPerSecond = 100;
  return Gpu.Hsa.hsa_signal_wait_scacquire(Until.Raw, HSA_SIGNAL_CONDITION_LT, 1,
                                           Gpu.Whole.TicksPerSecond / WakesPerSecond,
                                           HSA_WAIT_STATE_BLOCKED) < 1;
}

SignalPool::~SignalPool() {
  for (Signal &Each : Signals)
    warnOnFailure(FERRY_HSA(Hsa, hsa_signal_destroy, Each.Raw));
}

Expected<Signal *> SignalPool::idle() {
  if (auto Found = std::ranges::find(Signals, 0U, &Signal::Users); Found != Signals.end()) {
    Hsa.hsa_signal_store_screlease(Found->Raw, 1);
    return &*Found;
  }
  hsa_signal_t Raw{};
  FERRY_TRY(FERRY_HSA(Hsa, hsa_signal_create, 1, 0, nullptr, &Raw));
  return &Signals.emplace_back(Signal{Raw});
}

bool SignalPool::anyInUse() const {
  return std::ranges::any_of(Signals, [](const Signal &Each) { return Each.Users != 0; });
}

ArgumentPool::~ArgumentPool() {
  for (void *Slab : Slabs)
    warnOnFailure(Gpu.free(Slab));
}

Expected<std::span<std::byte>> ArgumentPool::take(size_t Bytes) {
  // The smallest block holds 32 parameters and all hidden arguments, so most streams need no other.
  constexpr size_t SmallestBlock = 512, SmallestSlab = 4 << 10, MostDoublings = 4;
  Bytes = std::bit_ceil(std::max(Bytes, SmallestBlock));
  auto Found = std::ranges::find(Idle.rbegin(), Idle.rend(), Bytes, &std::span<std::byte>::size);
  if (Found != Idle.rend()) [[likely]] {
    std::span<std::byte> Block = std::exchange(*Found, Idle.back());
    Idle.pop_back();
    return Block;
  }

  size_t SlabBytes = std::max(Bytes, SmallestSlab << std::min(Slabs.size(), MostDoublings));
  Expected<void *> Made = Gpu.allocateArguments(SlabBytes);
  if (!Made)
    return Made.takeError();
  Slabs.push_back(*Made);
  std::span Slab(static_cast<std::byte *>(*Made), SlabBytes);
  for (size_t Offset = Bytes; Offset < SlabBytes; Offset += Bytes)
    Idle.push_back(Slab.subspan(Offset, Bytes));
  return Slab.first(Bytes);
}

StagingBuffers::~StagingBuffers() {
  if (Memory)
    warnOnFailure(Gpu.free(Memory));
}

Error StagingBuffers::prepare() {
  if (Memory)
    return {};
  Expected<void *> Made = Gpu.allocateShared(2 * Bytes);
  if (!Made)
    return Made.takeError();
  Memory = static_cast<std::byte *>(*Made);
  Idle = {Memory, Memory + Bytes};
  return {};
}

std::byte *StagingBuffers::take() {
  if (Idle.empty())
    return nullptr;
  std::byte *Buffer = Idle.back();
  Idle.pop_back();
  return Buffer;
}

} // namespace ferry::plugin::amdgpu
