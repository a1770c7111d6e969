#include "utils/compiler/driver/targets.h"

#include "support/parse.h"
#include <algorithm>
#include <fmt/format.h>

namespace ferry::wrapper {
namespace {

constexpr std::string_view NvidiaArchitectures[] = {
    "sm_70",  "sm_72",   "sm_75",  "sm_80",   "sm_86",  "sm_87",   "sm_88",  "sm_89",
    "sm_90",  "sm_90a",  "sm_100", "sm_100a", "sm_101", "sm_101a", "sm_103", "sm_103a",
    "sm_110", "sm_110a", "sm_120", "sm_120a", "sm_121", "sm_121a"};

struct AmdProcessor {
  std::string_view Name;
  /// The features that a target id may turn on or off.
  bool Xnack = false, Sramecc = false;
};

constexpr AmdProcessor AmdProcessors[] = {{"gfx900", true},
                                          {"gfx902", true},
                                          {"gfx904", true},
                                          {"gfx906", true, true},
                                          {"gfx908", true, true},
                                          {"gfx909", true},
                                          {"gfx90a", true, true},
                                          {"gfx90c", true},
                                          {"gfx942", true, true},
                                          {"gfx950", true, true},
                                          {"gfx1010", true},
                                          {"gfx1011", true},
                                          {"gfx1012", true},
                                          {"gfx1013", true},
                                          {"gfx1030"},
                                          {"gfx1031"},
                                          {"gfx1032"},
                                          {"gfx1033"},
                                          {"gfx1034"},
                                          {"gfx1035"},
                                          {"gfx1036"},
                                          {"gfx1100"},
                                          {"gfx1101"},
                                          {"gfx1102"},
                                          {"gfx1103"},
                                          {"gfx1150"},
                                          {"gfx1151"},
                                          {"gfx1152"},
                                          {"gfx1153"},
                                          {"gfx1200"},
                                          {"gfx1201"},
                                          {"gfx9-generic", true},
                                          {"gfx9-4-generic", true, true},
                                          {"gfx10-1-generic", true},
                                          {"gfx10-3-generic"},
                                          {"gfx11-generic"},
                                          {"gfx12-generic"}};

/// Every target id of \p Processor as clang spells it, which is with sramecc before xnack.
std::vector<std::string> targetIds(const AmdProcessor &Processor) {
  std::vector<std::string> Ids;
  for (const std::string_view Sramecc : {"", ":sramecc+", ":sramecc-"})
    for (const std::string_view Xnack : {"", ":xnack+", ":xnack-"})
      if ((Processor.Sramecc || Sramecc.empty()) && (Processor.Xnack || Xnack.empty()))
        Ids.push_back(fmt::format("{}{}{}", Processor.Name, Sramecc, Xnack));
  return Ids;
}

const AmdProcessor &amdProcessor(std::string_view Name) {
  std::vector<std::string_view> Known;
  for (const AmdProcessor &Processor : AmdProcessors) {
    if (Processor.Name == Name)
      return Processor;
    Known.push_back(Processor.Name);
  }
  throw UsageError(fmt::format("unknown AMD architecture '{}' in --offload-arch; choose from {}",
                               Name, fmt::join(Known, ", ")));
}

std::string amdTargetId(const std::string &Name) {
  const std::vector<std::string_view> Views = split(Name, ':');
  std::vector<std::string> Parts(Views.begin(), Views.end());
  std::sort(Parts.begin() + 1, Parts.end());
  std::string Id = fmt::format("{}", fmt::join(Parts, ":"));
  const std::vector<std::string> Valid = targetIds(amdProcessor(Parts.front()));
  if (std::ranges::find(Valid, Id) == Valid.end())
    throw UsageError(fmt::format("'{}' in --offload-arch is not a target id of {}; choose from {}",
                                 Name, Parts.front(), fmt::join(Valid, ", ")));
  return Id;
}

void addOnce(std::vector<std::string> &Names, const std::string &Name) {
  if (std::ranges::find(Names, Name) == Names.end())
    Names.push_back(Name);
}

} // namespace

void Targets::add(const std::string &Name) {
  if (Name == "host")
    Host = true;
  else if (std::ranges::find(NvidiaArchitectures, Name) != std::end(NvidiaArchitectures))
    addOnce(Nvidia, Name);
  else if (Name.starts_with("gfx"))
    addOnce(Amd, amdTargetId(Name));
  else
    throw UsageError(fmt::format("unknown architecture '{}' in --offload-arch; choose from host, "
                                 "native, {}, or an AMD GPU such as gfx90a",
                                 Name, fmt::join(NvidiaArchitectures, ", ")));
}

} // namespace ferry::wrapper
