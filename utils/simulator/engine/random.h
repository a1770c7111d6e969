#pragma once

#include <cstdint>

namespace ferry::sim {

/// SplitMix64. Unlike <random>'s distributions, it gives one schedule per seed on every platform.
class Random {
public:
  explicit Random(uint64_t Seed, uint64_t Purpose = 0) : State(Seed) { State = next() + Purpose; }

  uint64_t next() {
    uint64_t Bits = State += 0x9e3779b97f4a7c15;
    Bits = (Bits ^ (Bits >> 30)) * 0xbf58476d1ce4e5b9;
    Bits = (Bits ^ (Bits >> 27)) * 0x94d049bb133111eb;
    return Bits ^ (Bits >> 31);
  }

  /// A number in [0, Bound).
  uint32_t below(uint32_t Bound) { return static_cast<uint32_t>(((next() >> 32) * Bound) >> 32); }

  /// A number below one of \p Scales bounds, which start at \p Least and double. So small numbers
  /// are common, and yet the mean is large.
  uint32_t skewed(uint32_t Least, uint32_t Scales) {
    uint64_t Bits = next();
    return static_cast<uint32_t>(((Bits >> 32) * (Least << Bits % Scales)) >> 32);
  }

private:
  uint64_t State;
};

} // namespace ferry::sim
