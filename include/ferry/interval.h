// The one clock of traces: nanoseconds of the host's steady clock.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>

namespace ferry {

inline uint64_t steadyNow() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

/// When a device worked on something. It is all zero until that is known.
struct Interval {
  uint64_t Start = 0, End = 0;
  /// When the work was issued. A device's clock is tied to the host's only roughly, and may say
  /// that it began sooner; cover() then moves it here, whole.
  uint64_t NotBefore = 0;

  uint64_t length() const { return End - Start; }
  void cover(uint64_t From, uint64_t To) {
    if (From < NotBefore) {
      To += NotBefore - From;
      From = NotBefore;
    }
    Start = End ? std::min(Start, From) : From;
    End = std::max({End, From, To});
  }
};

} // namespace ferry
