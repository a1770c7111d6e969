// The runtime's environment variables. docs/settings.md describes each.
#pragma once

#include <ferry/error.h>

#include <cstdint>

namespace ferry {

inline constexpr unsigned MaxDevices = 64;

struct Settings {
  /// Unset: one, where no GPU can run the program.
  std::optional<uint64_t> HostDevices;
  uint64_t DeferredStreams = 32;
  /// Zero turns pooling off.
  uint64_t PoolBytes = 256 << 20;
  /// With the rest of a launch's state, this fills one of the driver's 2 MiB pages.
  uint64_t OverflowBytes = 1792 << 10;
  bool Log = false;
  bool EarlyStart = true;

  /// For these, zero means that the user has no wish.
  uint64_t HsaQueues = 0;
  uint64_t StackBytes = 0;
  uint64_t HeapBytes = 0;
  uint64_t Teams = 0;
  uint64_t ThreadsPerTeam = 0;

  static Expected<Settings> fromEnvironment();
  /// EarlyStart alone, which is needed before main. fromEnvironment() reports a bad value.
  static bool startsEarly();
};

} // namespace ferry
