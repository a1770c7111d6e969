// Rules C24 to C35: memory. Each test breaks its rule on purpose.
#include "test/simulator/harness.h"

#include <csignal>
#include <sys/mman.h>
#include <sys/resource.h>

namespace ferry::sim::test {
namespace {

constexpr CUresult InvalidValue = CUDA_ERROR_INVALID_VALUE;

int touch(uint64_t Address) { return *reinterpret_cast<volatile int *>(Address); }

CUdeviceptr addressOf(const void *Pointer) { return reinterpret_cast<CUdeviceptr>(Pointer); }

int *mapPage(int Protection) {
  return static_cast<int *>(mmap(nullptr, 4096, Protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
}

TEST(C24, AllocationsAreJunkBarelyAlignedAndLimited) {
  passes({{"FERRY_SIM_MEMORY", "1M"}}, [] {
    Gpu G("");
    CUdeviceptr Address = 0;
    gives(InvalidValue, cuMemAlloc(&Address, 0));
    gives(CUDA_ERROR_OUT_OF_MEMORY, cuMemAlloc(&Address, SIZE_MAX));
    for (int Round = 0; Round < 3; ++Round) {
      ok(cuMemAlloc(&Address, 600 << 10));
      EXPECT_EQ(Address % 512, 256U);
      EXPECT_EQ(readWord(Address), Junk);
      CUdeviceptr Second = 0;
      gives(CUDA_ERROR_OUT_OF_MEMORY, cuMemAlloc(&Second, 600 << 10));
      size_t Free = 0, Total = 0;
      ok(cuMemGetInfo(&Free, &Total));
      EXPECT_EQ(Total - Free, 600U << 10);
      ok(cuMemFree(Address));
    }
  });
}

TEST(C25, TheHostCannotTouchDeviceMemory) {
  breaches("C25", Lazy, [] {
    Gpu G("");
    touch(deviceWords());
  });
}

TEST(C25, OtherHostFaultsAreLeftAlone) {
  auto Crash = [] {
    rlimit NoCore{};
    setrlimit(RLIMIT_CORE, &NoCore);
    Gpu G("");
    touch(addressOf(mapPage(PROT_NONE)));
  };
  EXPECT_EQ(runInChild({}, Crash).Status, -SIGSEGV);
  auto Handled = [&] {
    std::signal(SIGSEGV, [](int) { _exit(9); });
    Crash();
  };
  EXPECT_EQ(runInChild({}, Handled).Status, 9);
}

TEST(C25, KernelsReachPageableMemoryOnlyIfTheDeviceSaysSo) {
  auto Store = [] {
    Gpu G;
    int Word = 0;
    bool Allowed = attribute(CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS);
    gives(Allowed ? CUDA_SUCCESS : CUDA_ERROR_ILLEGAL_ADDRESS, G.run("store", {}, &Word, 5));
    EXPECT_EQ(Word, Allowed ? 5 : 0);
  };
  prints("is host memory that is not mapped", {}, Store);
  passes(profile("pageable"), Store);
  prints("illegal write", profile("pageable"),
         [] { gives(CUDA_ERROR_ILLEGAL_ADDRESS, Gpu().run("store", {}, mapPage(PROT_READ), 5)); });
}

TEST(C26, FreesAndCopiesRespectAllocations) {
  passes({}, [] {
    Gpu G("");
    CUdeviceptr Words = deviceWords(2);
    int *Host = pinned(3);
    gives(InvalidValue, cuMemcpyHtoDAsync(Words, Host, 12, G.Stream));
    gives(InvalidValue, cuMemcpyDtoHAsync(Host + 2, Words, 8, G.Stream));
    gives(InvalidValue, cuMemsetD8Async(Words + 8, 0, 1, G.Stream));
    gives(InvalidValue, cuMemFree(Words + 4));
    gives(InvalidValue, cuMemFree(addressOf(Host)));
    gives(InvalidValue, cuMemFreeHost(reinterpret_cast<void *>(Words)));
    ok(cuMemFree(Words));
    gives(InvalidValue, cuMemFree(Words));
    gives(InvalidValue, cuMemcpyHtoDAsync(Words, Host, 4, G.Stream));
  });
}

TEST(C26, TheHostCannotTouchFreedPinnedMemory) {
  breaches("C26", Lazy, [] {
    Gpu G("");
    int *Host = pinned();
    ok(cuMemFreeHost(Host));
    touch(addressOf(Host));
  });
}

TEST(C27, FreeingMemoryInUseIsABreach) {
  breaches("C27", {}, [] {
    Gpu G("");
    int *Host = pinned();
    ok(cuMemcpyHtoDAsync(deviceWords(), Host, 4, G.Stream));
    cuMemFreeHost(Host);
  });
  breaches("C27", {}, [] {
    Gpu G;
    CUdeviceptr Word = deviceWords();
    ok(G.launch("store", {}, Word, 1));
    cuMemFree(Word);
  });
}

TEST(C27, AFreeWaitsForAllStreamsButPromisesNothing) {
  auto FreeBesideACopy = [](bool RelyOnTheWait) {
    return [=] {
      Gpu G("");
      int *Host = pinned();
      CUdeviceptr Word = deviceWords();
      ok(cuMemcpyDtoHAsync(Host, Word, 4, G.Stream));
      ok(cuMemFree(deviceWords()));
      EXPECT_EQ(*Host, Junk);
      if (RelyOnTheWait)
        cuMemFree(Word);
    };
  };
  tallies("counts/device_waits", 2, {}, FreeBesideACopy(false));
  breaches("C27", {}, FreeBesideACopy(true));
}

CUdeviceptr allocateOn(CUstream Stream) {
  CUdeviceptr Address = 0;
  ok(cuMemAllocAsync(&Address, 4, Stream));
  return Address;
}

TEST(C28, StreamOrderedMemoryIsReusedAtOnce) {
  tallies("alive/device_allocations", 0, {}, [] {
    Gpu G;
    CUstream Other = newStream();
    int *Results = pinned(2);
    CUdeviceptr First = allocateOn(G.Stream);
    ok(cuStreamWaitEvent(Other, recordedEvent(G.Stream), 0));
    ok(G.launchOn(Other, "store", {}, First, 8));
    ok(cuMemcpyDtoHAsync(Results, First, 4, Other));
    ok(cuStreamWaitEvent(G.Stream, recordedEvent(Other), 0));
    ok(cuMemFreeAsync(First, G.Stream));
    gives(InvalidValue, cuMemFreeAsync(First, G.Stream));
    EXPECT_EQ(allocateOn(G.Stream), First);
    ok(cuMemcpyDtoHAsync(Results + 1, First, 4, G.Stream));
    ok(cuMemFreeAsync(First, G.Stream));
    ok(cuStreamSynchronize(G.Stream));
    EXPECT_EQ(std::vector(Results, Results + 2), (std::vector{8, Junk}));
  });
}

TEST(C28, UseOutsideItsPlaceInTheStreamIsABreach) {
  breaches("C28", {}, [] {
    Gpu G("");
    cuMemsetD32Async(allocateOn(G.Stream), 0, 1, newStream());
  });
  breaches("C28", {}, [] {
    Gpu G;
    CUdeviceptr Word = allocateOn(G.Stream);
    ok(cuMemFreeAsync(Word, G.Stream));
    G.run("store", {}, Word, 1);
  });
  breaches("C28", {}, [] {
    Gpu G;
    CUdeviceptr Word = allocateOn(G.Stream);
    ok(cuStreamSynchronize(G.Stream));
    ok(G.launchOn(newStream(), "store", {}, Word, 1));
    ok(cuMemFreeAsync(Word, G.Stream));
    cuCtxSynchronize();
  });
}

TEST(C28, PoolsAreOptional) {
  passes(profile("no-pools"), [] {
    Gpu G("");
    CUdeviceptr Address = 0;
    EXPECT_EQ(attribute(CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED), 0);
    gives(CUDA_ERROR_NOT_SUPPORTED, cuMemAllocAsync(&Address, 4, G.Stream));
  });
}

TEST(C29, ChangingAPinnedSourceIsABreach) {
  breaches("C29", Lazy, [] {
    Gpu G("");
    int *Source = pinned();
    ok(cuMemcpyHtoDAsync(deviceWords(), Source, 4, G.Stream));
    *Source = 1;
    cuStreamSynchronize(G.Stream);
  });
}

TEST(C29, EarlierWorkOfTheStreamMayFillTheSource) {
  passes({}, [] {
    Gpu G;
    int *Staging = pinned();
    CUdeviceptr Words = deviceWords(2);
    ok(G.launch("store", {}, Staging, 6));
    ok(cuMemcpyHtoDAsync(Words, Staging, 4, G.Stream));
    ok(cuMemcpyDtoHAsync(Staging, Words + 4, 4, G.Stream));
    ok(cuMemcpyHtoDAsync(Words + 4, Staging, 4, G.Stream));
    ok(cuStreamSynchronize(G.Stream));
    EXPECT_EQ(readWord(Words), 6);
    EXPECT_EQ(readWord(Words + 4), Junk);
  });
}

TEST(C30, APageableCopyMayOrMayNotBlock) {
  Outcome Result = runInChild(Lazy, [] {
    Gpu G("");
    CUdeviceptr Word = deviceWords();
    int Blocked = 0;
    for (int Round = 0; Round < 64; ++Round) {
      int Value = 0;
      ok(cuMemcpyDtoHAsync(&Value, Word, 4, G.Stream));
      Blocked += Value == Junk;
      ok(cuStreamSynchronize(G.Stream));
      EXPECT_EQ(Value, Junk);
    }
    EXPECT_GT(Blocked, 0);
    EXPECT_LT(Blocked, 64);
    std::printf("%d", Blocked);
  });
  ASSERT_EQ(Result.Status, 0) << Result.Output;
  EXPECT_EQ(field(Result.Record.back(), "counts/blocking_pageable_copies"), Result.Output);
}

TEST(C31, AKernelOvertakesASynchronousCopy) {
  passes(Lazy, [] {
    Gpu G;
    CUdeviceptr Word = deviceWords();
    int Value = 3, *Seen = pinned();
    G.kernel("copy");
    ok(cuMemcpyHtoD(Word, &Value, 4));
    Value = 4;
    ok(G.run("copy", {}, Seen, Word));
    EXPECT_EQ(*Seen, Junk);
    EXPECT_EQ(readWord(Word), 3);
  });
}

TEST(C32, OverlappingRangesAreABreach) {
  breaches("C32", Lazy, [] {
    Gpu G("");
    CUdeviceptr Words = deviceWords(3);
    cuMemcpyDtoDAsync(Words, Words + 4, 8, G.Stream);
  });
}

TEST(C32, FillsCountAlignedElements) {
  passes({}, [] {
    Gpu G("");
    int *Host = pinned(4);
    CUdeviceptr Words = addressOf(Host);
    gives(InvalidValue, cuMemsetD16Async(Words + 1, 0, 1, G.Stream));
    gives(InvalidValue, cuMemsetD32Async(Words + 2, 0, 1, G.Stream));
    gives(InvalidValue, cuMemsetD32Async(Words, 0, 16, G.Stream));
    gives(InvalidValue, cuMemsetD2D8Async(Words, size_t{1} << 31, 0, 1, 2, G.Stream));
    gives(InvalidValue, cuMemsetD2D8Async(Words, 2, 0, 4, 2, G.Stream));
    ok(cuMemsetD2D16Async(Words, 8, 0x0102, 3, 2, G.Stream));
    ok(cuStreamSynchronize(G.Stream));
    EXPECT_EQ(std::vector(Host, Host + 4), (std::vector{0x01020102, 0x0102, 0x01020102, 0x0102}));
  });
}

TEST(C32, CopiesInTwoDimensionsAreRefusedAloud) {
  prints("cuMemcpy2D: the simulator has no 2D copies", Lazy,
         [] { gives(CUDA_ERROR_NOT_SUPPORTED, cuMemcpy2D(nullptr)); });
}

TEST(C33, RegisteredRangesAreDisjointAndNamedByTheirBase) {
  passes(Lazy, [] {
    Gpu G("");
    int *Page = mapPage(PROT_READ | PROT_WRITE), *ReadOnly = mapPage(PROT_READ);
    ok(cuMemHostRegister(Page + 4, 64, 0));
    gives(CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED, cuMemHostRegister(Page, 20, 0));
    gives(CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED, cuMemHostUnregister(Page + 5));
    ok(cuMemHostUnregister(Page + 4));
    gives(CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED, cuMemHostUnregister(Page + 4));
    gives(InvalidValue, cuMemHostRegister(ReadOnly, 64, 0));
    ok(cuMemHostRegister(ReadOnly, 64, CU_MEMHOSTREGISTER_READ_ONLY));
  });
}

TEST(C33, OnlyPortableRangesServeOtherContexts) {
  prints("belongs to another context", Lazy, [] {
    Gpu First("");
    int *Page = mapPage(PROT_READ | PROT_WRITE);
    ok(cuMemHostRegister(Page, 4, CU_MEMHOSTREGISTER_PORTABLE));
    ok(cuMemHostRegister(Page + 1, 4, 0));
    Gpu Second("basic", 1);
    ok(Second.run("store", {}, Page, 1));
    gives(CUDA_ERROR_ILLEGAL_ADDRESS, Second.run("store", {}, Page + 1, 1));
  });
}

TEST(C33, TheDeviceMayHaveAnotherAddress) {
  prints("the device has another", profile("host-alias"), [] {
    Gpu G;
    int *Page = mapPage(PROT_READ | PROT_WRITE);
    CUdeviceptr Alias = 0;
    ok(cuMemHostRegister(Page + 1, 8, CU_MEMHOSTREGISTER_DEVICEMAP));
    ok(cuMemHostGetDevicePointer(&Alias, Page + 2, 0));
    ok(G.run("store", {}, Alias, 9));
    EXPECT_EQ(Page[2], 9);
    gives(CUDA_ERROR_ILLEGAL_ADDRESS, G.run("store", {}, Page + 2, 1));
  });
}

TEST(C34, KernelsMayOwnAllManagedMemory) {
  auto Touch = [](bool Wait) {
    return [=] {
      Gpu G;
      CUdeviceptr Managed = 0;
      ok(cuMemAllocManaged(&Managed, 8, CU_MEM_ATTACH_GLOBAL));
      ok(G.launch("store", {}, Managed, 2));
      if (Wait) {
        ok(cuStreamSynchronize(G.Stream));
        EXPECT_EQ(touch(Managed), 2);
      }
      EXPECT_EQ(touch(Managed + 4), Junk);
    };
  };
  passes({}, Touch(false));
  passes(profile("exclusive-managed"), Touch(true));
  breaches("C34", profile("exclusive-managed"), Touch(false));
}

TEST(C35, PeerAccessIsOneWayAndMustBeEnabled) {
  prints("belongs to another context", Lazy, [] {
    Gpu Second("basic", 1);
    CUdeviceptr OnSecond = deviceWords();
    Gpu First("basic", 0);
    CUdeviceptr OnFirst = deviceWords();
    ok(cuCtxEnablePeerAccess(Second.Context, 0));
    gives(CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED, cuCtxEnablePeerAccess(Second.Context, 0));
    ok(First.run("store", {}, OnSecond, 4));
    ok(cuCtxSetCurrent(Second.Context));
    EXPECT_EQ(readWord(OnSecond), 4);
    gives(CUDA_ERROR_PEER_ACCESS_UNSUPPORTED, cuCtxEnablePeerAccess(First.Context, 0));
    gives(CUDA_ERROR_ILLEGAL_ADDRESS, Second.run("store", {}, OnFirst, 4));
  });
}

TEST(C35, PeersCanRunOut) {
  passes({{"FERRY_SIMULATE", "sm_90,sm_90,sm_90,sm_90,sm_90,sm_90,sm_90,sm_90,sm_90,sm_90"}}, [] {
    Gpu G("");
    for (int Ordinal = 1; Ordinal < 10; ++Ordinal) {
      CUcontext Peer = nullptr;
      ok(cuDevicePrimaryCtxRetain(&Peer, Ordinal));
      gives(Ordinal < 9 ? CUDA_SUCCESS : CUDA_ERROR_TOO_MANY_PEERS, cuCtxEnablePeerAccess(Peer, 0));
    }
  });
}

TEST(C35, APeerCopyNeedsNoAccessButIsOrderedOnlyInItsStream) {
  auto CopyAcross = [](bool Wait) {
    return [=] {
      Gpu First("", 0);
      CUdeviceptr From = deviceWords();
      ok(cuMemsetD32Async(From, 5, 1, First.Stream));
      Gpu Second("", 1);
      CUdeviceptr To = deviceWords();
      int CanAccess = 1;
      ok(cuDeviceCanAccessPeer(&CanAccess, 0, 1));
      EXPECT_EQ(CanAccess, 0);
      if (Wait)
        ok(cuStreamSynchronize(First.Stream));
      ok(cuMemcpyPeerAsync(To, Second.Context, From, First.Context, 4, Second.Stream));
      ok(cuStreamSynchronize(Second.Stream));
      EXPECT_EQ(readWord(To), 5);
    };
  };
  passes(profile("no-peers"), CopyAcross(true));
  breaches("C14", profile("no-peers"), CopyAcross(false));
}

} // namespace
} // namespace ferry::sim::test
