#include "runtime/launch/device_finder.h"

#include "plugins/plugins.h"
#include "runtime/image/images.h"
#include "runtime/image/portable_ir.h"
#include "runtime/launch/local_rank.h"
#include "support/errors.h"
#include "support/order.h"
#include "support/parse.h"

#include <algorithm>
#include <cstdlib>

namespace ferry {
namespace {

template <typename T> void moveAll(std::vector<T> &&From, std::vector<T> &To) {
  std::ranges::move(From, std::back_inserter(To));
}

bool hasImage(std::span<const plugin::Image> Images, plugin::Vendor For) {
  return std::ranges::find(Images, For, &plugin::Image::Target) != Images.end();
}

} // namespace

void loadDriversEarly(std::span<const plugin::Image> Images) {
  // libomp could say this too, but only by starting up before the program has set it up.
  const char *Policy = std::getenv("OMP_TARGET_OFFLOAD");
  if (Policy && lowercase(trim(Policy)) == "disabled")
    return;
  for (const std::unique_ptr<plugin::Plugin> &Kind : plugin::makeGpuPlugins())
    if (hasImage(Images, Kind->vendor()))
      Kind->loadEarly(Settings::startsEarly());
}

DeviceFinder::DeviceFinder(const Settings &Chosen) : Chosen(Chosen) {}

Plugins DeviceFinder::startDrivers(std::span<const plugin::Image> Images) const {
  const bool LooksForAnyGpu =
      !Chosen.HostDevices && std::ranges::any_of(Images, &plugin::Image::IsForWantOfGpu);
  Plugins Started;
  for (std::unique_ptr<plugin::Plugin> &Kind : plugin::makeGpuPlugins())
    if (!wasProbed(*Kind) && (LooksForAnyGpu || hasImage(Images, Kind->vendor())))
      Started.emplace_back(std::move(Kind))->start();
  return Started;
}

DeviceFinder::Devices DeviceFinder::probe(std::unique_ptr<plugin::Plugin> Kind, bool &Broken) {
  plugin::Plugin &Kept = *Probed.emplace_back(std::move(Kind));
  ProbedVendors |= 1U << int(Kept.vendor());
  Expected<Devices> Found = Kept.findDevices();
  if (Found)
    return std::move(*Found);
  Reasons += format("; {}: {}", Kept.name(), Found.error().message());
  Broken |= !Found.error().is(ErrorKind::Absent);
  return {};
}

bool DeviceFinder::fits(const plugin::Device &Gpu, std::span<const plugin::Image> Images) const {
  return !imagesFor(Gpu, Images).empty() || (Chosen.Jit.IsOn && !irFor(Gpu.info(), Images).empty());
}

void DeviceFinder::rotateByRank(std::span<const plugin::Image> Images) {
  // No rank is sent to a GPU that cannot run the program, or to a lesser kind than another rank's.
  auto Standing = [&](const auto &Gpu) { return std::pair(!fits(*Gpu, Images), Gpu->info().Use); };
  sortStably(SetAside, Standing);
  auto End = std::ranges::find_if(
      SetAside, [&](const auto &Gpu) { return Standing(Gpu) != Standing(SetAside.front()); });
  const ptrdiff_t Count = End - SetAside.begin();
  if (Count < 2)
    return;
  Expected<uint64_t> Rank = localRank();
  if (Rank)
    std::rotate(SetAside.begin(), SetAside.begin() + static_cast<ptrdiff_t>(*Rank) % Count, End);
  else if (Rank.error().is(ErrorKind::Absent))
    warn("ignoring FERRY_SPREAD_RANKS: " + Rank.error().message());
  else
    fatal(Rank.error());
}

void DeviceFinder::warnIfThereIsAGpu(Plugins &Started) {
  bool Broken = false;
  for (std::unique_ptr<plugin::Plugin> &Kind : Started)
    if (Kind && !wasProbed(*Kind))
      moveAll(probe(std::move(Kind), Broken), Unused);
  if (Unused.empty())
    return;
  sortStably(Unused, [](const auto &Gpu) { return Gpu->info().Use; });
  const plugin::DeviceInfo &Best = Unused.front()->info();
  warn(format("using the host device instead of the {}: the program was built on a machine without "
              "a GPU; rebuild it with --offload-arch={} or --jit, or set FERRY_HOST_DEVICES=1 to "
              "stay on the host",
              Best.Name, Best.Arch));
}

DeviceFinder::Devices DeviceFinder::findNew(std::span<const plugin::Image> Images,
                                            Plugins &Started) {
  bool Broken = false;
  for (std::unique_ptr<plugin::Device> &Gpu : Unused)
    if (hasImage(Images, Gpu->info().Maker))
      SetAside.push_back(std::move(Gpu));
  std::erase(Unused, nullptr);
  for (std::unique_ptr<plugin::Plugin> &Kind : Started)
    if (!wasProbed(*Kind) && hasImage(Images, Kind->vendor()))
      moveAll(probe(std::move(Kind), Broken), SetAside);

  sortStably(SetAside, [](const auto &Gpu) { return Gpu->info().Use; });

  bool SomeGpuFits =
      std::ranges::any_of(SetAside, [&](const auto &Gpu) { return fits(*Gpu, Images); });
  unsigned HostDevices = Chosen.HostDevices.value_or(SomeGpuFits || GaveGpus ? 0 : 1);
  bool HostStandsBy = HostDevices && hasImage(Images, plugin::Vendor::Host);

  Devices New;
  // With no host device to turn to, even a GPU that fits no image gets a number: its first region
  // then ends the program with the remedy.
  if (SomeGpuFits || !HostStandsBy) {
    if (Broken && SomeGpuFits)
      warn(format("going on without some GPUs, so the others may have new numbers{}", Reasons));
    if (Chosen.SpreadsRanks && !GaveGpus)
      rotateByRank(Images);
    GaveGpus |= !SetAside.empty();
    New.swap(SetAside);
  }
  if (!HostStandsBy || GaveHost)
    return New;

  if (!SetAside.empty())
    warn(format("using the host device instead of the GPU: {}",
                explainMismatch(SetAside.front()->info(), Images, Chosen.Jit.IsOn)));
  else if (Broken)
    warn(format("using the host device, since no GPU can be used{}", Reasons));
  else if (!Chosen.HostDevices && std::ranges::any_of(Images, &plugin::Image::IsForWantOfGpu))
    warnIfThereIsAGpu(Started);
  GaveHost = true;
  moveAll(probe(plugin::makeHostPlugin(HostDevices), Broken), New);
  return New;
}

std::string DeviceFinder::explainAbsence(std::span<const plugin::Image> Images) const {
  if (Images.empty())
    return "the program has no device code; build it with --offload-arch";
  return format("the program has code for {}{}; {}", listArchitectures(Images), Reasons,
                hasImage(Images, plugin::Vendor::Host)
                    ? "FERRY_HOST_DEVICES=0 turns the host device off"
                    : "add --offload-arch=host to run it without a GPU");
}

} // namespace ferry
