// What one stream reuses from operation to operation.
// Threads: whoever holds the stream's lock. Ownership: each pool frees what it made, so the
// stream's work is over before a pool goes.
#pragma once

#include "plugins/amdgpu/agent.h"

#include <deque>

namespace ferry::plugin::amdgpu {

struct Signal {
  hsa_signal_t Raw{};
  /// The operation that completes it, and every operation or thread that waits on it.
  unsigned Users = 0;
};

/// Says whether the signal has completed. Any thread may call it. It returns within about 10 ms,
/// so that the caller can look for a fault, and print for a kernel whose ring is full.
bool sleepBriefly(const Agent &Gpu, const Signal &Until);

class SignalPool {
public:
  explicit SignalPool(const Api &Hsa) : Hsa(Hsa) {}
  ~SignalPool();

  /// An unused signal with the value 1. It stays unused until the caller counts itself in.
  Expected<Signal *> idle();
  bool anyInUse() const;

private:
  const Api &Hsa;
  std::deque<Signal> Signals;
};

/// Blocks of kernel arguments. A block belongs to one launch until that launch completes.
class ArgumentPool {
public:
  explicit ArgumentPool(const Agent &Gpu) : Gpu(Gpu) {}
  ~ArgumentPool();

  Expected<std::span<std::byte>> take(size_t Bytes);
  void giveBack(std::span<std::byte> Block) { Idle.push_back(Block); }

private:
  const Agent &Gpu;
  std::vector<void *> Slabs;
  std::vector<std::span<std::byte>> Idle;
};

/// Pinned buffers for what a copy engine cannot reach. The host fills one while the other moves.
class StagingBuffers {
public:
  static constexpr size_t Bytes = 1 << 20;

  explicit StagingBuffers(const Agent &Gpu) : Gpu(Gpu) {}
  ~StagingBuffers();

  /// Allocates the buffers, the first time. take() gives nothing before.
  Error prepare();
  /// Null while both are busy.
  std::byte *take();
  void giveBack(std::byte *Buffer) { Idle.push_back(Buffer); }

private:
  const Agent &Gpu;
  std::byte *Memory = nullptr;
  std::vector<std::byte *> Idle;
};

} // namespace ferry::plugin::amdgpu
