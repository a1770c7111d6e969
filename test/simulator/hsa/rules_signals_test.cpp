// H35 to H38: signals and their handlers.
#include "test/simulator/hsa/harness.h"

#include <thread>

namespace ferry::sim::test {
namespace {

hsa_signal_value_t waitOnce(hsa_signal_t Signal, uint64_t Timeout) {
  return hsa_signal_wait_scacquire(Signal, HSA_SIGNAL_CONDITION_EQ, 0, Timeout,
                                   HSA_WAIT_STATE_BLOCKED);
}

hsa_signal_t gpuOnlySignal() {
  hsa_signal_t Signal{};
  ok(hsa_amd_signal_create(1, 0, nullptr, HSA_AMD_SIGNAL_AMD_GPU_ONLY, &Signal));
  return Signal;
}

hsa_status_t whenZero(hsa_signal_t Signal, hsa_amd_signal_handler Handler, void *Data = nullptr) {
  return hsa_amd_signal_async_handler(Signal, HSA_SIGNAL_CONDITION_EQ, 0, Handler, Data);
}

TEST(H35, ASignalIsSetBeforeItsWorkIsSubmitted) {
  breaches("H35", {}, [] {
    Gpu G;
    Dispatch P = G.packet("nothing");
    await(G.Q.submit(P));
    G.Q.submit(P);
  });
}

TEST(H35, ASignalIsReusedWhileWorkStillHasIt) {
  dies("breach of rule H35: .*that completes it", Lazy,
       [] { hsa_signal_store_relaxed(Gpu().launch("nothing"), 1); });
  dies("breach of rule H35: .*that waits for it", Lazy, [] {
    Gpu G;
    hsa_signal_t Copied = G.copy(G.deviceWords(), G.hostWords());
    G.Q.submit(barrier({Copied}));
    await(Copied);
    hsa_signal_store_relaxed(Copied, 1);
  });
}

TEST(H35, ASignalIsDestroyedWhileWorkStillHasIt) {
  breaches("H35", Lazy, [] { hsa_signal_destroy(Gpu().launch("nothing")); });
  breaches("H35", {}, [] {
    Gpu G;
    hsa_signal_t Gate = newSignal();
    G.copy(G.deviceWords(), G.hostWords(), {Gate});
    hsa_signal_destroy(Gate);
  });
  breaches("H35", Lazy, [] {
    ok(hsa_init());
    hsa_signal_t Signal = newSignal();
    ok(whenZero(Signal, [](hsa_signal_value_t, void *) { return false; }));
    hsa_signal_destroy(Signal);
  });
}

TEST(H35, ADestroyedSignalIsUsed) {
  dies("breach of rule H35: .*no longer exists", Lazy, [] {
    ok(hsa_init());
    hsa_signal_t Signal = newSignal();
    ok(hsa_signal_destroy(Signal));
    hsa_signal_load_relaxed(Signal);
  });
  dies("breach of rule H35: packet 0", Lazy, [] {
    Gpu G;
    Dispatch P = G.packet("nothing");
    ok(hsa_signal_destroy(P.completion_signal));
    G.Q.submit(P);
  });
}

TEST(H36, AWaitWithoutATimeoutReturnsEarlyAtTimes) {
  passes(Lazy, [] {
    Gpu G;
    int Early = 0;
    for (int Round = 0; Round < 100; ++Round)
      Early += waitOnce(G.Q.submit(barrier({})), UINT64_MAX) != 0;
    EXPECT_GT(Early, 0);
    EXPECT_LT(Early, 50);
  });
}

TEST(H36, TimedWaitsEndWhileAKernelSpins) {
  passes({}, [] {
    Gpu G;
    int *Words = G.hostWords(3);
    hsa_signal_t Done = G.launch("await", Words, Words + 1, Words + 2);
    std::jthread Patient([&] { await(Done); });
    for (int Round = 0; Round < 10 || !std::atomic_ref(Words[0]).load(); ++Round)
      EXPECT_EQ(waitOnce(Done, 100'000), 1);
    setFlag(Words[1], 3);
    while (waitOnce(Done, 0))
      ;
    EXPECT_EQ(Words[2], 3);
  });
}

TEST(H36, OnlyAnAcquireOrdersWhatTheHostDoesNext) {
  auto FreeAfter = [](hsa_signal_value_t (*Load)(hsa_signal_t)) {
    return [=] {
      Gpu G;
      int *Word = G.deviceWords();
      for (hsa_signal_t Done = G.launch("store", Word, 1); Load(Done);)
        ;
      ok(hsa_amd_memory_pool_free(Word));
    };
  };
  passes({}, FreeAfter(hsa_signal_load_scacquire));
  breaches("H7", {}, FreeAfter(hsa_signal_load_relaxed));
}

TEST(H37, SignalsThatTheHostCanSleepOnRunOut) {
  tallies("counts/signals_made", 4098, Lazy, [] {
    ok(hsa_init());
    hsa_signal_t Last{}, More{};
    for (int Made = 0; Made < 4096; ++Made)
      Last = newSignal();
    gives(HSA_STATUS_ERROR_OUT_OF_RESOURCES, hsa_signal_create(1, 0, nullptr, &More));
    gpuOnlySignal();
    ok(hsa_signal_destroy(Last));
    newSignal();
  });
}

TEST(H37, TheHostSleepsOnASignalForGpus) {
  breaches("H37", Lazy, [] {
    ok(hsa_init());
    gives(HSA_STATUS_ERROR_INVALID_SIGNAL,
          whenZero(gpuOnlySignal(), [](hsa_signal_value_t, void *) { return false; }));
    waitOnce(gpuOnlySignal(), 1);
  });
}

TEST(H38, HandlersRunOnTheRuntimesThreadAndMayRearm) {
  passes({}, [] {
    static const std::thread::id Main = std::this_thread::get_id();
    static int Calls, Finished;
    Gpu G;
    int *Word = G.hostWords();
    auto Handler = [](hsa_signal_value_t, void *Stored) {
      EXPECT_NE(std::this_thread::get_id(), Main);
      EXPECT_EQ(*static_cast<int *>(Stored), 2);
      setFlag(Finished, ++Calls == 3);
      return Calls < 3;
    };
    ok(whenZero(G.launch("store", Word, 2), Handler, Word));
    awaitFlag(Finished);
  });
}

TEST(H38, HandlersRunInAnyOrder) {
  passes(Lazy, [] {
    static std::vector<int *> Order;
    static int Places[12], Finished;
    ok(hsa_init());
    hsa_signal_t Gate = newSignal();
    auto Handler = [](hsa_signal_value_t, void *Place) {
      Order.push_back(static_cast<int *>(Place));
      setFlag(Finished, Order.size() == std::size(Places));
      return false;
    };
    for (int &Place : Places)
      ok(whenZero(Gate, Handler, &Place));
    hsa_signal_store_screlease(Gate, 0);
    awaitFlag(Finished);
    EXPECT_FALSE(std::ranges::is_sorted(Order));
  });
}

TEST(H38, AHandlerWaits) {
  breaches("H38", {}, [] {
    ok(hsa_init());
    whenZero(newSignal(0), [](hsa_signal_value_t, void *) { return await(newSignal()) != 0; });
    awaitFlag(0);
  });
}

} // namespace
} // namespace ferry::sim::test
