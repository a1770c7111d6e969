// The CUDA driver and the HSA runtime in one process.
#include "test/simulator/hsa/harness.h"

#include <cuda.h>

namespace ferry::sim::test {
namespace {

const Environment Mixed = machine("sm_90,gfx90a");

CUdeviceptr allocateWithCuda() {
  int Count = 0;
  CUcontext Context = nullptr;
  CUdeviceptr Address = 0;
  EXPECT_EQ(cuInit(0), CUDA_SUCCESS);
  EXPECT_EQ(cuDeviceGetCount(&Count), CUDA_SUCCESS);
  EXPECT_EQ(Count, 1);
  EXPECT_EQ(cuDevicePrimaryCtxRetain(&Context, 0), CUDA_SUCCESS);
  EXPECT_EQ(cuCtxSetCurrent(Context), CUDA_SUCCESS);
  EXPECT_EQ(cuMemAlloc(&Address, 8), CUDA_SUCCESS);
  return Address;
}

TEST(BothDrivers, ShareTheSettingsAndTheRecord) {
  Environment Settings{{"FERRY_SIM_WAIVE", "C3,H39"},
                       {"FERRY_SIM_PROFILE", "no-pools,small-ring"},
                       {"FERRY_SIM_FAIL", "cuMemFree:1,hsa_queue_destroy:1"}};
  Outcome Result = runInChild(Mixed + Settings, [] {
    Gpu G;
    G.run("nothing");
    EXPECT_EQ(cuMemFree(allocateWithCuda()), CUDA_ERROR_UNKNOWN);
    gives(HSA_STATUS_ERROR_OUT_OF_RESOURCES, hsa_queue_destroy(G.Q.Raw));
    EXPECT_EQ(agents(HSA_DEVICE_TYPE_GPU).size(), 1U);
  });
  ASSERT_EQ(Result.Status, 0) << Result.Output;
  EXPECT_EQ(column(Result, "init", "driver"), (Column{"\"hsa\"", "\"cuda\""}));
  EXPECT_EQ(column(Result, "launch", "driver"), Column{"\"hsa\""});
  EXPECT_EQ(column(Result, "summary", "driver"), (Column{"\"cuda\"", "\"hsa\""}));
}

TEST(BothDrivers, OneThatIsNotInitializedIsNotInTheRecord) {
  for (const char *Event : {"init", "summary"}) {
    EXPECT_EQ(column(runInChild(Mixed, allocateWithCuda), Event, "driver"), Column{"\"cuda\""});
    EXPECT_EQ(column(runInChild(Mixed, hsa_init), Event, "driver"), Column{"\"hsa\""});
  }
}

TEST(BothDrivers, CudaHasNoDeviceOnAnAmdMachine) {
  passes(Lazy + machine("gfx90a"), [] { EXPECT_EQ(cuInit(0), CUDA_ERROR_NO_DEVICE); });
}

TEST(BothDrivers, EachReportsTheHostsTouchOfItsOwnMemory) {
  for (bool TouchesCuda : {false, true})
    breaches(TouchesCuda ? "C25" : "H8", Lazy + Mixed, [&] {
      int *OfCuda = reinterpret_cast<int *>(allocateWithCuda()), *OfHsa = Gpu().deviceWords();
      setFlag(TouchesCuda ? *OfCuda : *OfHsa);
    });
}

TEST(BothDrivers, AKernelCannotReachTheOthersMemory) {
  prints("not mapped to the device", Lazy + Mixed, [] {
    Gpu G;
    int *OfCuda = reinterpret_cast<int *>(allocateWithCuda());
    faultsAt(OfCuda, G, [&] { return G.launch("store", OfCuda, 1); });
  });
}

} // namespace
} // namespace ferry::sim::test
