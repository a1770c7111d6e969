// omp_target_memcpy, omp_target_memset and their rectangular and asynchronous forms.
#include "runtime/abi/routines.h"
#include "runtime/deferred/routine_tasks.h"

#include <climits>

namespace ferry::abi {
namespace {

using DependObject = Dependence *;

int runAtOnce(const char *Routine, Expected<RoutineWork> Work) {
  return statusOf(Routine, Work ? (*Work)() : Work.takeError());
}

/// Makes a target task of \p Work, ordered by the depend objects.
int runAsTask(const char *Routine, Expected<RoutineWork> Work, int Count,
              const DependObject *Objects) {
  if (!Work)
    return statusOf(Routine, Work.takeError());
  if (Count < 0 || (Count && !Objects))
    return statusOf(Routine, failure("the list of {} depend objects is missing", Count));
  std::vector<Dependence> Dependences;
  for (DependObject Object : std::span(Objects, Count))
    Dependences.insert(Dependences.end(), Object, Object + Object[-1].Address);

  deferred::submitRoutine(Routine, std::move(*Work), Dependences);
  return 0;
}

} // namespace

FERRY_EXPORT int omp_target_memcpy(void *To, const void *From, size_t Bytes, size_t ToOffset,
                                   size_t FromOffset, int ToDevice, int FromDevice) {
  return runAtOnce(__func__, copyWork(locate(To, ToOffset, ToDevice),
                                      locate(From, FromOffset, FromDevice), Bytes));
}

FERRY_EXPORT int omp_target_memcpy_async(void *To, const void *From, size_t Bytes, size_t ToOffset,
                                         size_t FromOffset, int ToDevice, int FromDevice, int Count,
                                         const DependObject *Objects) {
  return runAsTask(
      __func__,
      copyWork(locate(To, ToOffset, ToDevice), locate(From, FromOffset, FromDevice), Bytes), Count,
      Objects);
}

// With two null pointers, the next two give the number of dimensions that they support.
FERRY_EXPORT int omp_target_memcpy_rect(void *To, const void *From, size_t ElementBytes, int Rank,
                                        const size_t *Volume, const size_t *ToOffsets,
                                        const size_t *FromOffsets, const size_t *ToExtents,
                                        const size_t *FromExtents, int ToDevice, int FromDevice) {
  if (!To && !From)
    return INT_MAX;
  return runAtOnce(
      __func__,
      subarrayWork(view(locate(To, 0, ToDevice), Rank, Volume, ToOffsets, ToExtents),
                   view(locate(From, 0, FromDevice), Rank, Volume, FromOffsets, FromExtents),
                   Volume, ElementBytes));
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
      subarrayWork(view(locate(To, 0, ToDevice), Rank, Volume, ToOffsets, ToExtents),
                   view(locate(From, 0, FromDevice), Rank, Volume, FromOffsets, FromExtents),
                   Volume, ElementBytes),
      Count, Objects);
}

FERRY_EXPORT void *omp_target_memset(void *To, int Value, size_t Bytes, int Number) {
  return runAtOnce(__func__, fillWork(locate(To, 0, Number), Value, Bytes)) ? nullptr : To;
}

FERRY_EXPORT void *omp_target_memset_async(void *To, int Value, size_t Bytes, int Number, int Count,
                                           const DependObject *Objects) {
  return runAsTask(__func__, fillWork(locate(To, 0, Number), Value, Bytes), Count, Objects)
             ? nullptr
             : To;
}

} // namespace ferry::abi
