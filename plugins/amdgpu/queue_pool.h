// The few hardware queues that all of a GPU's streams share.
//
// A barrier holds up everything behind it in a queue, whoever put it there. So a stream uses
// barriers only on a queue that it has to itself, and the last queue is never anyone's alone:
// a kernel that is ready always finds a queue on which nothing waits.
#pragma once

#include "plugins/amdgpu/queue.h"

namespace ferry::plugin::amdgpu {

class alignas(64) SharedQueue : public Queue {
  friend class QueuePool;
  static constexpr uint32_t Reserved = 1U << 31;
  /// How many streams have packets here that they have not seen finish, and the Reserved bit.
  std::atomic<uint32_t> Users{0};
};

/// Makes queues as they are needed. Threads: any; only making a queue takes a lock.
class QueuePool {
public:
  QueuePool(const Agent &Gpu, Faults &Log, unsigned Cap);
  /// Makes the first queue, so that share() cannot fail.
  Error open();

  /// The least busy queue, for packets that wait for nothing.
  SharedQueue &share();
  /// An idle queue for the caller alone, or null.
  SharedQueue *reserve();
  /// Takes a queue that the caller shares for itself alone, if nobody else is using it.
  bool upgrade(SharedQueue &Shared);
  static void release(SharedQueue &Held, bool WasReserved);

  bool anyInUse() const;

private:
  /// An idle queue among the first \p Among, old or new, whose Users is now \p Claim; or null.
  SharedQueue *claimIdle(unsigned Among, uint32_t Claim);

  const Agent &Gpu;
  Faults &Log;
  std::vector<SharedQueue> Queues;
  /// The cap falls when the driver has no more queues to give.
  std::atomic<unsigned> Count{0}, Cap;
  std::mutex GrowthMutex;
};

} // namespace ferry::plugin::amdgpu
