#include "plugins/gpu_role.h"

#include "support/files.h"
#include "support/format.h"
#include "support/parse.h"

#include <algorithm>
#include <cstdlib>

namespace ferry::plugin {
namespace {

/// The graphics of desktop and laptop processors. An MI300A shares a package with its CPU too, but
/// is what the machine computes on.
constexpr std::string_view IntegratedProcessors[] = {"gfx902",  "gfx909",  "gfx90c",  "gfx1033",
                                                     "gfx1035", "gfx1036", "gfx1103", "gfx1150",
                                                     "gfx1151", "gfx1152", "gfx1153"};

} // namespace

std::string systemPath(std::string_view Path) {
  const char *Root = std::getenv("FERRY_SYSTEM_ROOT");
  return format("{}{}", Root ? Root : "", Path);
}

std::string pciAddress(uint32_t Domain, uint32_t Function) {
  return format("{:04x}:{:02x}:{:02x}.{}", Domain, Function >> 8 & 0xff, Function >> 3 & 0x1f,
                Function & 7);
}

bool drivesDisplay(std::string_view Address) {
  const std::string Cards = systemPath(format("/sys/bus/pci/devices/{}/drm", Address));
  for (const std::string &Card : namesIn(Cards))
    for (const std::string &Connector : namesIn(format("{}/{}", Cards, Card)))
      if (Connector.starts_with(Card + "-") &&
          trim(readText(format("{}/{}/{}/enabled", Cards, Card, Connector))) == "enabled")
        return true;
  return false;
}

Role roleOfAmdGpu(std::string_view Processor, std::string_view Address) {
  if (std::ranges::count(IntegratedProcessors, Processor))
    return Role::Integrated;
  return drivesDisplay(Address) ? Role::Display : Role::Compute;
}

} // namespace ferry::plugin
