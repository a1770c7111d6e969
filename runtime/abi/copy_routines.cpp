// omp_target_memcpy, omp_target_memset and their rectangular and asynchronous forms.
#include "runtime/abi/routines.h"
#include "runtime/abi/stray_pointers.h"
#include "runtime/mapping/raw_copy.h"
#include "runtime/mapping/shared_memory.h"
#include "runtime/tooling/caller.h"

#include <climits>
#include <functional>

namespace ferry::abi {
namespace {

/// A copy or a fill whose arguments have been checked and captured.
using Job = std::function<Error()>;
using DependObject = Dependence *;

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

Expected<Job> copyJob(Expected<Location> To, Expected<Location> From, size_t Bytes) {
  if (!Bytes)
    return [] { return Error(); };
  FERRY_TRY(To.takeError());
  FERRY_TRY(From.takeError());
  return [To = *To, From = *From, Bytes] { return copyBytes(To, From, Bytes); };
}

Expected<Job> fillJob(Expected<Location> To, int Value, size_t Bytes) {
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

Expected<Job> subarrayJob(Expected<ArrayView> To, Expected<ArrayView> From, const size_t *Volume,
                          size_t ElementBytes) {
  FERRY_TRY(To.takeError());
  FERRY_TRY(From.takeError());
  std::vector<size_t> Counts(Volume, Volume + To->Extents.size());
  return [To = std::move(*To), From = std::move(*From), Counts = std::move(Counts), ElementBytes] {
    return copySubarray(To, From, Counts, ElementBytes);
  };
}

int runNow(const char *Routine, Expected<Job> Work) {
  return statusOf(Routine, Work ? (*Work)() : Work.takeError());
}

/// Makes a target task of \p Work, ordered by the depend objects.
int runAsTask(const char *Routine, Expected<Job> Work, int Count, const DependObject *Objects) {
  if (!Work)
    return statusOf(Routine, Work.takeError());
  if (Count < 0 || (Count && !Objects))
    return statusOf(Routine, failure("the list of {} depend objects is missing", Count));
  std::vector<Dependence> Dependences;
  for (DependObject Object : std::span(Objects, Count))
    Dependences.insert(Dependences.end(), Object, Object + Object[-1].Address);

  struct JobTask {
    Task Header;
    Job *Work;
    const char *Routine;
  };
  auto Entry = [](int32_t, Task *Self) {
    auto &Mine = *reinterpret_cast<JobTask *>(Self);
    // The routine has returned long ago, so a failure has nowhere else to go.
    if (Error Failure = (*std::unique_ptr<Job>(Mine.Work))())
      fatal(std::move(Failure).context(Mine.Routine));
    return 0;
  };
  constexpr int32_t Tied = 1;
  int32_t Thread = __kmpc_global_thread_num(nullptr);
  Task *Made = __kmpc_omp_target_task_alloc(nullptr, Thread, Tied, sizeof(JobTask), 0, Entry,
                                            MinusOneDevice);
  reinterpret_cast<JobTask *>(Made)->Work = new Job(std::move(*Work));
  reinterpret_cast<JobTask *>(Made)->Routine = Routine;
  __kmpc_omp_task_with_deps(nullptr, Thread, Made, Dependences.size(), Dependences.data(), 0,
                            nullptr);
  return 0;
}

} // namespace

FERRY_EXPORT int omp_target_memcpy(void *To, const void *From, size_t Bytes, size_t ToOffset,
                                   size_t FromOffset, int ToDevice, int FromDevice) {
  return runNow(__func__, copyJob(locate(To, ToOffset, ToDevice),
                                  locate(From, FromOffset, FromDevice), Bytes));
}

FERRY_EXPORT int omp_target_memcpy_async(void *To, const void *From, size_t Bytes, size_t ToOffset,
                                         size_t FromOffset, int ToDevice, int FromDevice, int Count,
                                         const DependObject *Objects) {
  return runAsTask(
      __func__,
      copyJob(locate(To, ToOffset, ToDevice), locate(From, FromOffset, FromDevice), Bytes), Count,
      Objects);
}

// With two null pointers, the next two give the number of dimensions that they support.
FERRY_EXPORT int omp_target_memcpy_rect(void *To, const void *From, size_t ElementBytes, int Rank,
                                        const size_t *Volume, const size_t *ToOffsets,
                                        const size_t *FromOffsets, const size_t *ToExtents,
                                        const size_t *FromExtents, int ToDevice, int FromDevice) {
  if (!To && !From)
    return INT_MAX;
  return runNow(
      __func__,
      subarrayJob(view(locate(To, 0, ToDevice), Rank, Volume, ToOffsets, ToExtents),
                  view(locate(From, 0, FromDevice), Rank, Volume, FromOffsets, FromExtents), Volume,
                  ElementBytes));
}

FERRY_EXPORT int omp_target_memcpy_rect_async(void *To, const void *From, size_t ElementBytes,
                                              int Rank, const size_t *Volume,
                                              const size_t *ToOffsets, const size_t *FromOffsets,
                                              const size_t *ToExtents, const size_t *FromExtents,
                                              int ToDevice, int FromDevice, int Count,
                                              const DependObject *Objects) {
  if (!To && !From)
    return INT_MAX;
  return runAsTask(
      __func__,
      subarrayJob(view(locate(To, 0, ToDevice), Rank, Volume, ToOffsets, ToExtents),
                  view(locate(From, 0, FromDevice), Rank, Volume, FromOffsets, FromExtents), Volume,
                  ElementBytes),
      Count, Objects);
}

FERRY_EXPORT void *omp_target_memset(void *To, int Value, size_t Bytes, int Number) {
  return runNow(__func__, fillJob(locate(To, 0, Number), Value, Bytes)) ? nullptr : To;
}

FERRY_EXPORT void *omp_target_memset_async(void *To, int Value, size_t Bytes, int Number, int Count,
                                           const DependObject *Objects) {
  return runAsTask(__func__, fillJob(locate(To, 0, Number), Value, Bytes), Count, Objects) ? nullptr
                                                                                           : To;
}

} // namespace ferry::abi
