// H1 to H5: start-up and agents.
#include "test/simulator/hsa/harness.h"

#include <dlfcn.h>
#include <set>
#include <sys/wait.h>

namespace ferry::sim::test {
namespace {

TEST(H1, BothNamesHaveTheVersionedSymbols) {
  for (const char *Name : {"/libhsa-runtime64.so", "/libhsa-runtime64.so.1"}) {
    void *Library = dlopen((SIMULATOR_DIR + std::string(Name)).c_str(), RTLD_NOW);
    ASSERT_NE(Library, nullptr) << dlerror();
    EXPECT_EQ(dlvsym(Library, "hsa_init", "ROCR_1"), reinterpret_cast<void *>(hsa_init));
  }
}

TEST(H1, InitFailsWithoutAGpu) {
  for (const Environment &Settings : {profile("no-device"), machine("sm_90")})
    passes(Settings + Lazy, [] { gives(HSA_STATUS_ERROR_OUT_OF_RESOURCES, hsa_init()); });
}

TEST(H1, AnOldRuntimeLacksNewAttributes) {
  constexpr uint32_t ClockRate = 0xA016, NearestCpu = 0xA113;
  passes(Lazy, [] {
    Gpu G;
    EXPECT_EQ(attribute<uint64_t>(G.Agent, ClockRate), 100'000'000U);
    EXPECT_EQ(attribute(attribute<hsa_agent_t>(G.Agent, NearestCpu), HSA_AGENT_INFO_DEVICE),
              HSA_DEVICE_TYPE_CPU);
  });
  passes(Lazy + profile("old-driver"), [] {
    ok(hsa_init());
    uint64_t Value = 0;
    for (uint32_t Which : {ClockRate, NearestCpu, 0xAFFFU})
      gives(HSA_STATUS_ERROR_INVALID_ARGUMENT, ask(agents(HSA_DEVICE_TYPE_GPU)[0], Which, &Value));
  });
}

TEST(H2, InitAndShutDownAreCounted) {
  passes({}, [] {
    hsa_signal_t Signal{};
    gives(HSA_STATUS_ERROR_NOT_INITIALIZED, hsa_signal_create(1, 0, nullptr, &Signal));
    ok(hsa_init());
    Gpu G;
    ok(hsa_shut_down());
    G.run("nothing");
    ok(hsa_shut_down());
    gives(HSA_STATUS_ERROR_NOT_INITIALIZED, hsa_shut_down());
    Gpu().run("nothing");
  });
}

TEST(H2, HandlesDieWithTheRuntime) {
  breaches("H2", Lazy, [] {
    ok(hsa_init());
    hsa_signal_t Signal = newSignal();
    ok(hsa_shut_down());
    hsa_signal_load_scacquire(Signal);
  });
}

TEST(H2, ShuttingDownWithWorkInFlight) {
  breaches("H2", {}, [] {
    Gpu G;
    G.launch("nothing");
    hsa_shut_down();
  });
}

TEST(H2, ShuttingDownFromAHandler) {
  breaches("H2", Lazy, [] {
    ok(hsa_init());
    auto Handler = [](hsa_signal_value_t, void *) { return hsa_shut_down() != HSA_STATUS_SUCCESS; };
    hsa_amd_signal_async_handler(newSignal(0), HSA_SIGNAL_CONDITION_EQ, 0, Handler, nullptr);
    awaitFlag(0);
  });
}

TEST(H2, TheRuntimeWorksDuringExit) {
  tallies("alive/signals", 0, Lazy, [] {
    static hsa_signal_t Signal;
    std::atexit([] { ok(hsa_signal_destroy(Signal)); });
    ok(hsa_init());
    Signal = newSignal();
  });
}

TEST(H3, AForkedChildUsesItsParentsSignal) {
  prints("breach of rule H3: hsa_signal_load", Lazy, [] {
    ok(hsa_init());
    hsa_signal_t Signal = newSignal(0);
    if (fork() == 0)
      _exit(hsa_signal_load_scacquire(Signal));
    int Status = 0;
    wait(&Status);
    EXPECT_EQ(WEXITSTATUS(Status), SimulatorFailure);
  });
}

TEST(H4, OtherAgentsLieAnywhereAmongTheGpus) {
  std::set<std::string> Orders;
  for (int Seed = 1; Seed <= 6; ++Seed) {
    Outcome Result = runInChild({{"FERRY_SEED", std::to_string(Seed)}}, [] {
      ok(hsa_init());
      std::vector<hsa_agent_t> All, Gpus = agents(HSA_DEVICE_TYPE_GPU);
      ok(hsa_iterate_agents(collect, &All));
      for (hsa_agent_t A : All)
        std::printf("%u", attribute(A, HSA_AGENT_INFO_DEVICE));
      EXPECT_EQ(All.size(), 5U);
      EXPECT_EQ(agents(HSA_DEVICE_TYPE_CPU).size(), 2U);
      EXPECT_EQ(textAttribute(Gpus.at(0), HSA_AGENT_INFO_NAME), "gfx90a");
      EXPECT_EQ(textAttribute(Gpus.at(1), HSA_AGENT_INFO_NAME), "gfx1100");
    });
    EXPECT_EQ(Result.Status, 0) << Result.Output;
    Orders.insert(Result.Output);
  }
  EXPECT_GT(Orders.size(), 2U);
}

TEST(H4, ACallbacksStatusEndsTheIteration) {
  passes(Lazy, [] {
    ok(hsa_init());
    int Calls = 0;
    auto Stop = [](hsa_agent_t, void *Count) {
      ++*static_cast<int *>(Count);
      return HSA_STATUS_INFO_BREAK;
    };
    gives(HSA_STATUS_INFO_BREAK, hsa_iterate_agents(Stop, &Calls));
    EXPECT_EQ(Calls, 1);
  });
}

TEST(H5, AnswersHaveTheirExactWidth) {
  passes(Lazy, [] {
    ok(hsa_init());
    for (auto [Which, Width] : {std::pair<uint32_t, size_t>(HSA_AGENT_INFO_WORKGROUP_MAX_DIM, 6),
                                {HSA_AGENT_INFO_FAST_F16_OPERATION, 1},
                                {HSA_AGENT_INFO_WAVEFRONT_SIZE, 4},
                                {HSA_AGENT_INFO_NAME, 64}}) {
      std::string Buffer(100, '?');
      ok(ask(agents(HSA_DEVICE_TYPE_GPU)[0], Which, Buffer.data()));
      EXPECT_EQ(Buffer.find('?'), Width) << Which;
    }
  });
}

TEST(H5, TheKernelDecidesTheWidthOfAWave) {
  passes(Lazy, [] {
    for (auto [Ordinal, Name, Own, Lanes] :
         {std::tuple(0, "", 64U, 64), {1, "", 32U, 32}, {1, "wave64", 32U, 64}}) {
      Gpu G(Ordinal, Name);
      int *Result = G.hostWords();
      await(G.Q.submit(G.packet("lanes", {Gpu::word(Result)}, {1, 64})));
      EXPECT_EQ(*Result, Lanes);
      EXPECT_EQ(attribute(G.Agent, HSA_AGENT_INFO_WAVEFRONT_SIZE), Own);
    }
  });
}

} // namespace
} // namespace ferry::sim::test
