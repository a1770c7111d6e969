// Kernels that go wrong are stopped, and the report says where and why.
#include "test/simulator/harness.h"

namespace ferry::sim::test {
namespace {

/// \p Body returns the result of waiting for the kernel.
void faults(CUresult Code, const std::string &Pattern,
            const std::function<CUresult(const Gpu &)> &Body, Here At = Here::current()) {
  prints(
      "^ferry-sim: error: .*" + Pattern + ".*seed [0-9]+", Impatient,
      [&] { gives(Code, Body(Gpu("faults")), At); }, At);
}

constexpr CUresult IllegalAddress = CUDA_ERROR_ILLEGAL_ADDRESS;

TEST(Faults, AReportNamesTheKernelBlockThreadAndLine) {
  faults(IllegalAddress,
         R"(kernel 'poke' on device 0, team 2, thread 39, at .*portable_faults.h:10: )"
         "illegal write of 4 bytes: 0x0 is a null pointer",
         [](const Gpu &G) { return G.run("poke", {3, 40}, nullptr); });
}

TEST(Faults, AccessesOutsideAnAllocation) {
  faults(IllegalAddress, "is 0 bytes past the end of the 12-byte device allocation",
         [](const Gpu &G) { return G.run("poke", {}, deviceWords(3) + 12); });
  faults(IllegalAddress, "is 4 bytes before the 12-byte device allocation",
         [](const Gpu &G) { return G.run("poke", {}, deviceWords(3) - 4); });
  faults(IllegalAddress, "write of 13 bytes: .* runs past the end of the 12-byte pinned allocation",
         [](const Gpu &G) { return G.run("fill", {}, pinned(3), size_t{13}); });
}

TEST(Faults, FreedMemory) {
  faults(IllegalAddress, "is in freed memory: the 4-byte device allocation", [](const Gpu &G) {
    CUdeviceptr Word = deviceWords();
    ok(G.run("poke", {}, Word));
    ok(cuMemFree(Word));
    deviceWords();
    return G.run("poke", {}, Word);
  });
  faults(IllegalAddress, "is in freed memory: the 4-byte heap block",
         [](const Gpu &G) { return G.run("useAfterFree", {}, pinned()); });
  faults(IllegalAddress, "free of .* not a live block from malloc",
         [](const Gpu &G) { return G.run("release", {}, deviceWords()); });
}

TEST(Faults, AnotherThreadsStack) {
  faults(IllegalAddress, R"(thread 1, .*is on the stack of another GPU thread)",
         [](const Gpu &G) { return G.run("shareLocal", {1, 2}, pinned(), pinned<int *>()); });
}

TEST(Faults, MemoryOfAnOwnerThatHasEndedAndWhosePlaceIsReused) {
  for (auto [Leak, Pattern] : {std::pair("leakLocal", "is on the stack of another GPU thread"),
                               std::pair("leakShared", "is in the shared memory of another block")})
    faults(IllegalAddress, Pattern, [Leak](const Gpu &G) {
      int **Mailbox = pinned<int *>();
      ok(G.run(Leak, {}, Mailbox));
      return G.run("follow", {}, pinned(), Mailbox);
    });
}

TEST(Faults, AccessesOutsideSharedMemory) {
  for (int Index : {-100, 100})
    faults(IllegalAddress, "is outside the block's [0-9]+ bytes of shared memory",
           [=](const Gpu &G) { return G.run("indexShared", {}, Index); });
}

TEST(Faults, ABarrierWhileLanesSpinInAnotherFunction) {
  faults(CUDA_ERROR_ILLEGAL_INSTRUCTION, "has left this loop and waits in another function",
         [](const Gpu &G) { return G.run("barrierAfterSpin", {1, 32}, pinned(2), 0); });
}

TEST(Faults, AVoteWhileLanesSpinInAnotherFunctionMissesThem) {
  prints("some lanes were missed", Impatient, [] {
    Gpu G("faults");
    int *Words = pinned(2);
    ok(G.run("barrierAfterSpin", {1, 32}, Words, 1));
    if (Words[1])
      std::fputs("some lanes were missed\n", stderr);
  });
}

TEST(Faults, AWriteToAConstant) {
  faults(IllegalAddress, "variable 'Constant' .* which is read-only",
         [](const Gpu &G) { return G.run("writeConstant", {}); });
}

TEST(Faults, AMisalignedAccess) {
  faults(CUDA_ERROR_MISALIGNED_ADDRESS, "misaligned read of 4 bytes",
         [](const Gpu &G) { return G.run("peek", {}, pinned(), deviceWords(2) + 2); });
}

TEST(Faults, AnAddressOfAnotherSpace) {
  faults(CUDA_ERROR_INVALID_ADDRESS_SPACE, "for shared memory was given an address in global",
         [](const Gpu &G) { return G.run("readAsShared", {}, pinned(2)); });
}

TEST(Faults, ACallOfAHostFunction) {
  faults(CUDA_ERROR_INVALID_PC, "is not a device function",
         [](const Gpu &G) { return G.run("call", {}, &std::abort); });
}

TEST(Faults, AFailedAssertion) {
  faults(CUDA_ERROR_ASSERT, "model.c:12: step: Assertion `x > 0` failed",
         [](const Gpu &G) { return G.run("assertion", {}); });
}

TEST(Faults, RecursionOverflowsTheDefaultStack) {
  faults(IllegalAddress, "stack overflow: [0-9]+ bytes are needed and the limit is 1024",
         [](const Gpu &G) {
           ok(G.run("recurse", {}, pinned(), 10));
           return G.run("recurse", {}, pinned(), 100);
         });
}

TEST(Faults, RecursionFitsARaisedStack) {
  for (auto [Limit, Depth] : {std::pair(16 << 10, 100), std::pair(512 << 10, 20000)})
    passes(Lazy, [Limit, Depth] {
      Gpu G("faults");
      int *Sum = pinned();
      ok(cuCtxSetLimit(CU_LIMIT_STACK_SIZE, Limit));
      ok(G.run("recurse", {2, 40}, Sum, Depth));
      EXPECT_EQ(*Sum, Depth * (Depth + 1) / 2);
    });
}

TEST(Faults, AStackOfStaticSizeNeedsNoLimit) {
  passes(Lazy, [] {
    Gpu G("faults");
    int *Result = pinned();
    ok(G.run("largeFrame", {}, Result, 4095));
    EXPECT_EQ(*Result, 6);
  });
}

TEST(Faults, DynamicFramesCountAndHaveBounds) {
  faults(IllegalAddress, "stack overflow", [](const Gpu &G) {
    int *Result = pinned();
    ok(G.run("dynamicFrame", {}, Result, 100, 99));
    EXPECT_EQ(*Result, 8);
    return G.run("dynamicFrame", {}, Result, 300, 0);
  });
  faults(IllegalAddress, "is outside the live frames of this thread's stack",
         [](const Gpu &G) { return G.run("dynamicFrame", {}, pinned(), 100, 200); });
}

TEST(Faults, MisusedBarriers) {
  faults(CUDA_ERROR_ILLEGAL_INSTRUCTION, "a multiple of 32",
         [](const Gpu &G) { return G.run("countedBarrier", {1, 64}, 40, 40); });
  faults(CUDA_ERROR_ILLEGAL_INSTRUCTION, "barrier 1 is used for .* while others wait there for",
         [](const Gpu &G) { return G.run("countedBarrier", {1, 64}, 64, 96); });
  faults(CUDA_ERROR_ILLEGAL_INSTRUCTION, "an aligned barrier needs its whole warp",
         [](const Gpu &G) { return G.run("divergentAlignedBarrier", {1, 32}, pinned(2)); });
}

TEST(Faults, UnknownOperationsAreNamedWhenReached) {
  faults(CUDA_ERROR_ILLEGAL_INSTRUCTION, "not support the intrinsic 'llvm.nvvm.read.ptx.sreg.pm0'",
         [](const Gpu &G) {
           ok(G.run("unknownIntrinsic", {}, pinned(), 0));
           return G.run("unknownIntrinsic", {}, pinned(), 1);
         });
  faults(CUDA_ERROR_ILLEGAL_INSTRUCTION, "not support the inline assembly 'pmevent 3;'",
         [](const Gpu &G) { return G.run("unknownAssembly", {}); });
}

TEST(Deadlocks, ThreadsAtDifferentBarriers) {
  faults(CUDA_ERROR_LAUNCH_TIMEOUT,
         "deadlock in kernel 'splitBarriers'.*32 threads .* waiting for barrier 0 at .*"
         "32 threads .* waiting for barrier 1 at",
         [](const Gpu &G) { return G.run("splitBarriers", {1, 64}); });
}

TEST(Deadlocks, ABarrierForMoreThreadsThanTheBlockHas) {
  faults(CUDA_ERROR_LAUNCH_TIMEOUT, "deadlock .*64 threads .* waiting for barrier 1",
         [](const Gpu &G) { return G.run("countedBarrier", {1, 64}, 96, 96); });
}

TEST(Deadlocks, AShuffleThatSomeLanesNeverReach) {
  faults(CUDA_ERROR_LAUNCH_TIMEOUT, "deadlock .*16 threads .* waiting for lanes 0xffffffff",
         [](const Gpu &G) { return G.run("abandonedShuffle", {1, 32}, pinned()); });
}

class EndlessSpin : public testing::TestWithParam<const char *> {};

TEST_P(EndlessSpin, IsReported) {
  faults(CUDA_ERROR_LAUNCH_TIMEOUT, "deadlock in kernel .* no progress for 50 ms",
         [](const Gpu &G) { return G.run(GetParam(), {1, 4}, pinned()); });
}

INSTANTIATE_TEST_SUITE_P(Deadlocks, EndlessSpin,
                         testing::Values("spinOnAtomic", "spinOnLock", "spinWithBarriers",
                                         "spinOnNothing"),
                         [](const auto &Info) { return std::string(Info.param); });

TEST(Deadlocks, AreReportedToAThreadThatOnlyPolls) {
  faults(CUDA_ERROR_LAUNCH_TIMEOUT, "deadlock .* spinning at", [](const Gpu &G) {
    ok(G.launch("spinOnAtomic", {}, pinned()));
    CUresult Result = CUDA_ERROR_NOT_READY;
    while (Result == CUDA_ERROR_NOT_READY)
      Result = cuStreamQuery(G.Stream);
    return Result;
  });
}

TEST(Deadlocks, MoreBlocksWaitForEachOtherThanTheDeviceHolds) {
  prints("deadlock .* 1 blocks cannot start", Lazy + Impatient, [] {
    Gpu G("execution");
    int PerSm = 0;
    ok(cuOccupancyMaxActiveBlocksPerMultiprocessor(&PerSm, G.kernel("gridBarrier"), 1, 0));
    unsigned Blocks = PerSm * attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT) + 1;
    gives(CUDA_ERROR_LAUNCH_TIMEOUT, G.run("gridBarrier", {Blocks, 1}, pinned(), pinned()));
  });
}

} // namespace
} // namespace ferry::sim::test
