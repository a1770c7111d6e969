// Streams, events and callbacks.
#include "utils/simulator/cuda/driver.h"

using namespace ferry::sim;
using namespace ferry::sim::cuda;

namespace {

bool isDefaultStream(CUstream Handle) {
  return !Handle || Handle == CU_STREAM_LEGACY || Handle == CU_STREAM_PER_THREAD;
}

/// For the calls that real drivers accept without a current context, given an explicit stream.
std::shared_ptr<CudaStream> streamOfAnyThread(Call &C, CUstream Handle) {
  if (!isDefaultStream(Handle))
    C.expectContext();
  return C.stream(Handle);
}

Clock recordedWork(const Call &C, const Event &E) {
  if (!E.Work)
    C.breach("C17", "the event has never been recorded, so it counts as complete");
  return E.Work.value_or(Clock());
}

/// Runs on the callback thread, which has just observed the work before the callback.
CUresult beginCallback(Context &Owner) {
  Driver &D = Driver::get();
  Scheduler::Lock Held(D.Work);
  D.updateManagedProtection();
  flushOutput(Owner);
  return Owner.error();
}

} // namespace

CUresult cuStreamCreate(CUstream *Result, unsigned Flags) {
  return enter(__func__, [&](Call &C) {
    Context &Current = C.context();
    require(Flags == CU_STREAM_DEFAULT || Flags == CU_STREAM_NON_BLOCKING,
            "the flags are not valid");
    CUstream &Handle = output(Result);
    Handle = C.D.Streams.add(C.D.createStream(Current, Flags == CU_STREAM_NON_BLOCKING
                                                           ? CudaStream::Role::NonBlocking
                                                           : CudaStream::Role::Blocking));
  });
}

CUresult cuStreamDestroy(CUstream Handle) {
  return enter(__func__, [&](Call &C) {
    require(!isDefaultStream(Handle), "a default stream cannot be destroyed",
            CUDA_ERROR_INVALID_HANDLE);
    std::shared_ptr<CudaStream> S = streamOfAnyThread(C, Handle);
    C.D.Streams.remove(Handle);
    C.dropSpare(S);
  });
}

CUresult cuStreamSynchronize(CUstream Handle) {
  return enter(__func__, [&](Call &C) {
    std::shared_ptr<CudaStream> S = streamOfAnyThread(C, Handle);
    C.synchronize(S->Frontier, S->Owner);
  });
}

CUresult cuStreamQuery(CUstream Handle) {
  return enter(__func__, [&](Call &C) {
    std::shared_ptr<CudaStream> S = streamOfAnyThread(C, Handle);
    return C.query(S->Frontier, S->Owner, S->UnansweredQueries);
  });
}

CUresult cuStreamWaitEvent(CUstream Handle, CUevent Awaited, unsigned Flags) {
  return enter(__func__, [&](Call &C) {
    std::shared_ptr<CudaStream> S = streamOfAnyThread(C, Handle);
    require(Flags == CU_EVENT_WAIT_DEFAULT, "the flags must be 0");
    S->Frontier.merge(recordedWork(C, *C.event(Awaited)));
  });
}

CUresult cuEventCreate(CUevent *Result, unsigned Flags) {
  return enter(__func__, [&](Call &C) {
    Context &Current = C.context();
    if (Flags & CU_EVENT_INTERPROCESS)
      refuseUnsupported("the simulator has no events between processes");
    require((Flags & ~(CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING)) == 0,
            "the flags are not valid");
    CUevent &Handle = output(Result);
    C.D.Slow.TimedEvents += !(Flags & CU_EVENT_DISABLE_TIMING);
    Handle =
        C.D.Events.add(std::make_shared<Event>(Event{Current, !(Flags & CU_EVENT_DISABLE_TIMING)}));
  });
}

CUresult cuEventDestroy(CUevent Handle) {
  return enter(__func__, [&](Call &C) {
    C.expectContext();
    C.event(Handle);
    C.D.Events.remove(Handle);
  });
}

CUresult cuEventRecord(CUevent Handle, CUstream Where) {
  return enter(__func__, [&](Call &C) {
    C.context();
    std::shared_ptr<Event> E = C.event(Handle);
    std::shared_ptr<CudaStream> S = C.stream(Where);
    require(&E->Owner == &S->Owner, "the event and the stream belong to different contexts",
            CUDA_ERROR_INVALID_HANDLE);
    if (E->IsTimed)
      C.submit(S, [Stamp = E->Stamp = std::make_shared<Instant>()] {
        *Stamp = std::chrono::steady_clock::now();
      });
    E->Work = S->Frontier;
    E->UnansweredQueries = 0;
  });
}

CUresult cuEventSynchronize(CUevent Handle) {
  return enter(__func__, [&](Call &C) {
    C.expectContext();
    std::shared_ptr<Event> E = C.event(Handle);
    C.synchronize(recordedWork(C, *E), E->Owner);
  });
}

CUresult cuEventQuery(CUevent Handle) {
  return enter(__func__, [&](Call &C) {
    C.expectContext();
    std::shared_ptr<Event> E = C.event(Handle);
    return C.query(recordedWork(C, *E), E->Owner, E->UnansweredQueries);
  });
}

CUresult cuEventElapsedTime_v2(float *Milliseconds, CUevent First, CUevent Second) {
  return enter(__func__, [&](Call &C) {
    C.expectContext();
    std::shared_ptr<Event> From = C.event(First), To = C.event(Second);
    require(From->Stamp && To->Stamp, "an event has no timing, or was never recorded",
            CUDA_ERROR_INVALID_HANDLE);
    if (!recordedWork(C, *From).observed() || !recordedWork(C, *To).observed())
      return CUDA_ERROR_NOT_READY;
    output(Milliseconds) =
        std::chrono::duration<float, std::milli>(*To->Stamp - *From->Stamp).count();
    return CUDA_SUCCESS;
  });
}

CUresult cuLaunchHostFunc(CUstream Handle, CUhostFn Target, void *Data) {
  return enter(__func__, [&](Call &C) {
    C.context();
    std::shared_ptr<CudaStream> S = C.stream(Handle);
    require(Target, "the function is null");
    C.submit(S, Callback{[=, &Owner = S->Owner] {
               if (beginCallback(Owner) == CUDA_SUCCESS)
                 Target(Data);
             }});
  });
}

CUresult cuStreamAddCallback(CUstream Handle, CUstreamCallback Target, void *Data, unsigned Flags) {
  return enter(__func__, [&](Call &C) {
    C.context();
    std::shared_ptr<CudaStream> S = C.stream(Handle);
    require(Target && Flags == 0, "the function is null, or the flags are not 0");
    C.submit(S, Callback{[=, &Owner = S->Owner] { Target(Handle, beginCallback(Owner), Data); }});
  });
}
