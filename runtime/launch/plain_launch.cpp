#include "runtime/launch/plain_launch.h"

#include "runtime/launch/device.h"
#include "support/errors.h"

namespace ferry {

Error launchPlain(Stream &On, const Kernel &Code, const LaunchRequest &Asked,
                  std::span<void *const> Parameters) {
  if (size_t Wanted = Code.Native->ParameterCount.value_or(Parameters.size());
      Wanted != Parameters.size())
    return failure("the call passes {} parameters, but the kernel takes {}", Parameters.size(),
                   Wanted);
  const plugin::Grid Shape = chooseGrid(Code, Asked, On.device().info(), On.device().settings());
  const Stream::Timing Timed = On.announce(Code.Name, Shape, Asked.Teams[0]);
  return On.native().launch(*Code.Native, Shape, Parameters);
}

Error launchPacked(Stream &On, const Kernel &Code, const LaunchRequest &Asked,
                   std::span<const std::byte> Parameters) {
  const plugin::Grid Shape = chooseGrid(Code, Asked, On.device().info(), On.device().settings());
  const Stream::Timing Timed = On.announce(Code.Name, Shape, Asked.Teams[0]);
  return On.native().launchPacked(*Code.Native, Shape, Parameters);
}

} // namespace ferry
