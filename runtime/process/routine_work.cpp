#include "runtime/process/routine_work.h"

#include "runtime/mapping/shared_memory.h"
#include "runtime/process/runtime.h"
#include "runtime/process/stray_pointers.h"
#include "runtime/tooling/caller.h"
#include "support/errors.h"

namespace ferry {

Expected<Location> locate(const void *Address, size_t Offset, int Number) {
  Expected<DataEnvironment *> Target = Runtime::get().deviceForRoutine(Number);
  if (!Target)
    return Target.takeError();
  if (!Address)
    return failure("a pointer is null");
  Device *Owner = *Target ? &(*Target)->Hardware : nullptr;
  if (const std::string Why = explainForeign(Address, Number); !Why.empty())
    return failure("{}: {} is given for {}, but {}; name that device",
                   describeCall(programsCaller()), Address,
                   Owner ? format("device {}", Number) : "the host", Why);
  // Where memory is shared, a host address is also the device's, but not to the driver's copies.
  if (Owner && sharesHostMemory(*Owner)) {
    FERRY_TRY(Owner->threadStream().takeError());
    if (!Owner->native().isDriverMemory(Address))
      Owner = nullptr;
  }
  return Location{Owner, static_cast<std::byte *>(const_cast<void *>(Address)) + Offset};
}

Expected<RoutineWork> copyWork(Expected<Location> To, Expected<Location> From, size_t Bytes) {
  if (!Bytes)
    return [] { return Error(); };
  FERRY_TRY(To.takeError());
  FERRY_TRY(From.takeError());
  return [To = *To, From = *From, Bytes] { return copyBytes(To, From, Bytes); };
}

Expected<RoutineWork> fillWork(Expected<Location> To, int Value, size_t Bytes) {
  if (!Bytes)
    return [] { return Error(); };
  FERRY_TRY(To.takeError());
  return [To = *To, Value, Bytes] { return fillBytes(To, Value, Bytes); };
}

Expected<ArrayView> view(Expected<Location> Start, int Rank, const size_t *Volume,
                         const size_t *Offsets, const size_t *Extents) {
  FERRY_TRY(Start.takeError());
  if (Rank < 1 || !Volume || !Offsets || !Extents)
    return failure("it needs at least one dimension, with a volume, offsets and dimensions");
  for (int Axis = 0; Axis < Rank; ++Axis)
    if (Offsets[Axis] > Extents[Axis] || Volume[Axis] > Extents[Axis] - Offsets[Axis])
      return failure("in dimension {}, {} elements from offset {} do not fit in {}", Axis,
                     Volume[Axis], Offsets[Axis], Extents[Axis]);
  return ArrayView{*Start, {Offsets, Offsets + Rank}, {Extents, Extents + Rank}};
}

Expected<RoutineWork> subarrayWork(Expected<ArrayView> To, Expected<ArrayView> From,
                                   const size_t *Volume, size_t ElementBytes) {
  FERRY_TRY(To.takeError());
  FERRY_TRY(From.takeError());
  std::vector<size_t> Counts(Volume, Volume + To->Extents.size());
  return [To = std::move(*To), From = std::move(*From), Counts = std::move(Counts), ElementBytes] {
    return copySubarray(To, From, Counts, ElementBytes);
  };
}

} // namespace ferry
