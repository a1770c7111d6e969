#include "utils/simulator/engine/vendor_settings.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace ferry::sim {
namespace {

constexpr std::string_view Profiles[] = {
    // Both drivers have these,
    "no-device", "old-driver", "serial", "no-peers",
    // CUDA these,
    "stub", "mismatch", "no-pools", "pageable", "host-alias", "exclusive-managed", "early-shutdown",
    "few-threads", "no-jit", "jit-disabled", "display", "ats", "integrated",
    // and HSA these.
    "small-ring", "few-queues", "no-event-handler", "svm-locks", "apu"};

bool isRule(std::string_view Rule) {
  uint64_t Last = Rule.starts_with('C') ? 52 : Rule.starts_with('H') ? 46 : 0;
  return parseNumber(Rule.substr(1)).value_or(0) - 1 < Last;
}

const Settings &checkedSettings() {
  const Settings &All = settings();
  for (const std::string &Name : All.Architectures)
    if (!Name.starts_with("sm_") && !Name.starts_with("gfx"))
      rejectSetting("FERRY_SIMULATE", Name,
                    "list NVIDIA and AMD architectures, such as sm_80,sm_90,gfx90a");
  for (const std::string &Name : All.Profiles)
    if (!std::ranges::count(Profiles, Name))
      rejectSetting("FERRY_SIM_PROFILE", Name,
                    fmt::format("choose from {}", fmt::join(Profiles, " ")));
  for (const std::string &Rule : All.WaivedRules)
    if (!isRule(Rule))
      rejectSetting("FERRY_SIM_WAIVE", Rule,
                    "list rules from C1 to C52 and H1 to H46, such as C3,H39");
  for (const InjectedFailure &F : All.Failures)
    if (!F.Function.starts_with("cu") && !F.Function.starts_with("hsa_"))
      rejectSetting("FERRY_SIM_FAIL", F.Function,
                    "name a driver function, such as cuLaunchKernel or hsa_queue_create");
  return All;
}

} // namespace

std::vector<std::string> architecturesOf(Vendor Which) {
  std::vector<std::string> Names = checkedSettings().Architectures;
  if (Names.empty())
    Names = {"sm_90", "sm_90", "gfx90a", "gfx1100"};
  std::erase_if(Names, [&](const std::string &Name) {
    return Name.starts_with("gfx") != (Which == Vendor::Amd);
  });
  return Names;
}

std::vector<InjectedFailure> failuresOf(Vendor Which) {
  std::vector<InjectedFailure> Failures = checkedSettings().Failures;
  std::erase_if(Failures, [&](const InjectedFailure &F) {
    return F.Function.starts_with("hsa_") != (Which == Vendor::Amd);
  });
  return Failures;
}

bool hasProfile(std::string_view Name) {
  return std::ranges::count(checkedSettings().Profiles, Name);
}

} // namespace ferry::sim
