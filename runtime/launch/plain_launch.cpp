#include "runtime/launch/plain_launch.h"

#include "runtime/launch/device.h"
#include "runtime/tooling/observer.h"
#include "support/errors.h"

namespace ferry {
namespace {

plugin::Grid announceGrid(Stream &On, const Kernel &Code, const LaunchRequest &Asked,
                          SourcePlace Place) {
  Device &Target = On.device();
  plugin::Grid Shape = chooseGrid(Code, Asked, Target.info(), Target.settings());
  if (Observers)
    Observers.tell(&Observer::onLaunch, EventSite{Target.number(), On.id(), Place}, Code.Name,
                   Shape);
  return Shape;
}

} // namespace

Error launchPlain(Stream &On, const Kernel &Code, const LaunchRequest &Asked,
                  std::span<void *const> Parameters, SourcePlace Place) {
  if (size_t Wanted = Code.Native->ParameterCount.value_or(Parameters.size());
      Wanted != Parameters.size())
    return failure("the call passes {} parameters, but the kernel takes {}", Parameters.size(),
                   Wanted);
  return On.native().launch(*Code.Native, announceGrid(On, Code, Asked, Place), Parameters);
}

Error launchPacked(Stream &On, const Kernel &Code, const LaunchRequest &Asked,
                   std::span<const std::byte> Parameters) {
  return On.native().launchPacked(*Code.Native, announceGrid(On, Code, Asked, {}), Parameters);
}

} // namespace ferry
