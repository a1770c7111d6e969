#include "support/errors.h"
#include "utils/cli/commands.h"
#include "utils/cli/gpu_survey.h"
#include "utils/cli/json.h"

#include <cstdio>

namespace ferry::cli {
namespace {

Json asJson(const Survey &Found) {
  constexpr std::array Roles{"compute", "display", "integrated"};
  Json Gpus = Json::array();
  for (const Gpu &Each : Found.Gpus)
    Gpus.push_back({{"arch", Each.Arch},
                    {"name", Each.Name},
                    {"role", Roles.at(static_cast<size_t>(Each.Use))},
                    {"source", Each.Source}});
  return {{"gpus", Gpus}, {"reasons", Found.Reasons}};
}

} // namespace

Error arch(bool All, bool AsJson) {
  Expected<CacheSettings> Memory = CacheSettings::fromEnvironment();
  if (!Memory)
    return Memory.takeError();
  const Survey Found = surveyGpus(*Memory);
  if (AsJson) {
    std::fputs(print(asJson(Found)).c_str(), stdout);
    return {};
  }
  if (Found.Gpus.empty()) {
    std::string Why;
    for (const std::string &Reason : Found.Reasons)
      Why += (Why.empty() ? "" : "; ") + Reason;
    return failure("found no GPU ({}); run this on a node that has one", Why);
  }
  for (const Gpu &Each : std::span(Found.Gpus).first(All ? Found.Gpus.size() : 1))
    std::puts(Each.Arch.c_str());
  return {};
}

} // namespace ferry::cli
