#include "support/settings.h"

#include "support/errors.h"
#include "support/parse.h"
#include "support/setting_names.h"

#include <array>
#include <cstdlib>
#include <unistd.h>

namespace ferry {
namespace {

constexpr uint64_t MostQueues = 128;

/// Leaves \p Value alone if the variable is unset or empty.
template <typename T, typename Parser> Error read(const char *Name, T &Value, Parser Parse) {
  const char *Text = std::getenv(Name);
  if (!Text || trim(Text).empty())
    return {};
  auto Parsed = Parse(Text);
  if (!Parsed)
    return Parsed.takeError().context(format("{}='{}'", Name, Text));
  Value = *Parsed;
  return {};
}

auto between(uint64_t Least, uint64_t Most) {
  return [=](std::string_view Text) { return parseCount(Text, Least, Most); };
}

Expected<uint64_t> parseSharedBytes(std::string_view Text) {
  Expected<uint64_t> Bytes = parseSize(Text);
  if (Bytes && *Bytes > UINT32_MAX)
    return failure("expected a size below 4G");
  return Bytes;
}

Expected<PinPolicy> parsePinPolicy(std::string_view Text) {
  if (lowercase(trim(Text)) == "mandatory")
    return PinPolicy::Always;
  if (Expected<bool> On = parseSwitch(Text))
    return *On ? PinPolicy::WherePossible : PinPolicy::Never;
  return failure("expected on, off or mandatory");
}

/// Made absolute, since the program may change its folder before it needs the path.
Expected<std::string> parsePath(std::string_view Text) {
  if (const char *Home = std::getenv("HOME"); Home && (Text == "~" || Text.starts_with("~/")))
    return format("{}{}", Home, Text.substr(1));
  if (Text.starts_with('/'))
    return std::string(Text);
  const std::unique_ptr<char, decltype(&std::free)> Here(getcwd(nullptr, 0), std::free);
  return Here ? format("{}/{}", Here.get(), Text) : std::string(Text);
}

Expected<std::vector<std::string>> parsePaths(std::string_view Text) {
  std::vector<std::string> Paths;
  for (std::string_view Part : split(Text, ':'))
    if (!Part.empty())
      Paths.push_back(*parsePath(Part));
  return Paths;
}

Error readJitSettings(JitSettings &Into) {
  FERRY_TRY(read("FERRY_JIT", Into.IsOn, parseSwitch));
  FERRY_TRY(read("LIBOMPTARGET_JIT_OPT_LEVEL", Into.Level, between(0, 3)));
  FERRY_TRY(read("FERRY_JIT_EMBED_IR", Into.EmbedsIr, parseSwitch));
  FERRY_TRY(read("FERRY_LLD", Into.Linker, parsePath));
  Expected<CacheSettings> Cache = CacheSettings::fromEnvironment();
  if (Cache)
    Into.Cache = std::move(*Cache);
  return Cache.takeError();
}

/// Read before Ferry's own, which win where both set a thing.
Error readLlvmSettings(Settings &Into) {
  // A slip in a request for diagnostics is no reason to lose the run.
  if (Error Bad = read("LIBOMPTARGET_INFO", Into.Log, parseBits))
    warn("ignoring " + Bad.message());
  uint64_t LargestPooled = UINT64_MAX;
  FERRY_TRY(read("LIBOMPTARGET_MEMORY_MANAGER_THRESHOLD", LargestPooled, parseSize));
  if (!LargestPooled)
    Into.PoolBytes = 0;
  FERRY_TRY(read("LIBOMPTARGET_STACK_SIZE", Into.StackBytes, parseSize));
  FERRY_TRY(read("LIBOMPTARGET_HEAP_SIZE", Into.HeapBytes, parseSize));
  FERRY_TRY(read("LIBOMPTARGET_SHARED_MEMORY_SIZE", Into.DynamicSharedBytes, parseSharedBytes));
  FERRY_TRY(read("LIBOMPTARGET_LOCK_MAPPED_HOST_BUFFERS", Into.PinsMappedData, parsePinPolicy));
  FERRY_TRY(read("LIBOMPTARGET_TREAT_ATTACH_AUTO_AS_ALWAYS", Into.AlwaysAttaches, parseSwitch));
  FERRY_TRY(read("LIBOMPTARGET_MIN_THREADS_FOR_LOW_TRIP_COUNT", Into.FewestThreadsForShortLoop,
                 between(0, INT32_MAX)));
  FERRY_TRY(read("LIBOMPTARGET_REUSE_BLOCKS_FOR_HIGH_TRIP_COUNT", Into.ReusesTeams, parseSwitch));
  FERRY_TRY(read("LIBOMPTARGET_AMDGPU_NUM_HSA_QUEUES", Into.HsaQueues, between(1, MostQueues)));
  return read("OMPX_APU_MAPS", Into.PrefersSharedMemory, parseSwitch);
}

/// Whoever sets one of these waits for output that will not come.
void warnOfIgnoredSettings() {
  constexpr std::array<std::pair<const char *, const char *>, 5> Ignored{{
      {"LIBOMPTARGET_PROFILE",
       "Ferry writes no profile of that kind; FERRY_TRACE=FILE writes a timeline"},
      {"LIBOMPTARGET_RECORD", "`ferry run --record DIR` records a launch"},
      {"LIBOMPTARGET_DEVICE_RTL_DEBUG", "Ferry's device runtime has no debug mode; `ferry run "
                                        "--simulate` checks kernels"},
      {"OFFLOAD_TRACK_ALLOCATION_TRACES",
       "`ferry run --simulate LIST --check` gives lines and stacks"},
      {"OFFLOAD_TRACK_NUM_KERNEL_LAUNCH_TRACES",
       "`ferry run --simulate LIST --check` gives lines and stacks"},
  }};
  for (auto [Name, Why] : Ignored) {
    bool Wanted = false;
    if (read(Name, Wanted, parseSwitch) || Wanted)
      warn(format("ignoring {}: {}", Name, Why));
  }
  for (const char *Name :
       {"LIBOMPTARGET_JIT_PRE_OPT_IR_MODULE", "LIBOMPTARGET_JIT_POST_OPT_IR_MODULE",
        "LIBOMPTARGET_JIT_REPLACEMENT_MODULE", "LIBOMPTARGET_JIT_REPLACEMENT_OBJECT"})
    if (const char *Path = std::getenv(Name); Path && *Path)
      warn(format("ignoring {}: Ferry's JIT takes only the program's own IR, which `llvm-objdump "
                  "--offloading` extracts",
                  Name));
}

} // namespace

Expected<CacheSettings> CacheSettings::fromEnvironment() {
  CacheSettings Read;
  // The XDG specification has a relative path ignored.
  if (const char *Caches = std::getenv("XDG_CACHE_HOME"); Caches && *Caches == '/')
    Read.Folder = format("{}/ferry", Caches);
  else if (const char *Home = std::getenv("HOME"); Home && *Home == '/')
    Read.Folder = format("{}/.cache/ferry", Home);
  FERRY_TRY(read("FERRY_CACHE_DIR", Read.Folder, parsePath));
  FERRY_TRY(read("FERRY_CACHE_SIZE", Read.Bytes, parseSize));
  return Read;
}

Expected<std::pair<uint64_t, uint64_t>> RecordSettings::parseLaunches(std::string_view Text) {
  Text = trim(Text);
  if (lowercase(Text) == "last")
    return std::pair<uint64_t, uint64_t>{1, UINT64_MAX};
  const bool IsOpen = Text.ends_with('-');
  Expected<uint64_t> First = parseCount(Text.substr(0, Text.size() - IsOpen), 1, INT64_MAX);
  if (!First)
    return failure(
        "expected a number from 1 on, `last`, or such as `500-` for the last from there");
  return std::pair{*First, IsOpen ? UINT64_MAX : *First};
}

bool isSimulated() {
  const char *List = std::getenv("FERRY_SIMULATE");
  return List && *List;
}

bool Settings::startsEarly() {
  bool Early = false;
  (void)read("FERRY_EARLY_START", Early, parseSwitch);
  return Early;
}

Expected<Settings> Settings::fromEnvironment() {
  Settings Read;
  FERRY_TRY(readLlvmSettings(Read));
  warnOfIgnoredSettings();
  for (const std::string &Complaint : findUnknownSettings(environ))
    warn(Complaint);
  FERRY_TRY(read("FERRY_HOST_DEVICES", Read.HostDevices, between(0, MaxDevices / 2)));
  FERRY_TRY(read("FERRY_DEFERRED_STREAMS", Read.DeferredStreams, between(1, 1024)));
  FERRY_TRY(read("FERRY_HSA_QUEUES", Read.HsaQueues, between(1, MostQueues)));
  FERRY_TRY(read("FERRY_POOL_SIZE", Read.PoolBytes, parseSize));
  FERRY_TRY(read("FERRY_REUSE_MEMORY", Read.ReusesMemory, parseSwitch));
  FERRY_TRY(read("FERRY_TOOLS", Read.Tools, parsePaths));
  FERRY_TRY(read("FERRY_TRACE", Read.TraceFile, parsePath));
  FERRY_TRY(read("FERRY_PROFILE", Read.Profiles, parseSwitch));
  FERRY_TRY(read("FERRY_RECORD", Read.Record.Folder, parsePath));
  FERRY_TRY(read("FERRY_RECORD_KERNEL", Read.Record.Kernel, [](std::string_view Text) {
    return Expected<std::string>(std::string(trim(Text)));
  }));
  FERRY_TRY(read("FERRY_RECORD_LAUNCH", Read.Record.Launches, RecordSettings::parseLaunches));
  FERRY_TRY(read("FERRY_OVERFLOW_SIZE", Read.OverflowBytes, parseSize));
  FERRY_TRY(read("FERRY_EARLY_START", Read.EarlyStart, parseSwitch));
  FERRY_TRY(read("FERRY_SPREAD_RANKS", Read.SpreadsRanks, parseSwitch));
  FERRY_TRY(readJitSettings(Read.Jit));
  bool Logs = false;
  FERRY_TRY(read("FERRY_LOG", Logs, parseSwitch));
  if (Logs)
    Read.Log |= log_topic::Changes | log_topic::Launches | log_topic::Copies;
  // libomp reads these two as well, but cuts them down to what the CPU can do.
  FERRY_TRY(read("OMP_NUM_TEAMS", Read.Teams, between(0, INT32_MAX)));
  FERRY_TRY(read("OMP_TEAMS_THREAD_LIMIT", Read.ThreadsPerTeam, between(0, INT32_MAX)));
  return Read;
}

} // namespace ferry
