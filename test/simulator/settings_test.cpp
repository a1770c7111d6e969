// The settings, and the record.
#include "test/simulator/harness.h"

namespace ferry::sim::test {
namespace {

std::vector<std::string> deviceNames() {
  int Count = 0;
  ok(cuInit(0));
  ok(cuDeviceGetCount(&Count));
  std::vector<std::string> Names;
  for (int Ordinal = 0; Ordinal < Count; ++Ordinal) {
    char Name[64];
    ok(cuDeviceGetName(Name, sizeof(Name), Ordinal));
    Names.emplace_back(Name);
  }
  return Names;
}

TEST(Harness, AFailedCheckInAScenarioIsNoticed) {
  Outcome Result = runInChild({}, [] { ok(cuInit(1)); });
  EXPECT_EQ(Result.Status, 1);
  EXPECT_NE(Result.Output.find("got CUDA_ERROR_INVALID_VALUE"), std::string::npos);
}

TEST(Settings, DevicesAreReadAsPeopleTypeThem) {
  passes({{"FERRY_SIMULATE", " SM_80 ,sm_90a, "}, {"FERRY_SIM_MODE", " Eager"}}, [] {
    EXPECT_EQ(deviceNames(),
              (std::vector<std::string>{"Ferry simulated sm_80", "Ferry simulated sm_90"}));
  });
}

TEST(Settings, VisibleDevicesEndAtTheFirstUnknownOne) {
  passes({{"FERRY_SIMULATE", "sm_75,sm_80,sm_90"}, {"CUDA_VISIBLE_DEVICES", "2,0,7,1"}}, [] {
    EXPECT_EQ(deviceNames(),
              (std::vector<std::string>{"Ferry simulated sm_90", "Ferry simulated sm_75"}));
  });
  for (const char *None : {"", "-1"})
    passes({{"CUDA_VISIBLE_DEVICES", None}}, [] { gives(CUDA_ERROR_NO_DEVICE, cuInit(0)); });
}

TEST(Settings, SizesTakeUnits) {
  for (auto [Text, Bytes] : {std::pair("4096", 4096U), std::pair("1M", 1U << 20),
                             std::pair("512 MiB", 512U << 20), std::pair("1.5gb", 3U << 29)})
    passes(Lazy + Environment{{"FERRY_SIM_MEMORY", Text}}, [Bytes] {
      size_t Total = 0;
      ok(cuInit(0));
      ok(cuDeviceTotalMem(&Total, 1));
      EXPECT_EQ(Total, Bytes);
    });
}

TEST(Settings, ABadValueIsNamedWithItsRemedy) {
  const struct {
    const char *Name, *Value, *Remedy;
  } Cases[] = {
      {"FERRY_SIMULATE", "h100", "such as sm_80,sm_90"},
      {"FERRY_SIMULATE", "sm_9", "from sm_70"},
      {"FERRY_SEED", "-1", "whole number"},
      {"FERRY_SIM_MODE", "fast", "lazy or eager"},
      {"FERRY_SIM_WAIVE", "C53", "C1 to C52"},
      {"FERRY_SIM_WAIVE", "ALL", "C1 to C52"},
      {"FERRY_SIM_MEMORY", "12 apples", "512MiB"},
      {"FERRY_SIM_MEMORY", "0", "512MiB"},
      {"FERRY_SIM_WATCHDOG", "soon", "500ms"},
      {"FERRY_SIM_PROFILE", "ancient", "old-driver"},
      {"FERRY_SIM_FAIL", "cuLaunchKernel:0", "FUNCTION:N"},
      {"FERRY_SIM_RECORD", "/", "a file that can be written"},
  };
  for (const auto &[Name, Value, Remedy] : Cases)
    dies(std::string(Name) + ": cannot use '" + Value + "': .*" + Remedy,
         Environment{{Name, Value}} + Lazy, [] { cuInit(0); });
  dies("FERRY_SIM_FAIL: cannot use 'cuLaunch'", {{"FERRY_SIM_FAIL", "cuLaunch:1"}},
       [] { cuInit(0); });
  dies("FERRY_SIM_FAIL: cannot use 'OOPS'", {{"FERRY_SIM_FAIL", "cuInit:1:oops"}},
       [] { cuInit(0); });
}

TEST(Settings, ChosenCallsFail) {
  passes(
      {{"FERRY_SIM_FAIL", "cuMemAlloc_v2:2, cuLaunchKernel:1, cuLaunchKernel:3:illegal_address"}},
      [] {
        Gpu G;
        CUdeviceptr Address = deviceWords();
        gives(CUDA_ERROR_OUT_OF_MEMORY, cuMemAlloc(&Address, 4));
        ok(cuMemAlloc(&Address, 4));
        gives(CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES, G.launch("nothing", {}));
        ok(G.launch("nothing", {}));
        gives(CUDA_ERROR_ILLEGAL_ADDRESS, G.launch("nothing", {}));
        gives(CUDA_ERROR_ILLEGAL_ADDRESS, cuStreamSynchronize(G.Stream));
      });
}

TEST(Settings, EagerWorkIsDoneWhenTheCallReturns) {
  passes(Eager, [] {
    Gpu G;
    int *Word = pinned();
    ok(G.launch("store", {}, Word, 3));
    EXPECT_EQ(*Word, 3);
    ok(cuStreamQuery(G.Stream));
  });
}

TEST(Errors, EveryCodeHasANameAndADescription) {
  passes(Lazy, [] {
    const char *Text = nullptr;
    ok(cuGetErrorName(CUDA_ERROR_NOT_MAPPED_AS_ARRAY, &Text));
    EXPECT_STREQ(Text, "CUDA_ERROR_NOT_MAPPED_AS_ARRAY");
    ok(cuGetErrorString(CUDA_ERROR_OUT_OF_MEMORY, &Text));
    EXPECT_STREQ(Text, "out of memory");
    gives(CUDA_ERROR_INVALID_VALUE, cuGetErrorName(static_cast<CUresult>(998), &Text));
    EXPECT_EQ(Text, nullptr);
  });
}

TEST(Record, ShowsLaunchesTheirOverlapAndWhatIsLeft) {
  Outcome Result = runInChild(Lazy, [] {
    Gpu G("basic", 1);
    int *Words = pinned(3);
    G.kernel("store");
    ok(G.launch("await", {}, Words, Words + 1, Words + 2));
    while (!Words[0])
      gives(CUDA_ERROR_NOT_READY, cuStreamQuery(G.Stream));
    onAnotherThread([&] {
      ok(cuCtxSetCurrent(G.Context));
      ok(G.launchOn(newStream(), "store", {}, Words + 1, -1));
    });
    ok(cuCtxSynchronize());
    ok(G.run("nothing", {2, 33}));
    std::printf("[%lu,4294967295]", reinterpret_cast<uintptr_t>(Words + 1));
  });
  ASSERT_EQ(Result.Status, 0) << Result.Output;
  EXPECT_EQ(column(Result, "launch", "kernel"), (Column{"\"await\"", "\"store\"", "\"nothing\""}));
  EXPECT_EQ(column(Result, "launch", "thread"), (Column{"1", "2", "1"}));
  EXPECT_EQ(column(Result, "launch", "stream"), (Column{"1", "2", "1"}));
  EXPECT_EQ(column(Result, "launch", "device"), (Column{"1", "1", "1"}));
  EXPECT_EQ(column(Result, "launch", "grid").back(), "[2,1,1]");
  EXPECT_EQ(column(Result, "launch", "block").back(), "[33,1,1]");
  EXPECT_EQ(column(Result, "launch", "params").at(1), Result.Output);
  std::string Events;
  for (const std::string &Line : Result.Record)
    if (field(Line, "event") != "\"compile\"")
      Events += field(Line, "event").substr(1, 2) + field(Line, "id") + ' ';
  EXPECT_TRUE(Events.starts_with("in la1 st1 la2 st2 en")) << Events;
  EXPECT_TRUE(Events.ends_with("la3 st3 en3 su ")) << Events;
  EXPECT_EQ(field(Result.Record.back(), "calls/cuLaunchKernel"), "3");
  EXPECT_EQ(field(Result.Record.back(), "alive/streams"), "2");
  EXPECT_EQ(field(Result.Record.back(), "alive/pinned_bytes"), "12");
}

TEST(Record, SurvivesAnAbnormalExitAndKeepsUsersTextAsText) {
  Outcome Result = runInChild(Eager, [] {
    Gpu G;
    CUfunction Function = nullptr;
    ok(G.launch("nothing", {}));
    cuModuleGetFunction(&Function, G.Module, "\"}\n\\\xff");
    _exit(3);
  });
  EXPECT_EQ(Result.Status, 3);
  EXPECT_EQ(column(Result, "end", "id"), Column{"1"});
  EXPECT_EQ(column(Result, "refusal", "reason"), Column{R"("the module has no kernel '\"}\n\\)"
                                                        "\uFFFD'\""});
}

} // namespace
} // namespace ferry::sim::test
