// The few hardware queues that all of a GPU's streams share.
//
// A barrier holds up everything behind it in a queue, whoever put it there. So a stream uses
// barriers only on a queue that it has to itself, and the last queue is never anyone's alone:
// a kernel that is ready always finds a queue on which nothing waits.
#pragma once

#include "plugins/amdgpu/faults.h"

namespace ferry::plugin::amdgpu {

/// Threads: any; several may submit at once.
class alignas(64) Queue {
public:
  /// What a dispatch waits for before it starts.
  struct Dependence {
    /// A signal of work that is already submitted, or null.
    hsa_signal_t Signal{};
    bool EarlierPackets = false;
  };

  /// False, with nothing done, if the ring is full.
  bool trySubmit(const Api &Hsa, const hsa_kernel_dispatch_packet_t &Dispatch, Dependence After);
  const hsa_queue_t *raw() const { return Raw; }

private:
  friend class QueuePool;
  static constexpr uint32_t Reserved = 1U << 31;

  hsa_queue_t *Raw = nullptr;
  /// How many streams have packets here that they have not seen finish, and the Reserved bit.
  std::atomic<uint32_t> Users{0};
};

/// Makes queues as they are needed. Threads: any; only making a queue takes a lock.
class QueuePool {
public:
  QueuePool(const Agent &Gpu, Faults &Log, unsigned Cap);
  /// No stream may hold a queue.
  ~QueuePool();
  /// Makes the first queue, so that share() cannot fail.
  Error open();

  /// The least busy queue, for packets that wait for nothing.
  Queue &share();
  /// An idle queue for the caller alone, or null.
  Queue *reserve();
  /// Takes a queue that the caller shares for itself alone, if nobody else is using it.
  bool upgrade(Queue &Shared);
  static void release(Queue &Held, bool WasReserved);

  bool anyInUse() const;

private:
  /// An idle queue among the first \p Among, old or new, whose Users is now \p Claim; or null.
  Queue *claimIdle(unsigned Among, uint32_t Claim);
  Error create(Queue &Next);

  const Agent &Gpu;
  Faults &Log;
  std::vector<Queue> Queues;
  /// The cap falls when the driver has no more queues to give.
  std::atomic<unsigned> Count{0}, Cap;
  std::mutex GrowthMutex;
};

} // namespace ferry::plugin::amdgpu
