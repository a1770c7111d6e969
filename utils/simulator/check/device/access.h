// Who made an access, and when. Like all of the checker, it is guarded by the scheduler's lock.
#pragma once

#include <cstdint>

namespace ferry::sim::check {

/// Rises at every synchronization. One GPU thread runs at a time, so one clock serves them all.
inline uint64_t Now = 1;

/// The threads with which an access is atomic, or for which a fence orders memory.
enum class Scope : uint8_t { None, Team, Device };

/// One access to an aligned word of 8 bytes.
struct Access {
  /// Teams are numbered through all launches, from 1.
  uint64_t Team : 40;
  /// See places.h.
  uint64_t Place : 24;
  uint64_t Time : 43;
  uint64_t Thread : 10;
  /// A bit for each byte of the word. Without any, this is no access.
  uint64_t Bytes : 8;
  uint64_t Writes : 1;
  uint64_t Atomicity : 2;

  Scope scope() const { return static_cast<Scope>(Atomicity); }
};

} // namespace ferry::sim::check
