// Correct kernels compute what they would on an AMD GPU.
#include "test/simulator/amdgcn/bench.h"

#include <chrono>
#include <cmath>
#include <numbers>

namespace ferry::sim::test {
namespace {

class Execution : public Bench {
  void SetUp() override { load("execution"); }
};
INSTANTIATE_TEST_SUITE_P(Amdgcn, Execution, testing::Values(Wave64, Wave32, Unoptimized),
                         testing::PrintToStringParamName());

TEST_P(Execution, EveryThreadOfAThreeDimensionalGridRunsOnce) {
  constexpr int Groups = 3 * 2 * 4, Threads = 5 * 5 * 3;
  int *Visits = words(size_t{Groups} * Threads);
  run("positions", {{15, 10, 12}, {5, 5, 3}}, Visits);
  for (int I = 0; I < Groups * Threads; ++I)
    ASSERT_EQ(Visits[I], 1 + I % Threads % waveSize()) << I;
}

TEST_P(Execution, TheLastGroupsArePartial) {
  int *Visits = words(800);
  run("partialGroups", {{50, 7, 1}, {20, 4, 1}}, Visits, 20, 4);
  for (int Y = 0; Y < 8; ++Y)
    for (int X = 0; X < 100; ++X) {
      uint32_t Lane = (Y % 4 * (X < 40 ? 20 : 10) + X % 20) % waveSize();
      ASSERT_EQ(Visits[100 * Y + X], X < 50 && Y < 7 ? 1 + Lane : 0) << X << "," << Y;
    }
}

TEST_P(Execution, ArgumentsComeFromTheSegmentAndThePacket) {
  struct {
    char Letter = 'x';
    long Numbers[3] = {10, 20, 30};
  } Record;
  auto *Result = words<long>(6);
  run("arguments", groups(3, 5), char{2}, Record, short{-4}, Result);
  EXPECT_EQ(listOf(Result, 6), (std::vector<long>{'x', 30, -4, 2, 15, 5}));
}

TEST_P(Execution, BarriersOrderSharedMemory) {
  int *Total = words();
  run("blockSum", groups(10, 128), Total);
  EXPECT_EQ(*Total, 1280 * 1279 / 2);
}

TEST_P(Execution, SharedMemoryStartsAsJunkInEveryGroup) {
  int *Result = words(40);
  run("freshShared", {.Items = {20, 1, 1}, .DynamicLdsBytes = 4}, Result);
  EXPECT_EQ(listOf(Result, 40), std::vector(40, Junk));
}

TEST_P(Execution, FunctionsFindTheSharedVariablesOfEachKernel) {
  for (const char *Kernel : {"ldsFirst", "ldsSecond", "ldsThird"}) {
    int *Sum = words();
    run(Kernel, {.DynamicLdsBytes = 4}, Sum);
    EXPECT_EQ(*Sum, 321) << Kernel;
  }
}

TEST_P(Execution, NarrowPointersHaveTheirOwnSizeAndNull) {
  auto *Result = words<long>(9);
  run("addressSpaces", {}, Result, nullptr);
  EXPECT_EQ(listOf(Result, 9), (std::vector<long>{567, 0, 1, -1, 1, 77, 2, 1, 0}));
}

TEST_P(Execution, AtomicsTakeEveryScopeAndWrap) {
  auto *Counters = words<unsigned>(2);
  auto *Reals = words<float>(2);
  run("scopedAtomics", groups(1, 100), Counters, Reals);
  EXPECT_EQ(listOf(Counters, 2), (std::vector<unsigned>{100 % 7, 7 - 100 % 7}));
  EXPECT_EQ(listOf(Reals, 2), (std::vector<float>{50, 99}));
}

TEST_P(Execution, RacesShow) {
  int *Total = words();
  run("racyIncrement", groups(60, 50), Total);
  EXPECT_LT(*Total, 3000);
}

TEST_P(Execution, ResidentGroupsCanWaitForEachOther) {
  int *Passed = words();
  run("gridBarrier", groups(12, 70), words(), Passed);
  EXPECT_EQ(*Passed, 12 * 70);
}

TEST_P(Execution, TheCounterTicksEveryTenNanoseconds) {
  auto Now = [] {
    return std::chrono::steady_clock::now().time_since_epoch() / std::chrono::nanoseconds(10);
  };
  auto *Readings = words<int64_t>(2);
  int64_t Before = Now();
  run("timers", {}, Readings);
  EXPECT_LE(Before, Readings[0]);
  EXPECT_LT(Readings[0], Readings[1]);
  EXPECT_LE(Readings[1], Now());
}

TEST_P(Execution, ArithmeticFollowsTheHardware) {
  auto *Result = words<double>(13);
  run("arithmetic", {}, Result, 1.0F, 1e-40F, 0x1f85);
  EXPECT_EQ(listOf(Result, 12),
            (std::vector<double>{0.25, 0.25, 3, 0, 1, 0.75, 3, 0.75, -2, 0xf8, -8, 0x1100001f}));
  EXPECT_DOUBLE_EQ(Result[12], 2 / std::numbers::pi);
}

TEST_P(Execution, CallsPassStructsVariableArgumentsAndFunctionPointers) {
  int *Result = words(4);
  run("calls", {}, Result, 1);
  EXPECT_EQ(listOf(Result, 4), (std::vector{11, 1, 321, 49}));
}

TEST_P(Execution, ConstructorKernelsFollowThePriorities) {
  run("amdgcn.device.init", {});
  run("amdgcn.device.fini", {});
  EXPECT_EQ(readVariable("Trail"), 1234);
}

class UnplacedVariable : public Bench {};
INSTANTIATE_TEST_SUITE_P(Amdgcn, UnplacedVariable, testing::Values(Wave64));

TEST_P(UnplacedVariable, DoesNotKeepOtherKernelsFromRunning) {
  load("unplaced");
  int *Result = words();
  run("answer", {}, Result);
  EXPECT_EQ(*Result, 42);
}

} // namespace
} // namespace ferry::sim::test
