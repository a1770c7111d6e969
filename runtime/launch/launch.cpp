#include "runtime/launch/launch.h"

#include "runtime/launch/device.h"
#include "support/errors.h"

namespace ferry {
namespace {

size_t reductionBytes(const Kernel &Code, size_t Teams) {
  size_t Record = std::max(Code.Environment.ReductionRecordBytes, 0);
  size_t Promised = std::max(Code.Environment.ReductionRecords, 0);
  if (!Code.KnowsLaunchState)
    return Record * (Promised ? Promised : Teams);
  return std::max(Record * std::min(Teams, Promised),
                  std::min<size_t>(Record * Teams, abi::MostReductionBytes));
}

/// The address of the state also carries the word on fast atomics.
bool takesState(const Kernel &Code, KernelConvention Convention, const plugin::Grid &Shape) {
  if (Convention == KernelConvention::EnvironmentLast)
    return Shape.DynamicSharedBytes;
  const bool IsLowered = Code.Lowered.Shape != abi::KernelShape::General;
  return Code.KnowsLaunchState &&
         (!IsLowered || Code.Lowered.UsesLaunchState || Code.AtomicParameters);
}

} // namespace

Error reserveLaunchState(Stream &On, const Kernel &Code, const LaunchRequest &Asked) {
  const Device &Target = On.device();
  const plugin::Grid Shape = chooseGrid(Code, Asked, Target.info(), Target.settings());
  const size_t ForReduction = reductionBytes(Code, Shape.Blocks[0]);
  return takesState(Code, Asked.Convention, Shape) || ForReduction
             ? On.States.reserve(On, ForReduction)
             : Error();
}

Error launchKernel(Stream &On, const Kernel &Code, const LaunchRequest &Asked,
                   KernelParameters &Parameters) {
  const size_t Passed = Parameters.variables();
  // The driver accepts too few, and the kernel then follows garbage.
  if (size_t Wanted = Code.Native->ParameterCount.value_or(Passed + 1) - 1; Wanted != Passed)
      [[unlikely]]
    return failure("the host passes {} variables, but the kernel takes {}; the region must use the "
                   "same ones on both sides, so move any #if on the target into a function",
                   Passed, Wanted);

  Device &Target = On.device();
  plugin::Grid Shape = chooseGrid(Code, Asked, Target.info(), Target.settings());
  const auto Launch = [&](void *Environment) {
    const std::span<void *const> All = Parameters.finish(
        Environment, Asked.Convention, Target.info().Maker == plugin::Vendor::Host);
    const Stream::Announcement Told = On.announce(Code.Name, Shape, Asked.Teams[0]);
    return On.reclaiming([&] { return On.native().launch(*Code.Native, Shape, All); });
  };

  size_t ForReduction = reductionBytes(Code, Shape.Blocks[0]);
  if (!takesState(Code, Asked.Convention, Shape) && !ForReduction)
    return Launch(noEnvironment(Asked.Convention));

  Expected<LaunchStates::Buffer *> Taken = On.States.take(On, ForReduction);
  if (!Taken)
    return Taken.takeError();
  LaunchStates::Buffer &State = **Taken;
  Error Result;
  if (Asked.Convention == KernelConvention::EnvironmentLast) [[unlikely]] {
    const TrailingEnvironment Own{.ReductionBuffer = State.reductions(),
                                  .DynamicSharedBytes = Shape.DynamicSharedBytes};
    Result = On.upload(State.Memory.Address, &Own, sizeof Own);
  }
  if (!Result)
    Result =
        Launch(State.Memory.Address +
               (Code.AtomicParameters && Parameters.AllowsFastAtomics ? abi::FastAtomicsTag : 0));
  On.States.giveBack(On, State, Code.KnowsLaunchState && !Result);
  return Result;
}

} // namespace ferry
