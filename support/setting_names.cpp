#include "support/setting_names.h"

#include "support/format.h"
#include "support/parse.h"

#include <algorithm>
#include <numeric>

namespace ferry {
namespace {

constexpr std::string_view Names[] = {"FERRY_CACHE_DIR",     "FERRY_CACHE_SIZE",
                                      "FERRY_CHECK",         "FERRY_CHECK_HALT",
                                      "FERRY_CHECK_KERNELS", "FERRY_CHECK_ONLY",
                                      "FERRY_CHECK_SARIF",   "FERRY_CHECK_SUPPRESSIONS",
                                      "FERRY_CUDA_ROOT",     "FERRY_DEFERRED_STREAMS",
                                      "FERRY_EARLY_START",   "FERRY_FLANG",
                                      "FERRY_HOST_DEVICES",  "FERRY_HSA_QUEUES",
                                      "FERRY_JIT",           "FERRY_JIT_EMBED_IR",
                                      "FERRY_LLD",           "FERRY_LOG",
                                      "FERRY_OVERFLOW_SIZE", "FERRY_POOL_SIZE",
                                      "FERRY_PROFILE",       "FERRY_RECORD",
                                      "FERRY_RECORD_KERNEL", "FERRY_RECORD_LAUNCH",
                                      "FERRY_REUSE_MEMORY",  "FERRY_ROCM_ROOT",
                                      "FERRY_SEED",          "FERRY_SIMULATE",
                                      "FERRY_SIM_COUNT",     "FERRY_SIM_DEBUG",
                                      "FERRY_SIM_FAIL",      "FERRY_SIM_MEMORY",
                                      "FERRY_SIM_MODE",      "FERRY_SIM_PROFILE",
                                      "FERRY_SIM_RECORD",    "FERRY_SIM_WAIVE",
                                      "FERRY_SIM_WATCHDOG",  "FERRY_SPREAD_RANKS",
                                      "FERRY_SYSTEM_ROOT",   "FERRY_TOOLS",
                                      "FERRY_TRACE"};
/// Module systems and CMake set these to say where a package is.
constexpr std::string_view Locations[] = {"FERRY_DIR", "FERRY_HOME", "FERRY_ROOT", "FERRY_VERSION"};
constexpr size_t LongestName = 64;

size_t editDistance(const std::string &A, const std::string &B) {
  std::vector<size_t> Row(B.size() + 1);
  std::iota(Row.begin(), Row.end(), 0);
  for (const char Letter : A) {
    size_t Diagonal = Row[0]++;
    for (size_t Column = 1; Column < Row.size(); ++Column)
      Diagonal = std::exchange(Row[Column], std::min({Row[Column] + 1, Row[Column - 1] + 1,
                                                      Diagonal + (Letter != B[Column - 1])}));
  }
  return Row.back();
}

std::string remedyFor(std::string_view Name) {
  const auto Distance = [&](std::string_view Known) {
    return editDistance(lowercase(Name), lowercase(Known));
  };
  if (const std::string_view Nearest = std::ranges::min(Names, {}, Distance);
      Distance(Nearest) <= Nearest.size() / 4)
    return format("did you mean {}?", Nearest);
  std::string All = "its settings are";
  for (const std::string_view Known : Names)
    All += format(" {}", Known);
  return All;
}

} // namespace

std::vector<std::string> findUnknownSettings(const char *const *Environment) {
  std::vector<std::string> Complaints;
  for (; Environment && *Environment; ++Environment) {
    const std::string_view Entry = *Environment, Whole = Entry.substr(0, Entry.find('=')),
                           Name = Whole.substr(0, LongestName);
    if (lowercase(Name.substr(0, 6)) == "ferry_" &&
        !trim(Entry.substr(std::min(Whole.size() + 1, Entry.size()))).empty() &&
        !std::ranges::count(Names, Name) && !std::ranges::count(Locations, Name))
      Complaints.push_back(format("ignoring {}, which Ferry does not know; {}",
                                  printable(std::string(Name)), remedyFor(Name)));
  }
  return Complaints;
}

} // namespace ferry
