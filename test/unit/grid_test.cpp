// The choice of teams and threads.
#include "runtime/launch/grid.h"

#include <gtest/gtest.h>

namespace ferry {
namespace {

using Shape = std::pair<uint32_t, uint32_t>;

class Grids : public testing::Test {
protected:
  Grids() {
    Gpu.WarpSize = 32;
    Gpu.ComputeUnits = 10;
    Gpu.MaxBlocks = INT32_MAX;
    Code.Native = std::make_unique<plugin::Kernel>();
    Code.Native->MaxThreads = 1024;
    Code.Native->ResidentThreads = 12800;
    Code.KnowsLaunchState = true;
  }

  Shape choose(abi::ExecMode Mode, uint32_t Teams, uint32_t Threads, uint64_t TripCount = 0) {
    Code.Environment.Mode = Mode;
    plugin::Grid Made = chooseGrid(Code, {{Teams}, {Threads}, TripCount}, Gpu, Chosen);
    return {Made.Blocks[0], Made.Threads[0]};
  }

  Kernel Code;
  plugin::DeviceInfo Gpu;
  Settings Chosen;
};

TEST_F(Grids, FollowTheLoop) {
  EXPECT_EQ(choose(abi::Spmd, 0, 0, 129), Shape(2, 128));
  EXPECT_EQ(choose(abi::GenericSpmd, 0, 0, 129), Shape(129, 128));
  EXPECT_EQ(choose(abi::Spmd, 0, 0), Shape(10, 128));
  EXPECT_EQ(choose(abi::Spmd, 0, 0, UINT64_MAX), Shape(800, 128));
  EXPECT_EQ(choose(abi::SpmdNoLoop, 0, 0, 128'000'000), Shape(1'000'000, 128));
  Code.Environment.ReductionRecordBytes = 8;
  EXPECT_EQ(choose(abi::Spmd, 0, 0, UINT64_MAX), Shape(100, 128));
}

TEST_F(Grids, AddAWarpForTheMainThreadWithinTheKernelsLimits) {
  EXPECT_EQ(choose(abi::Generic, 3000, 70), Shape(3000, 102));
  EXPECT_EQ(choose(abi::Generic, 1, 4000), Shape(1, 1024));
  Code.Environment.MaxThreads = 100;
  Code.Environment.MaxTeams = 4;
  EXPECT_EQ(choose(abi::Generic, 0, 100, 50), Shape(4, 100));
  Code.KnowsLaunchState = false;
  EXPECT_EQ(choose(abi::Generic, 1, 100), Shape(1, 96));
}

TEST_F(Grids, TakeTheWarpSizeFromTheKernel) {
  Code.Native->WarpSize = 64;
  EXPECT_EQ(choose(abi::Generic, 1, 70), Shape(1, 134));
}

TEST_F(Grids, StayWithinALimitOnAllThreads) {
  Gpu.MaxGridThreads = UINT32_MAX;
  EXPECT_EQ(choose(abi::Spmd, INT32_MAX, 256), Shape((1 << 24) - 1, 256));
}

TEST_F(Grids, SpreadShortLoopsAndStopReusingTeamsOnRequest) {
  Chosen.FewestThreadsForShortLoop = 16;
  EXPECT_EQ(choose(abi::Spmd, 0, 0, 20), Shape(2, 16));
  EXPECT_EQ(choose(abi::Spmd, 0, 0, 500), Shape(8, 64));
  EXPECT_EQ(choose(abi::Spmd, 0, 0, 12800), Shape(100, 128));
  EXPECT_EQ(choose(abi::Spmd, 0, 96, 20), Shape(1, 96));
  EXPECT_EQ(choose(abi::GenericSpmd, 0, 0, 20), Shape(20, 128));
  Chosen.ReusesTeams = false;
  EXPECT_EQ(choose(abi::Spmd, 0, 0, 1'280'000), Shape(10'000, 128));
}

TEST_F(Grids, TakeAClauseBeforeASetting) {
  Chosen.Teams = 7;
  Chosen.ThreadsPerTeam = 64;
  EXPECT_EQ(choose(abi::Spmd, 0, 0, 100000), Shape(7, 64));
  EXPECT_EQ(choose(abi::Spmd, 2, 96, 100000), Shape(2, 96));
  EXPECT_EQ(choose(abi::Bare, 0, 2000), Shape(1, 2000));
}

} // namespace
} // namespace ferry
