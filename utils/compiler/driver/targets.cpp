#include "utils/compiler/driver/targets.h"

#include "support/amd_processors.h"
#include "support/parse.h"

#include <algorithm>
#include <fmt/format.h>

namespace ferry::wrapper {
namespace {

constexpr std::string_view NvidiaArchitectures[] = {
    "sm_70",  "sm_72",   "sm_75",  "sm_80",   "sm_86",  "sm_87",   "sm_88",  "sm_89",
    "sm_90",  "sm_90a",  "sm_100", "sm_100a", "sm_101", "sm_101a", "sm_103", "sm_103a",
    "sm_110", "sm_110a", "sm_120", "sm_120a", "sm_121", "sm_121a"};

/// Every target id of \p Processor as clang spells it, which is with sramecc before xnack.
std::vector<std::string> targetIds(const amd::Processor &Processor) {
  std::vector<std::string> Ids;
  for (const std::string_view Sramecc : {"", ":sramecc+", ":sramecc-"})
    for (const std::string_view Xnack : {"", ":xnack+", ":xnack-"})
      if ((Processor.has(amd::Sramecc) || Sramecc.empty()) &&
          (Processor.has(amd::Xnack) || Xnack.empty()))
        Ids.push_back(fmt::format("{}{}{}", Processor.Name, Sramecc, Xnack));
  return Ids;
}

const amd::Processor &amdProcessor(std::string_view Name) {
  std::vector<std::string_view> Known;
  for (const amd::Processor &Processor : amd::Processors) {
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

void Targets::remove(const std::string &Name) {
  Targets Named;
  Named.add(Name);
  Host &= !Named.Host;
  std::erase(Nvidia, Name);
  for (const std::string &Id : Named.Amd)
    std::erase(Amd, Id);
}

} // namespace ferry::wrapper
