#include "plugins/amdgpu/target_id.h"

#include <algorithm>

namespace ferry::plugin::amdgpu {
namespace {

/// '+', '-', or 0 where the id leaves the feature open.
char settingOf(std::string_view TargetId, std::string_view Feature) {
  size_t At = TargetId.find(Feature);
  return At == std::string_view::npos || At + Feature.size() == TargetId.size()
             ? '\0'
             : TargetId[At + Feature.size()];
}

unsigned rankOne(std::string_view Wanted, std::string_view Offered) {
  if (processorOf(Wanted) != processorOf(Offered))
    return 0;
  unsigned Rank = processorOf(Wanted).ends_with("generic") ? 1 : 4;
  for (std::string_view Feature : {":xnack", ":sramecc"})
    if (char Setting = settingOf(Wanted, Feature)) {
      if (Setting != settingOf(Offered, Feature))
        return 0;
      ++Rank;
    }
  return Rank;
}

} // namespace

unsigned rankTarget(std::string_view Wanted, std::span<const std::string> Offered) {
  unsigned Best = 0;
  for (const std::string &Each : Offered)
    Best = std::max(Best, rankOne(Wanted, Each));
  return Best;
}

} // namespace ferry::plugin::amdgpu
