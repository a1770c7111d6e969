#include "plugins/cuda/marks.h"

#include <algorithm>

namespace ferry::plugin::cuda {

Marks::Mark Marks::find(uint64_t Sequence) {
  if (Latest.load(std::memory_order_relaxed) < Sequence) [[likely]]
    return {};
  const std::scoped_lock Lock(Mutex);
  const auto Found = std::ranges::lower_bound(Recorded, Sequence, {}, &Mark::Sequence);
  return Found == Recorded.end() ? Mark() : *Found;
}

Expected<Marks::Mark> Marks::findOrRecord(uint64_t Sequence, uint64_t Tail, uint64_t Completed) {
  const std::scoped_lock Lock(Mutex);
  if (!Recorded.empty() && Recorded.back().Sequence >= Sequence)
    return *std::ranges::lower_bound(Recorded, Sequence, {}, &Mark::Sequence);
  Mark Next{Tail, nullptr};
  if (!Recorded.empty() && Recorded.front().Sequence <= Completed &&
      Recorded.front().Event.use_count() == 1) {
    Next.Event = std::move(Recorded.front().Event);
    Recorded.pop_front();
  } else {
    CUevent Made = nullptr;
    FERRY_TRY(FERRY_CUDA(In.Cuda, cuEventCreate, &Made, CU_EVENT_DISABLE_TIMING));
    Next.Event = {Made, [&In = In](CUevent Unused) {
                    warnOnFailure(FERRY_CUDA_IN(In, cuEventDestroy, Unused));
                  }};
  }
  FERRY_TRY(FERRY_CUDA(In.Cuda, cuEventRecord, Next.Event.get(), Of));
  Latest.store(Tail, std::memory_order_relaxed);
  return Recorded.emplace_back(std::move(Next));
}

Expected<Marks::Mark> Marks::lastPassed(const Mark &First) {
  Error Failure;
  const auto IsPassed = [&](const Mark &Each) {
    const CUresult Result = In.Cuda.cuEventQuery(Each.Event.get());
    if (Result != CUDA_ERROR_NOT_READY && !Failure)
      Failure = In.Cuda.check(Result, "cuEventQuery");
    return Result == CUDA_SUCCESS;
  };
  if (!IsPassed(First)) {
    FERRY_TRY(std::move(Failure));
    return Mark();
  }
  const std::scoped_lock Lock(Mutex);
  const auto Later = std::ranges::upper_bound(Recorded, First.Sequence, {}, &Mark::Sequence);
  const auto Unpassed = std::partition_point(Later, Recorded.end(), IsPassed);
  // A later kernel's fault is met again when its own ticket is asked for.
  return Unpassed == Later ? First : Unpassed[-1];
}

} // namespace ferry::plugin::cuda
