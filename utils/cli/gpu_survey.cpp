#include "utils/cli/gpu_survey.h"

#include "plugins/plugins.h"
#include "runtime/cache/cache.h"
#include "runtime/cache/entry.h"
#include "support/errors.h"
#include "support/order.h"
#include "utils/cli/json.h"
#include "utils/cli/kernel_files.h"

#include <algorithm>
#include <cstdlib>

namespace ferry::cli {
namespace {

/// A fault may pass, so it is a failure, which nothing remembers.
Expected<Blob> askDriver(plugin::Plugin &Kind) {
  Expected<std::vector<std::unique_ptr<plugin::Device>>> Found = Kind.findDevices();
  if (!Found && !Found.error().is(ErrorKind::Absent))
    return Found.takeError();
  Json Answer{{"gpus", Json::array()}, {"reason", Found ? "" : Found.error().message()}};
  if (Found)
    for (const std::unique_ptr<plugin::Device> &Each : *Found)
      Answer["gpus"].push_back(
          Json::array({Each->info().Arch, Each->info().Name, Each->info().Use}));
  const std::string Text = print(Answer);
  return Blob(bytesOf(Text).begin(), bytesOf(Text).end());
}

Survey askDriverOnce(plugin::Plugin &Kind, const CacheSettings &Memory) {
  const std::string Key =
      format("detection of={} machine={} ferry={}", Kind.name(),
             cache::digestOf(bytesOf(fingerprintOf(Kind.vendor()))), buildIdOf("/proc/self/exe"));
  Expected<cache::Product> Known = cache::findOrMake(Memory, Key, [&] { return askDriver(Kind); });
  if (!Known)
    return {{}, {format("{}: {}", Kind.name(), Known.error().message())}};
  const Json Answer = Json::parse(textOf(*Known->Bytes));
  Survey Found;
  for (const Json &Each : Answer["gpus"])
    Found.Gpus.push_back({Each[0], Each[1], Each[2],
                          Known->From == cache::Origin::Made ? "the driver" : "the cache"});
  if (Found.Gpus.empty())
    Found.Reasons.push_back(format("{}: {}", Kind.name(), Answer["reason"].get<std::string>()));
  return Found;
}

Survey surveyVendor(plugin::Plugin &Kind, const CacheSettings &Memory) {
  // The kernel knows nothing of simulated GPUs.
  if (const char *Simulated = std::getenv("FERRY_SIMULATE"); Simulated && *Simulated)
    return askDriverOnce(Kind, Memory);
  if (Kind.vendor() == plugin::Vendor::Amd) {
    if (std::optional<Survey> Listed = amdGpusFromFiles())
      return std::move(*Listed);
  } else if (!mayHaveNvidiaGpu()) {
    return {{}, {"cuda: the kernel lists no NVIDIA GPU"}};
  }
  return askDriverOnce(Kind, Memory);
}

} // namespace

Survey surveyGpus(const CacheSettings &Memory) {
  Survey All;
  for (const std::unique_ptr<plugin::Plugin> &Kind : plugin::makeGpuPlugins()) {
    Survey Found = surveyVendor(*Kind, Memory);
    std::ranges::move(Found.Gpus, std::back_inserter(All.Gpus));
    std::ranges::move(Found.Reasons, std::back_inserter(All.Reasons));
  }
  sortStably(All.Gpus, [](const Gpu &Each) { return Each.Use; });
  return All;
}

} // namespace ferry::cli
