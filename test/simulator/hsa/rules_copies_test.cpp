// H13 to H18: copies and fills.
#include "test/simulator/hsa/harness.h"

namespace ferry::sim::test {
namespace {

constexpr Header AgentRelease{.Release = HSA_FENCE_SCOPE_AGENT};
constexpr Header AgentAcquire{.Acquire = HSA_FENCE_SCOPE_AGENT};

TEST(H13, NamingTheGpuForTheHostsSideWorksButIsCounted) {
  tallies("counts/misdirected_copies", 1, {}, [] {
    Gpu G;
    int *Host = G.hostWords(2), *Device = G.deviceWords();
    Host[0] = 8;
    hsa_signal_t Done = newSignal();
    ok(hsa_amd_memory_async_copy(Device, G.Agent, Host, G.Cpu, 4, 0, nullptr, Done));
    await(G.copy(Host + 1, Device, {Done}));
    EXPECT_EQ(Host[1], 8);
  });
}

TEST(H13, EachGpuMustReachBothBuffers) {
  dies("breach of rule H13: .*pageable", Lazy, [] {
    Gpu G;
    int Host = 0;
    G.copy(G.deviceWords(), &Host);
  });
  dies("breach of rule H13: .*device 0 has no access", Lazy, [] {
    Gpu G;
    G.copy(G.deviceWords(), allocate(G.Cpu, Fine));
  });
  dies("breach of rule H13: .*device 1 has no access", Lazy, [] {
    Gpu G, Peer(1);
    int *To = Peer.deviceWords();
    ok(hsa_amd_agents_allow_access(1, &G.Agent, nullptr, To));
    hsa_amd_memory_async_copy(To, Peer.Agent, G.deviceWords(), G.Agent, 4, 0, nullptr, newSignal());
  });
  dies("breach of rule H13: .*the CPU has no access", Lazy, [] {
    Gpu G;
    hsa_amd_memory_async_copy(G.hostWords(), G.Cpu, G.deviceWords(), G.Cpu, 4, 0, nullptr,
                              newSignal());
  });
}

TEST(H13, RangesAreDisjointAndWithinAnAllocation) {
  dies("breach of rule H13: .*overlap", Lazy, [] {
    Gpu G;
    int *Words = G.deviceWords(3);
    hsa_amd_memory_async_copy(Words + 1, G.Agent, Words, G.Agent, 8, 0, nullptr, newSignal());
  });
  dies("breach of rule H13: .*past the end", Lazy, [] {
    Gpu G;
    G.copy(G.deviceWords() + 1, G.hostWords());
  });
}

TEST(H14, CopiesAreNotOrderedWithEachOther) {
  breaches("H14", {}, [] {
    Gpu G;
    int *Device = G.deviceWords();
    G.copy(Device, G.hostWords());
    G.copy(G.hostWords(), Device);
  });
}

TEST(H14, CopiesAreNotOrderedWithQueues) {
  passes(Lazy, [] {
    Gpu G;
    int *Device = G.deviceWords(), *Host = G.hostWords(2);
    hsa_signal_t Stored = G.launch("store", Device, 5);
    await(G.copy(Host, Device));
    await(G.copy(Host + 1, Device, {Stored}));
    EXPECT_EQ(Host[0], Junk);
    EXPECT_EQ(Host[1], 5);
  });
}

TEST(H14, TheNewestReadyCopyGoesFirst) {
  passes(Lazy + Environment{{"FERRY_SIM_WAIVE", "H14"}}, [] {
    Gpu G;
    int *Device = G.deviceWords(), *Host = G.hostWords(8);
    hsa_signal_t All = newSignal(8);
    for (int I = 0; I < 8; ++I) {
      Host[I] = I + 1;
      ok(hsa_amd_memory_async_copy(Device, G.Agent, Host + I, G.Agent, 4, 0, nullptr, All));
    }
    await(All);
    EXPECT_EQ(readWord(Device), 1);
  });
}

TEST(H15, ACopyDependsOnALaterOne) {
  for (bool ThroughAQueue : {false, true})
    breaches("H15", {}, [&] {
      Gpu G;
      hsa_signal_t Later = newSignal();
      G.copy(G.deviceWords(), G.hostWords(),
             {ThroughAQueue ? G.Q.submit(barrier({Later})) : Later});
      hsa_amd_memory_async_copy(G.deviceWords(), G.Agent, G.hostWords(), G.Agent, 4, 0, nullptr,
                                Later);
    });
}

TEST(H16, TheCompletionSignalDropsByOne) {
  passes({{"FERRY_SIM_FAIL", "hsa_copy:2"}}, [] {
    Gpu G;
    int *To = G.deviceWords(), *From = G.hostWords();
    hsa_signal_t Done = newSignal(3);
    auto Copy = [&](size_t Bytes, const hsa_signal_t *Dependencies, hsa_signal_t Completion) {
      return hsa_amd_memory_async_copy(To, G.Agent, From, G.Agent, Bytes, 0, Dependencies,
                                       Completion);
    };
    gives(HSA_STATUS_ERROR_INVALID_SIGNAL, Copy(4, nullptr, {}));
    gives(HSA_STATUS_ERROR_INVALID_ARGUMENT, Copy(4, &Done, Done));
    ok(Copy(0, nullptr, Done));
    ok(Copy(4, nullptr, Done));
    while (hsa_signal_load_scacquire(Done) == 3)
      ;
    EXPECT_EQ(hsa_signal_load_scacquire(Done), 2);
    *From = 1;
    EXPECT_LT(await(G.copy(To, From)), 0);
    EXPECT_EQ(readWord(To), 0);
  });
}

TEST(H17, ACopyNeedsAReleaseBeforeIt) {
  auto CopyAfterKernel = [](bool Releases, int Expected) {
    return [=] {
      Gpu G;
      int *Device = G.deviceWords(2), *Host = G.hostWords();
      hsa_signal_t Stored = G.Q.submit(with(AgentRelease, G.packet("store", Device, 5)));
      // The kernel did not write this word.
      await(G.copy(Host, Device + 1, {Stored}));
      await(G.copy(Host, Device, {Releases ? G.Q.submit(barrier({}, {.Barrier = true})) : Stored}));
      EXPECT_EQ(*Host, Expected);
    };
  };
  breaches("H17", {}, CopyAfterKernel(false, 5));
  passes({{"FERRY_SIM_WAIVE", "H17"}}, CopyAfterKernel(false, Junk));
  passes({}, CopyAfterKernel(true, 5));
}

TEST(H17, ACopyNeedsAnAcquireAfterIt) {
  auto KernelAfterCopy = [](Header Fence) {
    return [=] {
      Gpu G;
      int *Device = G.deviceWords(4);
      G.Q.submit(barrier({G.copy(Device + 2, G.hostWords())}, Fence));
      await(G.Q.submit(with(AgentAcquire, G.packet("copy", Device, Device + 2))));
      EXPECT_EQ(readWord(Device), 0);
    };
  };
  breaches("H17", {}, KernelAfterCopy(AgentAcquire));
  passes({}, KernelAfterCopy({}));
  breaches("H17", {}, [] {
    Gpu G;
    auto *Counter = attribute<int *>(G.Kernels.symbol("Counter", G.Agent),
                                     HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ADDRESS);
    await(G.copy(Counter, G.hostWords()));
    await(G.Q.submit(with(AgentAcquire, G.packet("count", G.deviceWords()))));
  });
}

TEST(H18, AFillCountsAlignedWordsOfTheRuntimesMemory) {
  passes(Lazy, [] {
    Gpu G;
    int *Words = G.deviceWords(3), Pageable = 0;
    ok(hsa_amd_memory_fill(Words, 0x01020304, 2));
    EXPECT_EQ(readWord(Words + 1), 0x01020304);
    EXPECT_EQ(readWord(Words + 2), Junk);
    gives(HSA_STATUS_ERROR_INVALID_ARGUMENT,
          hsa_amd_memory_fill(reinterpret_cast<char *>(Words) + 1, 0, 1));
    gives(HSA_STATUS_ERROR_INVALID_ALLOCATION, hsa_amd_memory_fill(Words, 0, 12));
    gives(HSA_STATUS_ERROR_INVALID_ALLOCATION, hsa_amd_memory_fill(&Pageable, 0, 1));
  });
}

TEST(H18, BlockingCallsWaitForNoOtherWork) {
  tallies("counts/blocking_copies", 1, Lazy, [] {
    Gpu G;
    int *Word = G.deviceWords();
    G.launch("store", Word, 5);
    EXPECT_EQ(readWord(Word), Junk);
  });
  breaches("H18", {}, [] {
    Gpu G;
    int *Word = G.deviceWords();
    G.copy(Word, G.hostWords());
    hsa_amd_memory_fill(Word, 0, 1);
  });
}

} // namespace
} // namespace ferry::sim::test
