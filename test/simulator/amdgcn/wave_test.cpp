// A wave has one program counter: what that guarantees holds, and what it forbids fails.
#include "test/simulator/amdgcn/bench.h"

namespace ferry::sim::test {
namespace {

class Waves : public Bench {
  void SetUp() override { load("waves"); }

protected:
  static LaneMask lanesWhere(const std::function<bool(uint32_t)> &Holds) {
    LaneMask Lanes = 0;
    for (uint32_t Lane = 0; Lane < waveSize(); ++Lane)
      Lanes |= LaneMask{Holds(Lane)} << Lane;
    return Lanes;
  }
  static LaneMask allLanes() { return ~LaneMask{0} >> (64 - waveSize()); }
};
INSTANTIATE_TEST_SUITE_P(Amdgcn, Waves, testing::Values(Wave64, Wave32, Unoptimized),
                         testing::PrintToStringParamName());

TEST_P(Waves, LanesPartAtBranchesAndCallsAndMeetAgain) {
  auto *Masks = words<LaneMask>(256);
  run("masks", groups(1, waveSize()), Masks);
  for (uint32_t Lane = 0; Lane < waveSize(); ++Lane) {
    LaneMask Alike = lanesWhere([&](uint32_t Other) { return Other % 2 == Lane % 2; });
    ASSERT_EQ((std::vector{Masks[Lane], Masks[64 + Lane], Masks[128 + Lane], Masks[192 + Lane]}),
              (std::vector<LaneMask>{Alike, allLanes(), Alike + Lane % 2, Lane < 8 ? 0xffU : 0}))
        << Lane;
  }
}

TEST_P(Waves, LanesStayInTheSameIteration) {
  auto *Masks = words<LaneMask>(4096), *After = words<LaneMask>(64);
  run("masksInLoop", groups(1, waveSize()), Masks, After);
  for (uint32_t Round = 0; Round < waveSize(); ++Round) {
    LaneMask Voters = lanesWhere([&](uint32_t Lane) { return Round < Lane && (Lane + Round) % 2; });
    for (uint32_t Lane = 0; Lane < waveSize(); ++Lane)
      ASSERT_EQ(Masks[64 * Round + Lane], Voters >> Lane & 1 ? Voters : 0) << Round << " " << Lane;
  }
  EXPECT_EQ(listOf(After, waveSize()), std::vector(waveSize(), allLanes()));
}

/// What masksOnRandomPaths gives on a machine with one program counter and a mask of lanes.
std::vector<LaneMask> sumsUnderMask(LaneMask All, std::vector<unsigned> Choices) {
  std::vector<LaneMask> Sums(Choices.size(), All);
  auto Choose = [&](LaneMask Active) {
    LaneMask Taken = 0;
    forEachBit(Active, [&](uint32_t Lane) {
      Choices[Lane] = std::rotr(Choices[Lane], 1);
      Taken |= LaneMask{Choices[Lane] & 1} << Lane;
    });
    return Taken;
  };
  auto Add = [&](LaneMask Active, LaneMask Factor) {
    forEachBit(Active, [&](uint32_t Lane) { Sums[Lane] += Factor * Active; });
  };
  for (int Outer = 0; Outer < 4; ++Outer) {
    LaneMask Looping = All;
    for (int Inner = 0; Inner < 3; ++Inner) {
      Looping = Choose(Looping);
      Add(Choose(Looping), 3);
      Add(Looping, 5);
    }
    All &= ~Choose(Choose(All));
    Add(All, 7);
  }
  return Sums;
}

TEST_P(Waves, NestedLoopsAgreeWithAnExecutionMask) {
  Random Dice(1);
  auto *Choices = words<unsigned>(waveSize());
  auto *Sums = words<LaneMask>(waveSize());
  for (int Round = 0; Round < 50; ++Round) {
    std::generate_n(Choices, waveSize(), [&] { return Dice.next(); });
    run("masksOnRandomPaths", groups(1, waveSize()), Sums, Choices);
    ASSERT_EQ(listOf(Sums, waveSize()), sumsUnderMask(allLanes(), listOf(Choices, waveSize())));
  }
}

TEST_P(Waves, LanesMeetAfterALoopWithTwoEntries) {
  int *Count = words(2);
  auto *After = words<LaneMask>(8);
  run("loopWithTwoEntries", groups(1, 8), Count, After);
  EXPECT_EQ(listOf(Count, 2), (std::vector{12, 16}));
  EXPECT_EQ(listOf(After, 8), std::vector<LaneMask>(8, 0xff));
}

TEST_P(Waves, DeeperCallsFinishFirst) {
  auto *Masks = words<LaneMask>(256);
  run("masksInRecursion", groups(1, waveSize()), Masks);
  for (uint32_t Depth = 0; Depth < 4; ++Depth)
    EXPECT_EQ(Masks[64 * Depth + 3], lanesWhere([&](uint32_t Lane) { return Lane % 4 >= Depth; }));
}

TEST_P(Waves, CrossLaneOperationsSeeOnlyActiveLanes) {
  int *Result = words(512);
  run("crossLanes", groups(1, waveSize()), Result);
  const int Last = static_cast<int>(waveSize()) - 1;
  for (int Lane = 3; Lane <= Last; ++Lane)
    ASSERT_EQ(listOf(Result + ptrdiff_t{8} * Lane, 6),
              (std::vector{103, 107, Junk, Lane == Last ? 0 : 101 + Lane, Lane == 3 ? 0 : 99 + Lane,
                           (Lane - 1) / 3}))
        << Lane;
}

TEST_P(Waves, NoLaneOvertakesOneThatWaits) {
  for (int Round = 0; Round < 20; ++Round) {
    int *Seen = words(waveSize());
    run("waitForAnotherWave", groups(1, 2 * waveSize()), words(), words(), Seen);
    ASSERT_EQ(listOf(Seen, waveSize()), std::vector(waveSize(), 42));
  }
}

TEST_P(Waves, AWaveBarrierOrdersPlainAccesses) {
  int *Result = words(waveSize());
  run("rotateThroughLds", groups(1, waveSize()), Result);
  for (uint32_t Lane = 0; Lane < waveSize(); ++Lane)
    ASSERT_EQ(Result[Lane], (Lane + 1) % waveSize());
}

TEST_P(Waves, ALockWorksBetweenWavesAndHangsWithinOne) {
  int *Total = words();
  run("lockLaneByLane", groups(3, 100), words(), Total);
  EXPECT_EQ(*Total, 300);
  expectFault(FaultKind::Deadlock, "thread [01] at .*held back .*lock-step",
              attempt("lockInEveryLane", groups(1, 2), words(), words()));
}

TEST_P(Waves, OneSideOfABranchCannotWaitForTheOther) {
  for (const char *Kernel : {"signalThenWait", "waitThenSignal"})
    expectFault(FaultKind::Deadlock, "thread 0 at .*held back",
                attempt(Kernel, groups(1, 8), words()));
}

TEST_P(Waves, LanesThatFollowASpinMakeNoProgress) {
  expectFault(FaultKind::Deadlock, "threads",
              attempt("followAnEndlessSpin", groups(1, 4), words()));
}

TEST_P(Waves, OneLaneArrivesForItsWave) {
  int *Seen = words(128);
  run("barrierOfOneLane", groups(1, 2 * waveSize()), words(), Seen);
  EXPECT_EQ(listOf(Seen, size_t{2} * waveSize()), std::vector(size_t{2} * waveSize(), 42));
}

TEST_P(Waves, BarriersOnBothSidesOfABranchAreReported) {
  expectFault(FaultKind::IllegalInstruction, "other lanes of this wave have passed a barrier",
              attempt("barrierOnBothSides", groups(1, 128), words(2)));
}

TEST_P(Waves, AWaveEndsAsAWholeAndReleasesTheBarrier) {
  int *Seen = words(64);
  run("endWaves", groups(1, 200), words(), Seen, 64);
  EXPECT_EQ(listOf(Seen, 64), std::vector(64, 200));
  expectFault(FaultKind::IllegalInstruction, "s_endpgm ends the whole wave",
              attempt("endWaves", groups(1, 200), words(), Seen, 40));
}

class WideRdnaWaves : public Waves {};
INSTANTIATE_TEST_SUITE_P(Amdgcn, WideRdnaWaves, testing::Values(Build{"gfx90a", "gfx1100", 64}));

TEST_P(WideRdnaWaves, EachHalfPermutesByItself) {
  int *Result = words(512);
  run("crossLanes", groups(1, 64), Result);
  EXPECT_EQ(Result[8 * 31 + 3], 0);
  EXPECT_EQ(Result[8 * 63 + 3], 132);
}

} // namespace
} // namespace ferry::sim::test
