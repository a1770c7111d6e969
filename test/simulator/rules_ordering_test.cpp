// Rules C14 to C23: streams, events and callbacks. Each test breaks its rule on purpose.
#include "test/simulator/harness.h"

#include <algorithm>
#include <atomic>
#include <mutex>

namespace ferry::sim::test {
namespace {

void setFlag(void *Flag) {
  static_cast<std::atomic<bool> *>(Flag)->store(true);
  static_cast<std::atomic<bool> *>(Flag)->notify_all();
}
void awaitFlag(void *Flag) { static_cast<std::atomic<bool> *>(Flag)->wait(false); }

/// Stream A fills a word, \p Join runs, and stream B reads the word.
Scenario writeThenRead(const std::function<void(CUstream A, CUstream B)> &Join) {
  return [=] {
    Gpu G("");
    CUstream Reader = newStream();
    CUdeviceptr Word = deviceWords();
    int *Result = pinned();
    ok(cuMemsetD32Async(Word, 7, 1, G.Stream));
    Join(G.Stream, Reader);
    ok(cuMemcpyDtoHAsync(Result, Word, 4, Reader));
    ok(cuStreamSynchronize(Reader));
    EXPECT_EQ(*Result, 7);
  };
}

TEST(C14, UnorderedConflictingCopiesAreABreach) {
  breaches("C14", {}, writeThenRead([](CUstream, CUstream) {}));
}

TEST(C14, EventsOrderStreamsEvenThroughAThird) {
  passes({}, writeThenRead([](CUstream A, CUstream B) {
           CUstream Middle = newStream();
           ok(cuStreamWaitEvent(Middle, recordedEvent(A), 0));
           ok(cuStreamWaitEvent(B, recordedEvent(Middle), 0));
         }));
}

TEST(C14, WhatAnyThreadHasSeenCompleteIsOrderedForAll) {
  passes({}, writeThenRead([](CUstream A, CUstream) {
           CUcontext Context = nullptr;
           ok(cuCtxGetCurrent(&Context));
           onAnotherThread([&] {
             ok(cuCtxSetCurrent(Context));
             while (cuStreamQuery(A) == CUDA_ERROR_NOT_READY)
               ;
           });
         }));
}

TEST(C14, DisjointWritesAndCommonReadsDoNotConflict) {
  passes({}, [] {
    Gpu G("");
    CUstream Other = newStream();
    CUdeviceptr Word = deviceWords();
    char *Source = pinned<char>(2);
    Source[0] = 1, Source[1] = 2;
    ok(cuMemcpyHtoDAsync(Word, Source, 2, G.Stream));
    ok(cuMemcpyHtoDAsync(Word + 2, Source, 2, Other));
    ok(cuCtxSynchronize());
    EXPECT_EQ(readWord(Word), 0x02010201);
  });
}

/// Two streams each sign a log from one kernel. Counts how often the signature changes.
int changesOfKernel() {
  constexpr int Times = 20000;
  Gpu G;
  int *Length = pinned(), *Log = pinned(2 * Times);
  ok(G.launch("sign", {}, Length, Log, 1, Times));
  ok(G.launchOn(newStream(), "sign", {}, Length, Log, 2, Times));
  ok(cuCtxSynchronize());
  return std::unique(Log, Log + *Length) - Log - 1;
}

TEST(C14, KernelsOfDifferentStreamsInterleave) {
  passes(Lazy, [] { EXPECT_GT(changesOfKernel(), 4); });
}

TEST(C15, OnlyBlockingStreamsAreOrderedWithTheNullStream) {
  auto WriteAndReadBack = [](unsigned Flags) {
    return [=] {
      Gpu G("");
      CUstream Stream = newStream(Flags);
      CUdeviceptr Word = deviceWords();
      ok(cuMemsetD32(Word, 1, 1));
      ok(cuMemsetD32Async(Word, 2, 1, Stream));
      EXPECT_EQ(readWord(Word), 2);
    };
  };
  tallies("counts/null_stream_uses", 2, {}, WriteAndReadBack(CU_STREAM_DEFAULT));
  breaches("C14", {}, WriteAndReadBack(CU_STREAM_NON_BLOCKING));
}

TEST(C16, AKernelThatWaitsForALaterOneHangsOnASerialDevice) {
  auto WaitForLater = [](CUresult Expected) {
    return [=] {
      Gpu G;
      int *Words = pinned(3);
      G.kernel("store");
      ok(G.launch("await", {}, Words, Words + 1, Words + 2));
      G.launchOn(newStream(), "store", {}, Words + 1, 1);
      gives(Expected, cuStreamSynchronize(G.Stream));
    };
  };
  passes({}, WaitForLater(CUDA_SUCCESS));
  prints("deadlock in kernel 'await'", Lazy + Impatient + profile("serial"),
         WaitForLater(CUDA_ERROR_LAUNCH_TIMEOUT));
  passes(profile("serial"), [] { EXPECT_EQ(changesOfKernel(), 1); });
}

TEST(C17, AnUnrecordedEventIsABreach) {
  breaches("C17", Lazy, [] {
    Gpu G("");
    cuStreamWaitEvent(G.Stream, newEvent(), 0);
  });
  breaches("C17", Lazy, [] {
    Gpu G("");
    cuEventQuery(newEvent());
  });
}

TEST(C17, AWaitBindsToTheLatestRecordBeforeIt) {
  breaches("C14", {}, [] {
    Gpu G("");
    CUstream Reader = newStream();
    CUdeviceptr Word = deviceWords();
    int *Result = pinned();
    CUevent Event = recordedEvent(G.Stream);
    ok(cuStreamWaitEvent(Reader, Event, 0));
    ok(cuMemsetD32Async(Word, 7, 1, G.Stream));
    ok(cuEventRecord(Event, G.Stream));
    cuMemcpyDtoHAsync(Result, Word, 4, Reader);
  });
}

TEST(C18, QueriesFirstSayNotReady) {
  passes(Lazy, [] {
    Gpu G("");
    int *Result = pinned();
    ok(cuMemcpyDtoHAsync(Result, deviceWords(), 4, G.Stream));
    CUevent Done = recordedEvent(G.Stream);
    int Refusals = 0;
    for (; cuEventQuery(Done) == CUDA_ERROR_NOT_READY; ++Refusals)
      EXPECT_EQ(*Result, 0);
    EXPECT_GE(Refusals, 2);
    EXPECT_EQ(*Result, Junk);
    ok(cuStreamQuery(G.Stream));
  });
}

TEST(C19, AnEventCoversOnePlaceAndAStreamWaitCoversAll) {
  passes(Lazy, [] {
    Gpu G("");
    int *Results = pinned(2);
    CUdeviceptr Word = deviceWords();
    ok(cuMemcpyDtoHAsync(Results, Word, 4, G.Stream));
    CUevent First = recordedEvent(G.Stream);
    onAnotherThread([&] {
      ok(cuCtxSetCurrent(G.Context));
      ok(cuMemcpyDtoHAsync(Results + 1, Word, 4, G.Stream));
    });
    ok(cuEventSynchronize(First));
    EXPECT_EQ(std::vector(Results, Results + 2), (std::vector{Junk, 0}));
    ok(cuStreamSynchronize(G.Stream));
    EXPECT_EQ(Results[1], Junk);
  });
}

TEST(C19, TimedEventsAreCounted) {
  tallies("counts/timed_events", 1, Lazy, [] {
    Gpu G("");
    CUevent Timed = newEvent();
    ok(cuEventCreate(&Timed, CU_EVENT_DEFAULT));
  });
}

TEST(C20, AFullStreamBlocksACallerThatHoldsACallbacksLock) {
  dies("deadlock: a host callback has not returned", Impatient, [] {
    Gpu G("");
    CUdeviceptr Word = deviceWords();
    static std::mutex Needed;
    std::lock_guard Held(Needed);
    ok(cuLaunchHostFunc(G.Stream, [](void *) { std::lock_guard Taken(Needed); }, nullptr));
    for (int I = 0; I < 100; ++I)
      ok(cuMemsetD32Async(Word, 0, 1, G.Stream));
  });
}

TEST(C21, ACallbackMustNotCallTheDriver) {
  breaches("C21", {}, [] {
    Gpu G("");
    auto Free = [](void *Memory) { cuMemFreeHost(Memory); };
    ok(cuLaunchHostFunc(G.Stream, Free, pinned()));
    cuStreamSynchronize(G.Stream);
  });
}

TEST(C22, CallbacksShareOneThread) {
  dies("deadlock: a host callback has not returned", Impatient, [] {
    Gpu G("");
    static std::atomic<bool> Entered, Released;
    auto Block = [](void *) {
      setFlag(&Entered);
      awaitFlag(&Released);
    };
    ok(cuLaunchHostFunc(G.Stream, Block, nullptr));
    awaitFlag(&Entered);
    ok(cuLaunchHostFunc(newStream(), setFlag, &Released));
    cuCtxSynchronize();
  });
}

TEST(C22, ACallbackRunsBetweenItsNeighboursEvenIfNobodyWaits) {
  passes({}, [] {
    Gpu G("");
    static std::atomic<bool> Called;
    int *Word = pinned();
    CUdeviceptr OnDevice = deviceWords();
    auto Increment = [](void *Value) {
      ++*static_cast<int *>(Value);
      setFlag(&Called);
    };
    ok(cuMemcpyDtoHAsync(Word, OnDevice, 4, G.Stream));
    ok(cuLaunchHostFunc(G.Stream, Increment, Word));
    ok(cuMemcpyHtoDAsync(OnDevice, Word, 4, G.Stream));
    awaitFlag(&Called);
    ok(cuStreamSynchronize(G.Stream));
    EXPECT_EQ(readWord(OnDevice), Junk + 1);
  });
}

TEST(C23, AfterAFaultOnlyStreamCallbacksRun) {
  prints("kernel 'trap'", Lazy, [] {
    Gpu G;
    static std::atomic<bool> Queued, HostFunctionRan, CallbackRan;
    static CUresult Status = CUDA_SUCCESS;
    auto Report = [](CUstream, CUresult Given, void *) {
      Status = Given;
      setFlag(&CallbackRan);
    };
    G.kernel("trap");
    ok(cuLaunchHostFunc(G.Stream, awaitFlag, &Queued));
    ok(G.launch("trap", {}));
    ok(cuLaunchHostFunc(G.Stream, setFlag, &HostFunctionRan));
    ok(cuStreamAddCallback(G.Stream, Report, nullptr, 0));
    setFlag(&Queued);
    awaitFlag(&CallbackRan);
    gives(CUDA_ERROR_LAUNCH_FAILED, Status);
    EXPECT_FALSE(HostFunctionRan);
  });
}

} // namespace
} // namespace ferry::sim::test
