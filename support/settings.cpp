#include "support/settings.h"

#include "support/errors.h"
#include "support/parse.h"

#include <cstdlib>

namespace ferry {
namespace {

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

} // namespace

bool Settings::startsEarly() {
  bool Early = true;
  (void)read("FERRY_EARLY_START", Early, parseSwitch);
  return Early;
}

Expected<Settings> Settings::fromEnvironment() {
  Settings Read;
  FERRY_TRY(read("FERRY_HOST_DEVICES", Read.HostDevices, between(0, MaxDevices / 2)));
  FERRY_TRY(read("FERRY_DEFERRED_STREAMS", Read.DeferredStreams, between(1, 1024)));
  FERRY_TRY(read("FERRY_HSA_QUEUES", Read.HsaQueues, between(1, 128)));
  FERRY_TRY(read("FERRY_POOL_SIZE", Read.PoolBytes, parseSize));
  FERRY_TRY(read("FERRY_OVERFLOW_SIZE", Read.OverflowBytes, parseSize));
  FERRY_TRY(read("FERRY_EARLY_START", Read.EarlyStart, parseSwitch));
  FERRY_TRY(read("FERRY_LOG", Read.Log, parseSwitch));
  FERRY_TRY(read("LIBOMPTARGET_STACK_SIZE", Read.StackBytes, parseSize));
  FERRY_TRY(read("LIBOMPTARGET_HEAP_SIZE", Read.HeapBytes, parseSize));
  // libomp reads these two as well, but cuts them down to what the CPU can do.
  FERRY_TRY(read("OMP_NUM_TEAMS", Read.Teams, between(0, INT32_MAX)));
  FERRY_TRY(read("OMP_TEAMS_THREAD_LIMIT", Read.ThreadsPerTeam, between(0, INT32_MAX)));
  return Read;
}

} // namespace ferry
