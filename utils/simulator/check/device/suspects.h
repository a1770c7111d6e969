// Reads whose values are wrong to use. Such a read is no error by itself: a copy may carry
// unwritten bytes along, and optimized code loads what it may not need.
//
// A value that depends on one has an origin: the read's number, and a bit that says whether the
// value is more than a copy. Later reads have higher origins, and 0 is none.
#pragma once

#include "utils/simulator/check/device/access.h"

#include <cstddef>

namespace ferry::sim::check {

inline constexpr uint32_t IsComputed = 1;

struct Suspect {
  enum class Kind : uint8_t { Unwritten, Race, EarlyRead };

  Kind What;
  Access Made;
  /// Of the first byte at fault.
  uint64_t Address;
  /// The other side of a race, or the start of the asynchronous copy.
  Access Other = {};
  /// The origin of unwritten bytes that a kernel has copied to this address.
  uint32_t Source = 0;
};

/// How a value takes effect.
enum class Use : uint32_t { Branch, Address, Result, Operand };

/// Gives its origin.
uint32_t noteSuspect(const Suspect &Read);

// These report each place once.
void report(const Suspect &Fault);
void reportUse(uint32_t Origin, Use How, const Access &User);

/// \p Race is between two plain writes, of which the running thread is about to make the later, to
/// \p Where. It is only a warning if that leaves the bytes that both write as they are.
void deferWriteRace(const Suspect &Race, const std::byte *Where);
inline bool HasDeferredRaces = false;
void settleDeferredRaces();
/// Call it before anything else can write that memory.
inline void settleRaces() {
  if (HasDeferredRaces) [[unlikely]]
    settleDeferredRaces();
}

} // namespace ferry::sim::check
