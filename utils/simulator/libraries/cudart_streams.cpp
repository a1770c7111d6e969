// The CUDA runtime's streams and events. Their handles are the driver's.
#include "utils/simulator/cuda/library_calls.h"
#include "utils/simulator/libraries/cudart.h"

#include <memory>

using namespace ferry::sim::cudart;

cudaError_t cudaStreamCreate(cudaStream_t *Made) { return forward(cuStreamCreate, Made, 0); }

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *Made, unsigned Flags) {
  return forward(cuStreamCreate, Made, Flags);
}

// A simulated device has one priority.
cudaError_t cudaStreamCreateWithPriority(cudaStream_t *Made, unsigned Flags, int) {
  return forward(cuStreamCreate, Made, Flags);
}

cudaError_t cudaDeviceGetStreamPriorityRange(int *Least, int *Greatest) {
  for (int *Each : {Least, Greatest})
    if (Each)
      *Each = 0;
  return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t On) { return forward(cuStreamDestroy, On); }
cudaError_t cudaStreamSynchronize(cudaStream_t On) { return forward(cuStreamSynchronize, On); }
cudaError_t cudaStreamQuery(cudaStream_t On) { return forward(cuStreamQuery, On); }

cudaError_t cudaLaunchHostFunc(cudaStream_t On, cudaHostFn_t Target, void *Data) {
  return forward(cuLaunchHostFunc, On, Target, Data);
}

cudaError_t cudaStreamAddCallback(cudaStream_t On, cudaStreamCallback_t Target, void *Data,
                                  unsigned Flags) {
  using Wanted = std::pair<cudaStreamCallback_t, void *>;
  const auto Call = [](CUstream Stream, CUresult Status, void *Own) {
    const std::unique_ptr<Wanted> Pending(static_cast<Wanted *>(Own));
    Pending->first(Stream, static_cast<cudaError_t>(Status), Pending->second);
  };
  auto *Pending = new Wanted(Target, Data);
  const cudaError_t Failure =
      forward(cuStreamAddCallback, On, Target ? +Call : nullptr, Pending, Flags);
  if (Failure)
    delete Pending;
  return Failure;
}

cudaError_t cudaEventCreate(cudaEvent_t *Made) { return cudaEventCreateWithFlags(Made, 0); }

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *Made, unsigned Flags) {
  // An event that was never recorded counts as complete, but the driver would report a wait for it.
  return inContext([&] {
    const CUresult Failure = cuEventCreate(Made, Flags);
    return Failure ? Failure : cuFerryCompleteEvent(*Made);
  });
}

cudaError_t cudaEventDestroy(cudaEvent_t Event) { return forward(cuEventDestroy, Event); }
cudaError_t cudaEventQuery(cudaEvent_t Event) { return forward(cuEventQuery, Event); }
cudaError_t cudaEventSynchronize(cudaEvent_t Event) { return forward(cuEventSynchronize, Event); }

cudaError_t cudaEventRecord(cudaEvent_t Event, cudaStream_t On) {
  return forward(cuEventRecord, Event, On);
}

cudaError_t cudaEventElapsedTime(float *Milliseconds, cudaEvent_t First, cudaEvent_t Second) {
  return forward(cuEventElapsedTime_v2, Milliseconds, First, Second);
}

cudaError_t cudaStreamWaitEvent(cudaStream_t On, cudaEvent_t Event, unsigned Flags) {
  return forward(cuStreamWaitEvent, On, Event, Flags);
}
