#include "plugins/gpu_role.h"

#include "support/amd_processors.h"
#include "support/files.h"
#include "support/format.h"
#include "support/parse.h"

#include <cstdlib>

namespace ferry::plugin {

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
  if (const amd::Processor *Known = amd::findProcessor(Processor);
      Known && Known->has(amd::Integrated))
    return Role::Integrated;
  return drivesDisplay(Address) ? Role::Display : Role::Compute;
}

} // namespace ferry::plugin
