// Waiting that costs the other side nothing, for conditions that are nearly always met already.
#pragma once

#include "support/processor.h"

#include <atomic>
#include <chrono>
#include <thread>

namespace ferry {

/// Spins, then yields, then sleeps, so that a long wait leaves the core to whoever can end it.
class Backoff {
public:
  void pause() {
    if (Rounds < SpinRounds)
      processor::pause();
    else if (Rounds < YieldRounds)
      std::this_thread::yield();
    else
      std::this_thread::sleep_for(std::chrono::microseconds(20));
    Rounds += Rounds < YieldRounds;
  }

private:
  static constexpr unsigned SpinRounds = 64, YieldRounds = 512;
  unsigned Rounds = 0;
};

/// A one-byte lock for brief work, or for what threads seldom share. Never hold it across a wait.
class SpinLock {
public:
  void lock() {
    if (Held.exchange(true, std::memory_order_acquire)) [[unlikely]]
      lockContended();
  }
  void unlock() { Held.store(false, std::memory_order_release); }

private:
  [[gnu::noinline]] void lockContended() {
    Backoff Wait;
    while (Held.load(std::memory_order_relaxed) || Held.exchange(true, std::memory_order_acquire))
      Wait.pause();
  }

  std::atomic<bool> Held{false};
};

} // namespace ferry
