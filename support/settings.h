// The runtime's environment variables. docs/settings.md describes each.
#pragma once

#include <ferry/error.h>

#include <cstdint>
#include <vector>

namespace ferry {

inline constexpr unsigned MaxDevices = 64;

/// The bits of LIBOMPTARGET_INFO.
namespace log_topic {
inline constexpr uint32_t Items = 0x1, Reuse = 0x2, Table = 0x4, Changes = 0x8, Launches = 0x10,
                          Copies = 0x20, Absent = 0x40;
} // namespace log_topic

enum class PinPolicy { Never, WherePossible, Always };

struct CacheSettings {
  /// Empty if the user has no home.
  std::string Folder;
  /// Zero turns the cache off.
  uint64_t Bytes = 1 << 30;

  static Expected<CacheSettings> fromEnvironment();
};

struct JitSettings {
  bool IsOn = true;
  uint64_t Level = 3;
  bool EmbedsIr = true;
  /// Empty leaves it to be found.
  std::string Linker;
  CacheSettings Cache;
  /// The compiler's path. It is no setting: whoever reads the rest says where Ferry is.
  std::string Library;

  void useInstallation(const std::string &LibraryFolder) {
    Library = LibraryFolder + "/ferry/jit.so";
  }
};

struct RecordSettings {
  /// Empty for no record.
  std::string Folder;
  /// A pattern. Empty fits every kernel.
  std::string Kernel;
  /// The launches of those kernels count from one. Each of this range replaces the one before.
  std::pair<uint64_t, uint64_t> Launches{1, 1};

  static Expected<std::pair<uint64_t, uint64_t>> parseLaunches(std::string_view Text);
};

/// For messages alone, whose advice then names the simulator's setting.
bool isSimulated();

struct Settings {
  /// Unset: one, where no GPU can run the program.
  std::optional<uint64_t> HostDevices;
  uint64_t DeferredStreams = 32;
  /// Zero turns pooling off.
  uint64_t PoolBytes = 256 << 20;
  /// Otherwise each device block is an exact allocation of the driver's, and is lent only once.
  bool ReusesMemory = true;
  /// With the rest of a launch's state, this fills one of the driver's 2 MiB pages.
  uint64_t OverflowBytes = 1792 << 10;
  bool EarlyStart = false;
  /// Bits of log_topic.
  uint32_t Log = 0;
  /// GPUs that reach the host's memory use it, though the program does not require that. Unset,
  /// those do whose memory is the host's.
  std::optional<bool> PrefersSharedMemory;
  bool AlwaysAttaches = false;
  PinPolicy PinsMappedData = PinPolicy::Never;
  /// Whether a team may run several rounds of a long loop.
  bool ReusesTeams = true;
  bool SpreadsRanks = false;
  JitSettings Jit;
  std::vector<std::string> Tools;
  /// Empty for no trace.
  std::string TraceFile;
  bool Profiles = false;
  RecordSettings Record;

  /// For these, zero means that the user has no wish.
  uint64_t HsaQueues = 0;
  uint64_t StackBytes = 0;
  uint64_t HeapBytes = 0;
  uint64_t Teams = 0;
  uint64_t ThreadsPerTeam = 0;
  uint64_t FewestThreadsForShortLoop = 0;
  uint64_t DynamicSharedBytes = 0;

  /// Also warns of LLVM's settings that Ferry cannot honour, and of misspelt names.
  static Expected<Settings> fromEnvironment();
  /// EarlyStart alone, which is needed before main. fromEnvironment() reports a bad value.
  static bool startsEarly();
};

} // namespace ferry
