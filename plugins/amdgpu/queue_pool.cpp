#include "plugins/amdgpu/queue_pool.h"

#include <algorithm>

namespace ferry::plugin::amdgpu {

QueuePool::QueuePool(const Agent &Gpu, Faults &Log, unsigned Cap)
    : Gpu(Gpu), Log(Log), Queues(Cap), Cap(Cap) {}

Error QueuePool::open() {
  if (Error Failure = Queues.front().open(Gpu, Log))
    return std::move(Failure).context("making the first queue; other processes may hold them all");
  Count = 1;
  return {};
}

SharedQueue *QueuePool::claimIdle(unsigned Among, uint32_t Claim) {
  unsigned Made = Count.load(std::memory_order_acquire);
  for (SharedQueue &Each : std::span(Queues).first(std::min(Made, Among)))
    if (uint32_t Idle = 0; Each.Users.load(std::memory_order_relaxed) == Idle &&
                           Each.Users.compare_exchange_strong(Idle, Claim))
      return &Each;
  if (Made >= Among)
    return nullptr;

  // Making a queue takes milliseconds, which only one thread need spend.
  std::unique_lock Lock(GrowthMutex, std::try_to_lock);
  if (!Lock || Count != Made || Made == Cap)
    return nullptr;
  SharedQueue &Fresh = Queues[Made];
  if (Fresh.open(Gpu, Log)) {
    Cap = Made;
    return nullptr;
  }
  Fresh.Users = Claim;
  Count.store(Made + 1, std::memory_order_release);
  return &Fresh;
}

SharedQueue &QueuePool::share() {
  for (;;) {
    if (SharedQueue *Idle = claimIdle(Cap, 1))
      return *Idle;
    // The Reserved bit outweighs any count.
    std::span Made = std::span(Queues).first(Count.load(std::memory_order_acquire));
    SharedQueue *Least = nullptr;
    uint32_t Fewest = UINT32_MAX;
    for (SharedQueue &Each : Made)
      if (uint32_t Users = Each.Users.load(std::memory_order_relaxed); Users < Fewest) {
        Least = &Each;
        Fewest = Users;
      }
    // Every queue can be reserved while another is being made, or once the cap has fallen.
    if ((Fewest & SharedQueue::Reserved) && Made.size() < Cap)
      std::scoped_lock UntilItIsMade(GrowthMutex);
    else if (Least && Least->Users.compare_exchange_strong(Fewest, Fewest + 1))
      return *Least;
  }
}

SharedQueue *QueuePool::reserve() { return claimIdle(Cap - 1, SharedQueue::Reserved | 1); }

bool QueuePool::upgrade(SharedQueue &Shared) {
  uint32_t Alone = 1;
  return &Shared < &Queues[Cap - 1] &&
         Shared.Users.compare_exchange_strong(Alone, SharedQueue::Reserved | 1);
}

void QueuePool::release(SharedQueue &Held, bool WasReserved) {
  Held.Users.fetch_sub(WasReserved ? SharedQueue::Reserved | 1 : 1, std::memory_order_release);
}

bool QueuePool::anyInUse() const {
  return std::ranges::any_of(Queues, [](const SharedQueue &Each) { return Each.Users != 0; });
}

} // namespace ferry::plugin::amdgpu
