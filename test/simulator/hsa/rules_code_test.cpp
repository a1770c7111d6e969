// H39 to H43: code objects, their symbols, and the errors of their kernels.
#include "test/simulator/hsa/harness.h"

#include <csignal>
#include <random>
#include <sys/resource.h>

namespace ferry::sim::test {
namespace {

hsa_status_t tryToLoad(const char *Name) {
  ok(hsa_init());
  return Code(Name).load(agents(HSA_DEVICE_TYPE_GPU)[0]);
}

void aborts(const std::string &Message, const Environment &Settings, const Scenario &Body) {
  Outcome Result = runInChild(Settings, [&] {
    const rlimit NoCore{};
    setrlimit(RLIMIT_CORE, &NoCore);
    Body();
  });
  EXPECT_EQ(Result.Status, -SIGABRT);
  EXPECT_NE(Result.Output.find(Message), std::string::npos) << Result.Output;
}

TEST(H39, AddressesComeWithTheFreezeAndNothingLoadsAfterIt) {
  passes(Lazy, [] {
    Gpu G;
    Code Second("gfx90a");
    ok(Second.load(G.Agent));
    auto Addresses = [&] {
      return (attribute<uint64_t>(Second.symbol("count.kd", G.Agent),
                                  HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT) != 0) +
             (attribute<uint64_t>(Second.symbol("Counter", G.Agent),
                                  HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ADDRESS) != 0);
    };
    EXPECT_EQ(Addresses(), 0);
    ok(hsa_executable_freeze(Second.Executable, nullptr));
    EXPECT_EQ(Addresses(), 2);
    gives(HSA_STATUS_ERROR_FROZEN_EXECUTABLE, Second.load(G.Agent));
    gives(HSA_STATUS_ERROR_FROZEN_EXECUTABLE, hsa_executable_freeze(Second.Executable, nullptr));
  });
}

TEST(H39, AnUndefinedVariable) {
  passes(Lazy, [] { gives(HSA_STATUS_ERROR_VARIABLE_UNDEFINED, tryToLoad("undefined")); });
}

TEST(H39, BytesOutliveTheReaderAndTheReaderTheExecutable) {
  tallies("alive/readers", 0, {}, [] {
    Gpu G;
    G.run("nothing");
    ok(hsa_executable_destroy(G.Kernels.Executable));
    ok(hsa_code_object_reader_destroy(G.Kernels.Reader));
  });
  dies("breach of rule H39: .*before an executable", Lazy,
       [] { hsa_code_object_reader_destroy(Gpu().Kernels.Reader); });
  dies("breach of rule H39: .*bytes", Lazy, [] {
    Gpu G;
    ok(hsa_executable_destroy(G.Kernels.Executable));
    G.Kernels.Bytes[100] ^= 1;
    hsa_code_object_reader_destroy(G.Kernels.Reader);
  });
}

TEST(H39, AnExecutableIsDestroyedBeforeItsKernelsEnd) {
  dies("breach of rule H39: .*nothing has waited", {}, [] {
    Gpu G;
    G.launch("nothing");
    hsa_executable_destroy(G.Kernels.Executable);
  });
  dies("breach of rule H39: a dispatch", {}, [] {
    Gpu G;
    Dispatch P = G.packet("nothing");
    ok(hsa_executable_destroy(G.Kernels.Executable));
    G.Q.submit(P);
  });
}

TEST(H40, ProcessorFeaturesAndVersionMustFit) {
  constexpr uint32_t Fits = HSA_STATUS_SUCCESS, Other = HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS;
  constexpr uint32_t TooNew = HSA_STATUS_ERROR_INVALID_CODE_OBJECT;
  const struct {
    const char *Gpu, *Profile, *Code;
    uint32_t Status;
  } Cases[] = {
      {"gfx908", "", "gfx90a", Other},
      {"gfx90a", "", "xnack-off", Fits},
      {"gfx90a", "", "xnack-on", Other},
      {"gfx90a:xnack+", "", "xnack-on", Fits},
      {"gfx90a:xnack+", "", "xnack-off", Other},
      {"gfx1101", "", "gfx11-generic", Fits},
      {"gfx1201", "", "gfx11-generic", Other},
      {"gfx90a", "old-driver", "version-5", Fits},
      {"gfx90a", "old-driver", "gfx90a", TooNew},
      {"gfx1100", "old-driver", "gfx11-generic", TooNew},
  };
  for (const auto &Case : Cases)
    passes(Lazy + machine(Case.Gpu) + profile(Case.Profile), [&] {
      SCOPED_TRACE(std::string(Case.Code) + " on " + Case.Gpu);
      gives(Case.Status, tryToLoad(Case.Code));
    });
}

TEST(H40, AnAgentListsItsGenericTargetAfterItsOwn) {
  const std::string Triple = "amdgcn-amd-amdhsa--";
  passes(Lazy + machine("gfx90a:sramecc-,gfx942,gfx1100"), [&] {
    ok(hsa_init());
    std::vector<hsa_agent_t> Gpus = agents(HSA_DEVICE_TYPE_GPU);
    EXPECT_EQ(isaNames(Gpus[0]), Column{Triple + "gfx90a:sramecc-:xnack-"});
    EXPECT_EQ(isaNames(Gpus[1]), (Column{Triple + "gfx942:sramecc+:xnack-",
                                         Triple + "gfx9-4-generic:sramecc+:xnack-"}));
    EXPECT_EQ(isaNames(Gpus[2]), (Column{Triple + "gfx1100", Triple + "gfx11-generic"}));
  });
  passes(Lazy + profile("old-driver"), [&] {
    ok(hsa_init());
    EXPECT_EQ(isaNames(agents(HSA_DEVICE_TYPE_GPU)[1]), Column{Triple + "gfx1100"});
  });
}

TEST(H40, ACodeObjectThatIsCutShortIsRefused) {
  passes(Lazy, [] {
    ok(hsa_init());
    Code Cut("gfx90a");
    std::mt19937 Dice(1); // NOLINT(bugprone-random-generator-seed): the test is repeatable.
    for (int Round = 0; Round < 20; ++Round) {
      size_t Bytes = 1 + Dice() % (Round % 2 ? 64 : Cut.Bytes.size() / 2);
      ok(hsa_code_object_reader_create_from_memory(Cut.Bytes.data(), Bytes, &Cut.Reader));
      gives(HSA_STATUS_ERROR_INVALID_CODE_OBJECT, Cut.load(agents(HSA_DEVICE_TYPE_GPU)[0]));
    }
  });
  prints("no embedded IR.*ferry-cc", Lazy,
         [] { gives(HSA_STATUS_ERROR, tryToLoad("without-ir")); });
}

TEST(H41, ATrapKillsItsQueueAndNoOther) {
  prints("kernel 'trap'", {}, [] {
    Gpu G;
    Queue Other(G.Agent);
    G.Q.rejects(HSA_STATUS_ERROR_EXCEPTION, G.packet("trap"));
    hsa_signal_t Never = G.launch("nothing");
    await(Other.submit(G.packet("nothing")));
    for (int Poll = 0; Poll < 10; ++Poll)
      EXPECT_EQ(hsa_signal_load_scacquire(Never), 1);
    ok(hsa_queue_destroy(G.Q.Raw));
  });
}

TEST(H41, WithoutACallbackTheProcessAborts) {
  aborts("no callback for HSA_STATUS_ERROR_EXCEPTION", {}, [] {
    Gpu G;
    ok(hsa_queue_create(G.Agent, 64, HSA_QUEUE_TYPE_MULTI, nullptr, nullptr, 0, 0, &G.Q.Raw));
    G.run("trap");
  });
}

TEST(H42, AMemoryFaultStopsItsGpuAndNoOther) {
  prints("kernel 'store'.*null pointer", {}, [] {
    Gpu G, Bystander(1);
    Queue Other(G.Agent);
    faultsAt(nullptr, G, [&] { return G.launch("store", nullptr, 1); });
    for (hsa_signal_t Never :
         {Other.submit(G.packet("nothing")), G.copy(G.deviceWords(), G.hostWords())})
      for (int Poll = 0; Poll < 10; ++Poll)
        EXPECT_EQ(hsa_signal_load_scacquire(Never), 1);
    Bystander.run("nothing");
  });
}

TEST(H42, TheProcessAbortsUnlessAHandlerAccepts) {
  for (auto [Names, Status] :
       {std::pair("", HSA_STATUS_SUCCESS), {"no-event-handler", HSA_STATUS_ERROR}})
    aborts("no system event handler has accepted", profile(Names), [Status] {
      Gpu G;
      auto Decline = [](const hsa_amd_event_t *, void *) { return HSA_STATUS_ERROR; };
      if (hsa_amd_register_system_event_handler(Decline, nullptr) == Status)
        G.run("store", nullptr, 1);
    });
}

TEST(H43, SymbolsAreFoundByTheirNameAndAgent) {
  passes({}, [] {
    Gpu G;
    hsa_executable_symbol_t Symbol{};
    hsa_agent_t Other = agents(HSA_DEVICE_TYPE_GPU)[1];
    for (auto [Name, Agent] : {std::pair("count", &G.Agent),
                               {"count.kd", nullptr},
                               {"count.kd", &Other},
                               {"Absent", &G.Agent}})
      gives(HSA_STATUS_ERROR_INVALID_SYMBOL_NAME,
            hsa_executable_get_symbol_by_name(G.Kernels.Executable, Name, Agent, &Symbol));
    Symbol = G.Kernels.symbol("Counter", G.Agent);
    EXPECT_EQ(attribute<uint32_t>(Symbol, HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_SIZE), 4U);
    G.run("count", G.deviceWords());
    EXPECT_EQ(readWord(attribute<int *>(Symbol, HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ADDRESS)), 6);
    // A descriptor begins with the size of the group segment.
    EXPECT_EQ(readWord(attribute<int *>(G.Kernels.symbol("lastDynamicWord.kd", G.Agent),
                                        HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT)),
              1024);
  });
}

TEST(H43, ADispatchNamesAnotherAgentsKernelOrNone) {
  breaches("H43", Twins, [] {
    Gpu G, Other(1);
    G.Q.submit(Other.packet("nothing"));
  });
  prints("not the address of a kernel descriptor", {}, [] {
    Gpu G;
    Dispatch P = G.packet("nothing");
    P.kernel_object += 64;
    G.Q.rejects(HSA_STATUS_ERROR_INVALID_CODE_OBJECT, P);
  });
}

} // namespace
} // namespace ferry::sim::test
