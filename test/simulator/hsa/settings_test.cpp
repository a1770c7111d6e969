// The settings, and the record.
#include "test/simulator/hsa/harness.h"

namespace ferry::sim::test {
namespace {

Column gpuAttributes(uint32_t Which) {
  ok(hsa_init());
  Column Values;
  for (hsa_agent_t Agent : agents(HSA_DEVICE_TYPE_GPU))
    Values.push_back(textAttribute(Agent, Which));
  return Values;
}

TEST(HsaSettings, TheListGivesItsAmdGpusInOrder) {
  passes(Lazy + machine(" GFX906,sm_90,gfx908,gfx942:xnack+ ,gfx950,gfx1030,gfx1201"), [] {
    EXPECT_EQ(gpuAttributes(HSA_AGENT_INFO_NAME),
              (Column{"gfx906", "gfx908", "gfx942", "gfx950", "gfx1030", "gfx1201"}));
    EXPECT_EQ(gpuAttributes(HSA_AMD_AGENT_INFO_PRODUCT_NAME)[0], "Ferry simulated gfx906");
  });
}

TEST(HsaSettings, VisibleDevicesEndAtTheFirstUnknownOrRepeatedOne) {
  const Environment Three = Lazy + machine("gfx906,sm_90,gfx908,gfx90a");
  std::string Uuid = runInChild(Three, [] {
                       std::fputs(gpuAttributes(HSA_AMD_AGENT_INFO_UUID)[1].c_str(), stdout);
                     }).Output;
  ASSERT_EQ(Uuid.size(), 20U) << Uuid;
  for (const auto &[List, Names] :
       std::vector<std::pair<std::string, Column>>{{"2,0,7,1", {"gfx90a", "gfx906"}},
                                                   {"1,1,0", {"gfx908"}},
                                                   {Uuid + ",0", {"gfx908", "gfx906"}},
                                                   {Uuid.substr(0, 12), {"gfx908"}},
                                                   {"", {}}})
    passes(Three + Environment{{"ROCR_VISIBLE_DEVICES", List}},
           [&] { EXPECT_EQ(gpuAttributes(HSA_AGENT_INFO_NAME), Names); });
}

TEST(HsaSettings, ABadValueIsNamedWithItsRemedy) {
  const struct {
    const char *Name, *Value, *Remedy;
  } Cases[] = {
      {"FERRY_SIMULATE", "mi300", "gfx90a"},
      {"FERRY_SIMULATE", "gfx803", "are gfx900"},
      {"FERRY_SIMULATE", "gfx90a:xnack", "with a sign"},
      {"FERRY_SIMULATE", "gfx1100:xnack-", "that the chip has"},
      {"FERRY_SIM_WAIVE", "H47", "H1 to H46"},
      {"FERRY_SIM_PROFILE", "tiny", "small-ring"},
      {"FERRY_SIM_FAIL", "hsa_launch:1", "hsa_dispatch"},
      {"FERRY_SIM_FAIL", "hsa_signal_load_relaxed:1", "returns a status"},
      {"FERRY_SIM_FAIL", "hsa_init:1:oops", "such as OUT_OF_RESOURCES"},
  };
  for (const auto &[Name, Value, Remedy] : Cases)
    dies(std::string(Name) + ": cannot use '.*" + Remedy, Environment{{Name, Value}} + Lazy,
         [] { hsa_init(); });
}

TEST(HsaSettings, ChosenCallsFail) {
  passes({{"FERRY_SIM_FAIL", "cuInit:1,hsa_init:1,hsa_init:3:invalid_agent"}}, [] {
    gives(HSA_STATUS_ERROR_OUT_OF_RESOURCES, hsa_init());
    ok(hsa_init());
    gives(HSA_STATUS_ERROR_INVALID_AGENT, hsa_init());
  });
}

TEST(HsaSettings, EagerWorkIsDoneWhenTheDoorbellReturns) {
  passes(Eager, [] {
    Gpu G;
    int *Word = G.hostWords();
    G.launch("store", Word, 3);
    EXPECT_EQ(*Word, 3);
  });
}

TEST(HsaSettings, LazyWorkThatNobodyWaitsForRunsInTheEnd) {
  passes(Lazy, [] {
    Gpu G;
    int *Word = G.hostWords();
    G.Q.submit(barrier({G.copy(G.deviceWords(), G.hostWords())}));
    G.launch("store", Word, 3);
    awaitFlag(*Word);
    EXPECT_EQ(*Word, 3);
  });
}

TEST(HsaSettings, SerialRunsTheOldestFirst) {
  passes(Lazy + profile("serial"), [] {
    Gpu G;
    int *Log = G.hostWords(13);
    for (int Id = 0; Id < 11; ++Id)
      G.launch("sign", Log, Id);
    G.run("sign", Log, 11);
    EXPECT_EQ(Log[0], 12);
    EXPECT_TRUE(std::is_sorted(Log + 1, Log + 13));
  });
}

TEST(HsaRecord, ShowsDispatchesAndWhatIsLeft) {
  Outcome Result = runInChild(Lazy, [] {
    Gpu G(1);
    Queue Second(G.Agent);
    int *Words = G.deviceWords(66);
    await(G.Q.submit(G.packet("store", {Gpu::word(Words), 7}, {2, 33})));
    onAnotherThread([&] { await(Second.submit(G.packet("nothing"))); });
    std::printf("[%lu,7]", Gpu::word(Words));
  });
  ASSERT_EQ(Result.Status, 0) << Result.Output;
  EXPECT_EQ(column(Result, "launch", "kernel"), (Column{"\"store\"", "\"nothing\""}));
  EXPECT_EQ(column(Result, "launch", "thread"), (Column{"1", "2"}));
  EXPECT_EQ(column(Result, "launch", "stream"), (Column{"1", "2"}));
  EXPECT_EQ(column(Result, "launch", "device"), (Column{"1", "1"}));
  EXPECT_EQ(column(Result, "launch", "grid").at(0), "[2,1,1]");
  EXPECT_EQ(column(Result, "launch", "block").at(0), "[33,1,1]");
  EXPECT_EQ(column(Result, "launch", "params").at(0), Result.Output);
  EXPECT_EQ(column(Result, "end", "id"), (Column{"1", "2"}));
  EXPECT_EQ(column(Result, "summary", "calls/hsa_dispatch"), Column{"2"});
  EXPECT_EQ(column(Result, "summary", "alive/queues"), Column{"2"});
  EXPECT_EQ(column(Result, "summary", "alive/device_bytes"), Column{"264"});
}

} // namespace
} // namespace ferry::sim::test
