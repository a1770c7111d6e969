#include "runtime/launch/launch.h"

#include "runtime/launch/device.h"
#include "support/errors.h"

namespace ferry {
namespace {

size_t reductionBytes(const Kernel &Code, size_t Teams) {
  size_t Record = std::max(Code.Environment.ReductionRecordBytes, 0);
  size_t Promised = std::max(Code.Environment.ReductionRecords, 0);
  if (!Code.KnowsLaunchState)
    return Record * Promised;
  return std::max(Record * std::min(Teams, Promised),
                  std::min<size_t>(Record * Teams, abi::MostReductionBytes));
}

/// The address of the state also carries the word on fast atomics.
bool takesState(const Kernel &Code) {
  const bool IsLowered = Code.Lowered.Shape != abi::KernelShape::General;
  return Code.KnowsLaunchState &&
         (!IsLowered || Code.Lowered.UsesLaunchState || Code.AtomicParameters);
}

} // namespace

Error reserveLaunchState(Stream &On, const Kernel &Code, const LaunchRequest &Asked) {
  const Device &Target = On.device();
  const size_t ForReduction =
      reductionBytes(Code, chooseGrid(Code, Asked, Target.info(), Target.settings()).Blocks[0]);
  return takesState(Code) || ForReduction ? On.States.reserve(On, ForReduction) : Error();
}

Error launchKernel(Stream &On, const Kernel &Code, const LaunchRequest &Asked,
                   KernelParameters &Parameters) {
  const size_t Passed = Parameters.all().size();
  // The driver accepts too few, and the kernel then follows garbage.
  if (size_t Wanted = Code.Native->ParameterCount.value_or(Passed); Wanted != Passed) [[unlikely]]
    return failure("the host passes {} variables, but the kernel takes {}; the region must use the "
                   "same ones on both sides, so move any #if on the target into a function",
                   Passed - 1, Wanted - 1);

  Device &Target = On.device();
  plugin::Grid Shape = chooseGrid(Code, Asked, Target.info(), Target.settings());
  const auto Launch = [&] {
    const Stream::Announcement Told = On.announce(Code.Name, Shape, Asked.Teams[0]);
    return On.reclaiming([&] { return On.native().launch(*Code.Native, Shape, Parameters.all()); });
  };

  size_t ForReduction = reductionBytes(Code, Shape.Blocks[0]);
  if (!takesState(Code) && !ForReduction) {
    Parameters.setLaunchEnvironment(reinterpret_cast<void *>(UINTPTR_MAX)); // LLVM's "none".
    return Launch();
  }

  Expected<LaunchStates::Buffer *> Taken = On.States.take(On, ForReduction);
  if (!Taken)
    return Taken.takeError();
  LaunchStates::Buffer &State = **Taken;
  Parameters.setLaunchEnvironment(
      State.Memory.Address +
      (Code.AtomicParameters && Parameters.AllowsFastAtomics ? abi::FastAtomicsTag : 0));
  Error Result = Launch();
  On.States.giveBack(On, State, Code.KnowsLaunchState && !Result);
  return Result;
}

} // namespace ferry
