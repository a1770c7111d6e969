#include "runtime/launch/packed_launch.h"

#include "runtime/launch/device.h"

namespace ferry {

Error launchPacked(Stream &On, const Kernel &Code, const LaunchRequest &Asked,
                   std::span<const std::byte> Parameters) {
  const plugin::Grid Shape = chooseGrid(Code, Asked, On.device().info(), On.device().settings());
  const Stream::Announcement Told = On.announce(Code.Name, Shape, Asked.Teams[0]);
  return On.native().launchPacked(*Code.Native, Shape, Parameters);
}

} // namespace ferry
