// H19 to H28, and H34: queues, their rings and the order of packets.
#include "test/simulator/hsa/harness.h"

#include <thread>

namespace ferry::sim::test {
namespace {

hsa_status_t createQueue(uint32_t Size) {
  hsa_queue_t *Made = nullptr;
  return hsa_queue_create(agents(HSA_DEVICE_TYPE_GPU)[0], Size, HSA_QUEUE_TYPE_MULTI, nullptr,
                          nullptr, 0, 0, &Made);
}

TEST(H19, TheSizeIsAPowerOfTwoWithinLimits) {
  for (auto [Names, Most] : {std::pair("", 131072U), {"small-ring", 64U}})
    passes(Lazy + profile(Names), [Most] {
      ok(hsa_init());
      EXPECT_EQ(attribute(agents(HSA_DEVICE_TYPE_GPU)[0], HSA_AGENT_INFO_QUEUE_MAX_SIZE), Most);
      gives(HSA_STATUS_ERROR_INVALID_ARGUMENT, createQueue(32));
      gives(HSA_STATUS_ERROR_INVALID_ARGUMENT, createQueue(100));
      gives(HSA_STATUS_ERROR_OUT_OF_RESOURCES, createQueue(2 * Most));
      ok(createQueue(Most));
    });
}

TEST(H20, QueuesRunOut) {
  for (auto [Names, Most] : {std::pair("", 128), {"few-queues", 2}})
    tallies("counts/queues_made", Most, Lazy + profile(Names), [Most] {
      ok(hsa_init());
      for (int Made = 0; Made < Most; ++Made)
        ok(createQueue(64));
      gives(HSA_STATUS_ERROR_OUT_OF_RESOURCES, createQueue(64));
    });
}

TEST(H21, SeveralWritersNeedAMultiQueueAndAtomicClaims) {
  dies("breach of rule H21: .*SINGLE", Lazy, [] {
    Queue Single(Gpu().Agent, HSA_QUEUE_TYPE_SINGLE);
    Single.claim();
    onAnotherThread([&] { Single.claim(); });
  });
  dies("breach of rule H21: .*atomically", Lazy, [] {
    Gpu G;
    G.Q.claim();
    onAnotherThread([&] { hsa_queue_store_write_index_relaxed(G.Q.Raw, 2); });
  });
  passes(Lazy, [] {
    Gpu G;
    G.Q.claim();
    onAnotherThread([&] {
      EXPECT_EQ(hsa_queue_cas_write_index_relaxed(G.Q.Raw, 0, 5), 1U);
      EXPECT_EQ(hsa_queue_cas_write_index_relaxed(G.Q.Raw, 1, 2), 1U);
    });
    EXPECT_EQ(hsa_queue_load_write_index_relaxed(G.Q.Raw), 2U);
  });
}

TEST(H22, ThreadsThatWaitForRoomLoseNothing) {
  passes({}, [] {
    constexpr int Threads = 3, Each = 70;
    Gpu G;
    int *Log = G.hostWords(1 + Threads * Each);
    auto Submit = [&] {
      hsa_signal_t Last{};
      for (int I = 0; I < Each; ++I)
        Last = G.Q.submit(with({.Barrier = true}, G.packet("sign", Log, 1)));
      await(Last);
    };
    for (std::vector<std::jthread> Writers; Writers.size() < Threads;)
      Writers.emplace_back(Submit);
    EXPECT_EQ(*Log, Threads * Each);
  });
}

TEST(H22, AFullRingIsOverwritten) {
  for (bool Rings : {false, true})
    breaches("H22", {}, [&] {
      Gpu G;
      hsa_signal_t Gate = newSignal();
      for (int Packet = 0; Packet < 64; ++Packet)
        G.Q.submit(barrier({Gate}));
      auto Extra = barrier({});
      G.Q.publish(G.Q.claim(), &Extra);
      if (Rings)
        G.Q.ring(64);
      hsa_signal_store_screlease(Gate, 0);
    });
}

TEST(H22, TheReadIndexDoesNotMeanDone) {
  passes(Lazy, [] {
    Gpu G;
    int *Word = G.hostWords();
    G.launch("store", Word, 1);
    EXPECT_EQ(hsa_queue_load_read_index_scacquire(G.Q.Raw), 1U);
    EXPECT_EQ(*Word, 0);
  });
}

TEST(H23, APacketIsChangedAfterItsHeader) {
  dies("breach of rule H23: packet 1 .*changed", {}, [] {
    Gpu G;
    hsa_signal_t Gate = newSignal();
    G.Q.submit(barrier({Gate}));
    hsa_signal_t Done = G.launch("nothing");
    G.Q.slot(1).grid_size_x = 2;
    hsa_signal_store_screlease(Gate, 0);
    await(Done);
  });
  dies("breach of rule H23: slot 0", {}, [] {
    Gpu G;
    G.run("nothing");
    EXPECT_EQ(G.Q.slot(0).header, HSA_PACKET_TYPE_INVALID);
    EXPECT_EQ(static_cast<int>(G.Q.slot(0).grid_size_x), Junk);
    G.Q.slot(0).grid_size_x = 2;
    hsa_queue_destroy(G.Q.Raw);
  });
}

TEST(H24, AnUnpublishedSlotStopsTheQueue) {
  breaches("H24", Impatient, [] {
    Gpu G;
    G.Q.claim();
    G.run("nothing");
  });
  passes({}, [] {
    Gpu G;
    uint64_t Gap = G.Q.claim();
    hsa_signal_t Done = G.launch("nothing");
    for (int Poll = 0; Poll < 10; ++Poll)
      EXPECT_EQ(hsa_signal_load_scacquire(Done), 1);
    auto Empty = barrier({});
    G.Q.publish(Gap, &Empty);
    G.Q.ring(Gap);
    await(Done);
  });
}

TEST(H25, OnlyEagerModeStartsAPacketWithoutItsDoorbell) {
  auto Forgetful = [] {
    Gpu G;
    Dispatch P = G.packet("nothing");
    G.Q.publish(G.Q.claim(), &P);
    await(P.completion_signal);
  };
  breaches("H25", Lazy + Impatient, Forgetful);
  passes(Eager, Forgetful);
}

TEST(H25, TheDoorbellTakesAPublishedPacketsIndex) {
  dies("breach of rule H25: .*before packet 0 is published", {}, [] {
    Gpu G;
    G.Q.ring(G.Q.claim());
  });
  dies("breach of rule H25: .*the write index is 1", {}, [] {
    Gpu G;
    G.launch("nothing");
    G.Q.ring(1);
  });
  dies("breach of rule H25: .*smaller", {}, [] {
    Queue Single(Gpu().Agent, HSA_QUEUE_TYPE_SINGLE);
    Single.submit(barrier({}));
    Single.submit(barrier({}));
    Single.ring(0);
  });
}

TEST(H26, PacketsOverlapUnlessTheBarrierBitIsSet) {
  for (bool Barrier : {false, true})
    passes(Lazy, [&] {
      Gpu G;
      int *Log = G.hostWords(13);
      for (int Id = 0; Id < 12; ++Id)
        G.Q.submit(with({.Barrier = Barrier}, G.packet("sign", Log, Id)));
      await(G.Q.submit(barrier({}, {.Barrier = true})));
      EXPECT_EQ(Log[0], 12);
      EXPECT_EQ(std::is_sorted(Log + 1, Log + 13), Barrier);
    });
}

TEST(H26, ALaterPacketPassesOneThatSpins) {
  passes({}, [] {
    Gpu G;
    int *Words = G.hostWords(3);
    hsa_signal_t Spinning = G.launch("await", Words, Words + 1, Words + 2);
    G.run("store", Words + 1, 9);
    await(Spinning);
    EXPECT_EQ(Words[2], 9);
  });
}

TEST(H26, WaitsForAnotherThreadsPacketAreCounted) {
  tallies("counts/cross_stream_waits", 1, {}, [] {
    Gpu G;
    int *Words = G.hostWords(3);
    G.launch("await", Words, Words + 1, Words + 2);
    hsa_signal_t Last{};
    onAnotherThread([&] {
      G.launch("nothing");
      Last = G.Q.submit(with({.Barrier = true}, G.packet("nothing")));
    });
    setFlag(Words[1]);
    await(Last);
  });
}

TEST(H27, TheHostNeedsSystemScope) {
  constexpr Header Narrow{.Release = HSA_FENCE_SCOPE_AGENT};
  breaches("H27", {}, [&] {
    Gpu G;
    await(G.Q.submit(with(Narrow, G.packet("store", G.hostWords(), 1))));
  });
  passes({{"FERRY_SIM_WAIVE", "H27"}}, [&] {
    Gpu G;
    int *Words = G.hostWords(2, Coarse);
    await(G.Q.submit(with(Narrow, G.packet("store", Words, 1))));
    EXPECT_EQ(Words[0], 0);
    await(G.Q.submit(barrier({}, {.Acquire = HSA_FENCE_SCOPE_NONE})));
    EXPECT_EQ(Words[0], 1);
    Words[0] = 2;
    await(G.Q.submit(with({.Acquire = HSA_FENCE_SCOPE_AGENT}, G.packet("copy", Words + 1, Words))));
    EXPECT_EQ(Words[1], 1);
  });
}

TEST(H27, APeerNeedsSystemScope) {
  breaches("H27", {}, [] {
    Gpu G, Peer(1);
    int *Word = G.deviceWords();
    ok(hsa_amd_agents_allow_access(1, &Peer.Agent, nullptr, Word));
    await(G.Q.submit(with({.Release = HSA_FENCE_SCOPE_AGENT}, G.packet("store", Word, 1))));
    Peer.run("copy", Peer.deviceWords(), Word);
  });
}

TEST(H27, TheNextKernelNeedsAgentScope) {
  auto Chain = [](int Release, int Acquire) {
    return [=] {
      Gpu G;
      int *Word = G.deviceWords(), *Result = G.hostWords();
      G.Q.submit(with({.Release = Release}, G.packet("store", Word, 6)));
      await(G.Q.submit(with({true, Acquire}, G.packet("copy", Result, Word))));
      EXPECT_EQ(*Result, 6);
    };
  };
  passes({}, Chain(HSA_FENCE_SCOPE_AGENT, HSA_FENCE_SCOPE_AGENT));
  breaches("H27", {}, Chain(HSA_FENCE_SCOPE_NONE, HSA_FENCE_SCOPE_AGENT));
  breaches("H27", {}, Chain(HSA_FENCE_SCOPE_AGENT, HSA_FENCE_SCOPE_NONE));
}

TEST(H28, ABarrierBlocksItsQueueUntilAllItsSignalsAreZero) {
  passes({}, [] {
    Gpu G;
    hsa_signal_t First = newSignal(), Last = newSignal();
    G.Q.submit(barrier({First, {}, {}, {}, Last}));
    hsa_signal_t Done = G.launch("nothing");
    hsa_signal_store_screlease(First, 0);
    for (int Poll = 0; Poll < 10; ++Poll)
      EXPECT_EQ(hsa_signal_load_scacquire(Done), 1);
    hsa_signal_subtract_screlease(Last, 1);
    await(Done);
  });
}

TEST(H28, ABarrierOrNeedsOnlyOne) {
  passes({}, [] {
    Gpu G;
    hsa_signal_t Gate = newSignal();
    auto Either = barrier({newSignal(), Gate});
    Either.header = Header().of(HSA_PACKET_TYPE_BARRIER_OR);
    hsa_signal_t Done = G.Q.submit(Either);
    for (int Poll = 0; Poll < 10; ++Poll)
      EXPECT_EQ(hsa_signal_load_scacquire(Done), 1);
    hsa_signal_store_screlease(Gate, 0);
    await(Done);
  });
}

TEST(H28, ABarrierWaitsForWorkBehindItself) {
  breaches("H28", {}, [] {
    Gpu G;
    Dispatch Later = G.packet("nothing");
    G.Q.submit(barrier({Later.completion_signal}));
    G.Q.submit(Later);
  });
  auto TwoQueues = [](bool Cycle) {
    return [=] {
      Gpu G;
      Queue Other(G.Agent);
      Dispatch A = G.packet("nothing"), B = G.packet("nothing");
      G.Q.submit(barrier({B.completion_signal}));
      G.Q.submit(A);
      Other.submit(barrier({Cycle ? A.completion_signal : hsa_signal_t{}}));
      Other.submit(B);
      await(A.completion_signal);
    };
  };
  breaches("H28", {}, TwoQueues(true));
  passes({}, TwoQueues(false));
}

TEST(H34, OnlyAnIdleQueueIsDestroyedAndNeverItsDoorbell) {
  breaches("H34", {}, [] {
    Gpu G;
    G.launch("nothing");
    hsa_queue_destroy(G.Q.Raw);
  });
  breaches("H34", Lazy, [] { hsa_signal_destroy(Gpu().Q.Raw->doorbell_signal); });
  dies("breach of rule H34: .*no longer exists", {}, [] {
    Gpu G;
    G.run("nothing");
    ok(hsa_queue_destroy(G.Q.Raw));
    G.Q.claim();
  });
}

} // namespace
} // namespace ferry::sim::test
