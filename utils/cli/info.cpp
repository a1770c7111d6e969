#include "plugins/plugins.h"
#include "support/errors.h"
#include "support/parse.h"
#include "support/settings.h"
#include "utils/cli/commands.h"
#include "utils/cli/json.h"
#include "utils/cli/trouble.h"

#include <cstdio>

namespace ferry::cli {
namespace {

struct PluginReport {
  std::string Name, Driver, File;
  /// Why there is no device.
  std::string Reason;
  std::vector<plugin::DeviceInfo> Devices;
};

PluginReport examine(plugin::Plugin &Kind) {
  auto Found = Kind.findDevices();
  PluginReport Report{Kind.name(),
                      Kind.driverVersion(),
                      Kind.driverFile(),
                      Found ? "" : Found.error().message(),
                      {}};
  if (Found)
    for (const std::unique_ptr<plugin::Device> &Each : *Found)
      Report.Devices.push_back(Each->info());
  return Report;
}

std::string asJson(const std::vector<PluginReport> &Reports,
                   const std::vector<std::string> &Trouble) {
  Json Plugins = Json::array();
  for (const PluginReport &Report : Reports) {
    Json Devices = Json::array();
    for (const plugin::DeviceInfo &Info : Report.Devices)
      Devices.push_back({{"name", Info.Name},
                         {"arch", Info.Arch},
                         {"uid", Info.Uid},
                         {"memory", Info.MemoryBytes},
                         {"compute_units", Info.ComputeUnits}});
    Plugins.push_back({{"name", Report.Name},
                       {"available", !Report.Devices.empty()},
                       {"reason", Report.Reason},
                       {"driver", Report.Driver},
                       {"library", Report.File},
                       {"devices", Devices}});
  }
  return print({{"version", FERRY_VERSION}, {"plugins", Plugins}, {"trouble", Trouble}});
}

std::string asText(const std::vector<PluginReport> &Reports,
                   const std::vector<std::string> &Trouble) {
  std::string Text = "Ferry " FERRY_VERSION "\n";
  for (const PluginReport &Report : Reports) {
    Text += format("\n{}{}\n", Report.Name,
                   Report.Driver.empty() ? "" : format(" (driver {})", Report.Driver));
    if (Report.Devices.empty())
      Text += format("  no device: {}\n", Report.Reason);
    for (size_t Index = 0; const plugin::DeviceInfo &Info : Report.Devices)
      Text += format("  {}: {}, --offload-arch={}, {:.1f} GiB, {} compute units\n", Index++,
                     Info.Name, Info.Arch, Info.MemoryBytes / double(1 << 30), Info.ComputeUnits);
    if (!Report.File.empty())
      Text += format("  library: {}\n", printable(Report.File));
  }
  for (const std::string &Each : Trouble)
    Text += format("\ntrouble: {}\n", printable(Each));
  return Text;
}

} // namespace

Error info(bool AsJson) {
  Expected<Settings> Chosen = Settings::fromEnvironment();
  if (!Chosen)
    return Chosen.takeError();
  std::vector<std::unique_ptr<plugin::Plugin>> Plugins = plugin::makeGpuPlugins();
  Plugins.push_back(plugin::makeHostPlugin(Chosen->HostDevices.value_or(1)));
  std::vector<PluginReport> Reports;
  Reports.reserve(Plugins.size());
  for (const std::unique_ptr<plugin::Plugin> &Kind : Plugins)
    Reports.push_back(examine(*Kind));
  uint32_t CudaDriver = 0;
  for (const PluginReport &Report : Reports)
    for (const plugin::DeviceInfo &Gpu : Report.Devices)
      if (Gpu.Maker == plugin::Vendor::Nvidia)
        CudaDriver = Gpu.DriverVersion;
  const std::vector<std::string> Trouble = findTrouble(CudaDriver);
  std::fputs((AsJson ? asJson(Reports, Trouble) : asText(Reports, Trouble)).c_str(), stdout);
  return {};
}

} // namespace ferry::cli
