// Correct kernels compute what they would on a GPU.
#include "test/simulator/harness.h"
#include "test/simulator/math_check.h"

#include <algorithm>
#include <barrier>
#include <cmath>
#include <sys/resource.h>
#include <thread>

namespace ferry::sim::test {
namespace {

void execute(const std::function<void(const Gpu &)> &Body, const Environment &Settings = Lazy,
             Here At = Here::current()) {
  passes(Settings, [&] { Body(Gpu("execution")); }, At);
}

TEST(Execution, EveryThreadOfAThreeDimensionalGridRunsOnce) {
  execute([](const Gpu &G) {
    constexpr int Blocks = 3 * 2 * 4, Threads = 5 * 3 * 3;
    int *Visits = pinned(Blocks * Threads);
    void *Arguments[] = {static_cast<void *>(&Visits)};
    ok(cuLaunchKernel(G.kernel("positions"), 3, 2, 4, 5, 3, 3, 0, G.Stream, Arguments, nullptr));
    ok(cuStreamSynchronize(G.Stream));
    for (int I = 0; I < Blocks * Threads; ++I)
      ASSERT_EQ(Visits[I], 1 + I % Threads % 32) << I;
  });
}

TEST(Execution, MemoryFollowsTheThreadsInFlightAndNotTheGrid) {
  execute([](const Gpu &G) {
    auto PeakKiB = [] {
      rusage Usage{};
      getrusage(RUSAGE_SELF, &Usage);
      return Usage.ru_maxrss;
    };
    int *Total = pinned();
    long Before = PeakKiB();
    ok(G.run("blockSum", {3000, 16}, Total));
    EXPECT_EQ(*Total, 48000L * 47999 / 2);
    EXPECT_LT(PeakKiB() - Before, 16 << 10); // A page for each thread would be 188 MiB.
  });
}

TEST(Execution, SharedMemoryStartsAsJunkInEveryBlock) {
  execute([](const Gpu &G) {
    int *Result = pinned(40);
    ok(G.run("freshShared", {20, 1, 4}, Result));
    EXPECT_EQ(std::count(Result, Result + 40, Junk), 40);
  });
}

TEST(Execution, NamedBarriersAreIndependent) {
  execute([](const Gpu &G) {
    int *Result = pinned(96);
    ok(G.run("namedBarriers", {1, 96}, Result));
    for (int I = 0; I < 96; ++I)
      ASSERT_EQ(Result[I], 63 - I % 64) << I;
  });
}

TEST(Execution, AWarpCanArriveWithoutWaiting) {
  execute([](const Gpu &G) {
    int *Result = pinned(32);
    ok(G.run("arriveWithoutWaiting", {1, 64}, pinned(), Result));
    for (int I = 0; I < 32; ++I)
      ASSERT_EQ(Result[I], 2 * I);
  });
}

TEST(Execution, ExitsReleaseABarrier) {
  execute([](const Gpu &G) {
    int *Seen = pinned(4);
    ok(G.run("exitsReleaseBarrier", {1, 160}, pinned(), Seen));
    EXPECT_EQ(std::count(Seen, Seen + 4, 160), 4);
  });
}

TEST(Execution, BarriersCountVotes) {
  execute([](const Gpu &G) {
    int *Result = pinned(3 * 70);
    ok(G.run("barrierVotes", {1, 70}, Result));
    for (int I = 0; I < 70; ++I)
      ASSERT_EQ(std::vector(Result + 3 * I, Result + 3 * I + 3), (std::vector{24, 0, 1})) << I;
  });
}

TEST(Execution, ShufflesStayWithinTheirSegment) {
  execute([](const Gpu &G) {
    int *Result = pinned(128);
    ok(G.run("shuffles", {1, 32}, Result));
    for (int Lane = 0; Lane < 32; ++Lane) {
      EXPECT_EQ(Result[Lane], 100 + Lane / 8 * 8 + 3);
      EXPECT_EQ(Result[32 + Lane], 100 + (Lane >= 2 ? Lane - 2 : Lane));
      EXPECT_EQ(Result[64 + Lane], 100 + (Lane % 8 < 6 ? Lane + 2 : Lane));
      EXPECT_EQ(Result[96 + Lane], 100 + (Lane ^ 5));
    }
  });
}

TEST(Execution, WarpOperationsCoverTheLiveLanesOfAPartialWarp) {
  execute([](const Gpu &G) {
    auto *Result = pinned<unsigned>(8 * 20);
    ok(G.run("votes", {1, 20}, Result));
    for (unsigned Lane = 0; Lane < 20; ++Lane)
      ASSERT_EQ(std::vector(Result + 8 * Lane, Result + 8 * Lane + 8),
                (std::vector<unsigned>{0xaaaaa, 1, 0, 0xfU << Lane / 4 * 4, 190, -14U,
                                       Lane % 4 ? 0 : 0x11111U, 1}))
          << Lane;
  });
}

TEST(Execution, SpinLocksExcludeAndRacesShow) {
  execute([](const Gpu &G) {
    int *Locked = pinned(), *Racy = pinned();
    ok(G.run("lockedIncrement", {6, 50}, pinned(), Locked));
    ok(G.run("racyIncrement", {60, 50}, Racy));
    EXPECT_EQ(*Locked, 300);
    EXPECT_LT(*Racy, 3000);
  });
}

TEST(Execution, AsManyBlocksAsOccupancyPromisesCanWaitForEachOther) {
  execute([](const Gpu &G) {
    int PerSm = 0, *Passed = pinned();
    ok(cuOccupancyMaxActiveBlocksPerMultiprocessor(&PerSm, G.kernel("gridBarrier"), 32, 0));
    unsigned Blocks = PerSm * attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
    EXPECT_GT(Blocks, 16U);
    ok(G.run("gridBarrier", {Blocks, 32}, pinned(), Passed));
    EXPECT_EQ(*Passed, 32 * Blocks);
  });
}

TEST(Execution, ALongComputationIsNotADeadlock) {
  execute(
      [](const Gpu &G) {
        constexpr unsigned Steps = 20000000;
        auto *Result = pinned<unsigned>();
        ok(G.run("longComputation", {}, Result, Steps));
        unsigned State = 0;
        for (unsigned I = 0; I < Steps; ++I)
          State = (State ^ State >> 7) * 1664525 + I;
        EXPECT_EQ(*Result, State);
      },
      Lazy + Environment{{"FERRY_SIM_WATCHDOG", "1ms"}});
}

TEST(Execution, TheSeedDecidesTheOrderOfThreads) {
  auto OrderUnder = [](const char *Seed) {
    Outcome Result = runInChild({{"FERRY_SEED", Seed}}, [] {
      Gpu G("execution");
      int *Log = pinned(640);
      ok(G.run("startOrder", {10, 64}, pinned(), Log));
      EXPECT_FALSE(std::is_sorted(Log, Log + 640));
      for (int I = 0; I < 640; ++I)
        std::printf("%d ", Log[I]);
    });
    EXPECT_EQ(Result.Status, 0) << Result.Output;
    return Result.Output;
  };
  EXPECT_EQ(OrderUnder("7"), OrderUnder("7"));
  EXPECT_NE(OrderUnder("7"), OrderUnder("8"));
}

TEST(Execution, StateSharedBetweenLaunchesFailsOnlyWithSeveralHostThreads) {
  auto MistakesFrom = [](int Threads) {
    Gpu G;
    int *Mistakes = pinned();
    std::barrier Start(Threads);
    std::vector<std::thread> All;
    All.reserve(Threads);
    for (int Id = 0; Id < Threads; ++Id)
      All.emplace_back([&, Id] {
        ok(cuCtxSetCurrent(G.Context));
        CUstream Own = newStream();
        Start.arrive_and_wait();
        for (int Round = 0; Round < 100; ++Round) {
          ok(G.launchOn(Own, "useGlobalScratch", {2, 128}, Mistakes, 1000 * Id + Round));
          ok(cuStreamSynchronize(Own));
        }
      });
    for (std::thread &T : All)
      T.join();
    return *Mistakes;
  };
  passes({}, [&] { EXPECT_EQ(MistakesFrom(1), 0); });
  passes({}, [&] { EXPECT_GT(MistakesFrom(8), 0); });
}

TEST(Execution, PrintfFormatsAndAppearsAtTheWait) {
  prints(R"(^launched
\[-7\] \[   42\] \[0x10000000000\] \[dev  \] \[x\] \[2.50\] 100%
$)",
         {}, [] {
           Gpu G("execution");
           ok(G.launch("print", {}));
           std::puts("launched");
           ok(cuStreamSynchronize(G.Stream));
         });
}

TEST(Execution, TheHeapHoldsEightMebibytesUnlessRaised) {
  for (int Mebibytes : {8, 20})
    execute([=](const Gpu &G) {
      if (Mebibytes != 8)
        ok(cuCtxSetLimit(CU_LIMIT_MALLOC_HEAP_SIZE, Mebibytes << 20));
      int *Counts = pinned(2);
      ok(G.run("fillHeap", {}, Counts, size_t{1} << 20));
      EXPECT_EQ(Counts[0], Mebibytes);
      EXPECT_EQ(Counts[1], Mebibytes);
    });
}

TEST(Execution, TimersAdvance) {
  execute([](const Gpu &G) {
    auto *Readings = pinned<uint64_t>(2);
    ok(G.run("timers", {}, Readings));
    EXPECT_GT(Readings[1], Readings[0]);
  });
}

TEST(Execution, ArithmeticRoundsFlushesAndSaturatesAndNeverTraps) {
  execute([](const Gpu &G) {
    auto *Result = pinned<double>(11);
    ok(G.run("arithmetic", {}, Result, 1.0F, 1e-20F, 1e20, 0));
    EXPECT_EQ(std::vector(Result, Result + 10),
              (std::vector<double>{std::nextafter(1.0F, 2.0F), 1, 0, INT32_MAX, -2, 8, 2e20,
                                   0x00114455, 0.25, 4}));
  });
}

TEST(Execution, LibdeviceAgreesWithTheHostsLibrary) {
  passes(Lazy, [] {
    Gpu G("math");
    auto *Results = pinned<double>(100);
    for (double X : MathArguments) {
      ok(G.run("evaluate", {}, Results, X, 1.7));
      expectHostsResults(Results, X, 1.7);
    }
  });
}

TEST(Execution, CallsPassStructsVariableArgumentsAndFunctionPointers) {
  execute([](const Gpu &G) {
    int *Result = pinned(4);
    ok(G.run("calls", {}, Result, 1));
    EXPECT_EQ(std::vector(Result, Result + 4), (std::vector{11, 1, 321, 49}));
  });
}

/// The names in the cubin that start with \p Prefix, by the priority at their end.
std::map<int, std::string> symbolsByPriority(const std::string &Prefix) {
  std::string Image = readCubin("execution");
  std::map<int, std::string> Names;
  for (size_t At = 0; (At = Image.find('\0' + Prefix, At)) != Image.npos;) {
    std::string Name = &Image[++At];
    Names[std::stoi(Name.substr(Name.rfind('_') + 1))] = Name;
  }
  return Names;
}

TEST(Execution, ConstructorKernelsFollowTheArraysThatTheHostBuilds) {
  execute([](const Gpu &G) {
    auto Address = [&](const std::string &Name) {
      CUdeviceptr Found = 0;
      ok(cuModuleGetGlobal(&Found, nullptr, G.Module, Name.c_str()));
      return Found;
    };
    for (std::string Kind : {"init", "fini"}) {
      std::string Prefix = "__" + Kind + "_array_";
      CUdeviceptr Begin = deviceWords(4), End = Begin;
      for (const auto &[Priority, Name] : symbolsByPriority(Prefix + "object_")) {
        ok(cuMemcpyDtoD(End, Address(Name), 8));
        End += 8;
      }
      ok(cuMemcpyHtoD(Address(Prefix + "start"), &Begin, 8));
      ok(cuMemcpyHtoD(Address(Prefix + "end"), &End, 8));
      ok(cuCtxSynchronize());
      ok(G.run(("nvptx$device$" + Kind).c_str(), {}));
    }
    EXPECT_EQ(readWord(Address("Trail")), 1234);
  });
}

} // namespace
} // namespace ferry::sim::test
