// H6 to H12: pools, access rights and locked memory.
#include "test/simulator/hsa/harness.h"

#include <set>

namespace ferry::sim::test {
namespace {

hsa_amd_memory_pool_access_t accessOf(hsa_agent_t Visitor, hsa_amd_memory_pool_t Pool) {
  hsa_amd_memory_pool_access_t Access{};
  ok(hsa_amd_agent_memory_pool_get_info(Visitor, Pool, HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS,
                                        &Access));
  return Access;
}

int *lock(int *Host, size_t Words = 1) {
  void *Alias = nullptr;
  ok(hsa_amd_memory_lock(Host, Words * sizeof(int), nullptr, 0, &Alias));
  return static_cast<int *>(Alias);
}

TEST(H6, PoolsComeInAnyOrderAndNotAllAllocate) {
  std::set<std::string> Firsts;
  for (int Seed = 1; Seed <= 8; ++Seed) {
    Outcome Result = runInChild({{"FERRY_SEED", std::to_string(Seed)}}, [] {
      ok(hsa_init());
      hsa_agent_t Agent = agents(HSA_DEVICE_TYPE_GPU)[0];
      std::vector<hsa_amd_memory_pool_t> All;
      ok(hsa_amd_agent_iterate_memory_pools(Agent, collect, &All));
      std::printf("%d", All.at(0).handle == pool(Agent, Coarse).handle);
      void *Address = nullptr;
      gives(HSA_STATUS_ERROR_INVALID_ALLOCATION,
            hsa_amd_memory_pool_allocate(pool(Agent, Group), 4, 0, &Address));
    });
    EXPECT_EQ(Result.Status, 0) << Result.Output;
    Firsts.insert(Result.Output);
  }
  EXPECT_EQ(Firsts.size(), 2U);
}

TEST(H7, AllocationsTakeWholePagesAndAreFreedByTheirBase) {
  tallies("counts/pool_allocations", 2, Lazy + Environment{{"FERRY_SIM_MEMORY", "8K"}}, [] {
    ok(hsa_init());
    hsa_agent_t Agent = agents(HSA_DEVICE_TYPE_GPU)[0];
    int *First = allocate(Agent, Coarse, 2);
    EXPECT_EQ(readWord(allocate(Agent, Coarse)), Junk);
    void *Address = nullptr;
    for (auto [Bytes, Status] : {std::pair(0, HSA_STATUS_ERROR_INVALID_ARGUMENT),
                                 {1, HSA_STATUS_ERROR_OUT_OF_RESOURCES},
                                 {8193, HSA_STATUS_ERROR_INVALID_ALLOCATION}})
      gives(Status, hsa_amd_memory_pool_allocate(pool(Agent, Coarse), Bytes, 0, &Address));
    gives(HSA_STATUS_ERROR_INVALID_ALLOCATION, hsa_amd_memory_pool_free(First + 1));
    ok(hsa_amd_memory_pool_free(First));
    gives(HSA_STATUS_ERROR_INVALID_ALLOCATION, hsa_amd_memory_pool_free(First));
  });
}

TEST(H7, FreeingDoesNotWait) {
  breaches("H7", {}, [] {
    Gpu G;
    int *Word = G.deviceWords();
    G.copy(Word, G.hostWords());
    hsa_amd_memory_pool_free(Word);
  });
  breaches("H7", Eager, [] {
    Gpu G;
    int *Word = G.deviceWords();
    G.launch("store", Word, 1);
    hsa_amd_memory_pool_free(Word);
  });
  prints("is in freed memory", Lazy, [] {
    Gpu G;
    int *Word = G.deviceWords();
    faultsAt(Word, G, [&] {
      hsa_signal_t Done = G.launch("store", Word, 1);
      ok(hsa_amd_memory_pool_free(Word));
      return Done;
    });
  });
}

TEST(H7, TheHostTouchesFreedMemory) {
  breaches("H7", Lazy, [] {
    int *Word = Gpu().hostWords();
    ok(hsa_amd_memory_pool_free(Word));
    setFlag(*Word);
  });
}

TEST(H8, HostPoolsAreClosedToAGpuAtFirst) {
  prints("to which this device has no access", {}, [] {
    Gpu G;
    EXPECT_EQ(accessOf(G.Agent, pool(G.Cpu, Fine)),
              HSA_AMD_MEMORY_POOL_ACCESS_DISALLOWED_BY_DEFAULT);
    int *Word = allocate(G.Cpu, Fine);
    faultsAt(Word, G, [&] { return G.launch("store", Word, 1); });
  });
  prints("no access to the arguments", {}, [] {
    Gpu G;
    Dispatch P = G.packet("count", G.deviceWords());
    ok(hsa_amd_agents_allow_access(1, &G.Cpu, nullptr, P.kernarg_address));
    faultsAt(P.kernarg_address, G, [&] { return G.Q.submit(P); });
  });
}

TEST(H8, TheHostTouchesDeviceMemory) {
  breaches("H8", Lazy, [] { setFlag(*Gpu().deviceWords()); });
}

TEST(H8, PeersHaveToAskAndMayBeRefused) {
  passes({}, [] {
    Gpu G, Peer(1);
    int *Word = G.deviceWords();
    ok(hsa_amd_agents_allow_access(1, &Peer.Agent, nullptr, Word));
    Peer.run("store", Word, 3);
    EXPECT_EQ(readWord(Word), 3);
  });
  passes(Lazy + profile("no-peers"), [] {
    Gpu G, Peer(1);
    EXPECT_EQ(accessOf(Peer.Agent, pool(G.Agent, Coarse)),
              HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED);
    gives(HSA_STATUS_ERROR_OUT_OF_RESOURCES,
          hsa_amd_agents_allow_access(1, &Peer.Agent, nullptr, G.deviceWords()));
  });
}

TEST(H9, ANewListReplacesTheOld) {
  prints("to which this device has no access", {}, [] {
    Gpu G, Other(1);
    int *Word = G.hostWords();
    uint32_t Flags = 0;
    gives(HSA_STATUS_ERROR_INVALID_ARGUMENT,
          hsa_amd_agents_allow_access(1, &Other.Agent, &Flags, Word));
    G.run("store", Word, 1);
    ok(hsa_amd_agents_allow_access(1, &Other.Agent, nullptr, Word));
    faultsAt(Word, G, [&] { return G.launch("store", Word, 2); });
  });
  breaches("H9", Lazy, [] {
    Gpu G;
    int *Word = G.hostWords();
    G.copy(Word, G.deviceWords());
    hsa_amd_agents_allow_access(1, &G.Cpu, nullptr, Word);
  });
}

TEST(H10, ARunningKernelSharesOnlyFineGrainedMemory) {
  passes({}, [] {
    Gpu G;
    int *Shared = G.hostWords(2), *Private = G.hostWords(1, Coarse);
    hsa_signal_t Done = G.launch("await", Private, Shared, Shared + 1);
    // Enough polls for the kernel to have begun to spin.
    for (int Poll = 0; Poll < 10; ++Poll)
      EXPECT_EQ(hsa_signal_load_scacquire(Done), 1);
    EXPECT_EQ(*Private, 0);
    setFlag(*Shared, 7);
    await(Done);
    EXPECT_EQ(*Private, 1);
    EXPECT_EQ(Shared[1], 7);
  });
  prints("deadlock in kernel 'await'", Impatient + Eager, [] {
    Gpu G;
    int *Private = G.hostWords(3, Coarse);
    G.launch("await", Private, Private + 1, Private + 2);
    setFlag(Private[1]);
    awaitFlag(G.Q.Error);
  });
}

TEST(H11, LockedMemoryHasAnAddressOfItsOwn) {
  prints("host memory that is not mapped", {}, [] {
    Gpu G;
    int Host[2] = {4, 0};
    int *Alias = lock(Host, 2);
    for (int Round = 0; Round < 2; ++Round, ++Host[0]) {
      G.run("copy", Alias + 1, Alias);
      EXPECT_EQ(Host[1], Host[0]);
    }
    hsa_amd_pointer_info_t Info{};
    Info.size = sizeof(Info);
    ok(hsa_amd_pointer_info(Host + 1, &Info, nullptr, nullptr, nullptr));
    EXPECT_EQ(Info.type, HSA_EXT_POINTER_TYPE_LOCKED);
    EXPECT_EQ(Info.agentBaseAddress, Alias);
    EXPECT_EQ(Info.hostBaseAddress, Host);
    faultsAt(Host, G, [&] { return G.launch("store", Host, 1); });
  });
}

TEST(H11, MemoryThatIsLockedInPlaceIsUnknownToTheRuntime) {
  passes(profile("svm-locks"), [] {
    Gpu G;
    int Host = 0;
    EXPECT_EQ(lock(&Host), &Host);
    G.run("store", &Host, 2);
    EXPECT_EQ(Host, 2);
    hsa_amd_pointer_info_t Info{};
    Info.size = sizeof(Info);
    ok(hsa_amd_pointer_info(&Host, &Info, nullptr, nullptr, nullptr));
    EXPECT_EQ(Info.type, HSA_EXT_POINTER_TYPE_UNKNOWN);
    ok(hsa_amd_memory_unlock(&Host));
  });
}

TEST(H11, EachLockIsUndoneOnceAfterItsWork) {
  static int Host;
  breaches("H11", {}, [] {
    Gpu G;
    G.copy(G.deviceWords(), lock(&Host));
    hsa_amd_memory_unlock(&Host);
  });
  dies("breach of rule H11: .*no locked range", Lazy, [] {
    ok(hsa_init());
    lock(&Host);
    ok(hsa_amd_memory_unlock(&Host));
    hsa_amd_memory_unlock(&Host);
  });
  tallies("alive/registered_allocations", 0, {}, [] {
    Gpu G;
    EXPECT_EQ(lock(&Host), lock(&Host));
    ok(hsa_amd_memory_unlock(&Host));
    G.run("store", lock(&Host), 2);
    ok(hsa_amd_memory_unlock(&Host));
    ok(hsa_amd_memory_unlock(&Host));
  });
}

TEST(H12, PageableMemoryNeedsXnack) {
  static int Host;
  auto IsEnabled = [] {
    bool Enabled = false;
    ok(hsa_system_get_info(static_cast<hsa_system_info_t>(0x206), &Enabled));
    return Enabled;
  };
  const Environment Xnack{{"HSA_XNACK", "1"}};
  for (const Environment &Settings : {Xnack, machine("gfx90a:xnack+")})
    passes(Settings + Lazy, [&] {
      Gpu().run("store", &Host, 3);
      EXPECT_EQ(Host, 3);
      EXPECT_TRUE(IsEnabled());
    });
  for (const Environment &Settings : {Environment{}, Xnack + machine("gfx1100")})
    prints("host memory that is not mapped", Settings + Lazy, [&] {
      Gpu G;
      EXPECT_FALSE(IsEnabled());
      faultsAt(&Host, G, [&] { return G.launch("store", &Host, 3); });
    });
}

} // namespace
} // namespace ferry::sim::test
