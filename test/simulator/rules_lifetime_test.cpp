// Rules C1 to C13: loading, contexts and lifetime. Each test breaks its rule on purpose.
#include "test/simulator/harness.h"

#include <atomic>
#include <dlfcn.h>
#include <sstream>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

namespace ferry::sim::test {
namespace {

template <typename Function = void()> Function *symbol(const char *Name) {
  return reinterpret_cast<Function *>(dlsym(dlopen("libcuda.so.1", RTLD_NOW), Name));
}

void *procedure(const char *Name, int Version, CUdriverProcAddressQueryResult Expected) {
  void *Found = &Version;
  CUdriverProcAddressQueryResult Status{};
  ok(cuGetProcAddress(Name, &Found, Version, CU_GET_PROC_ADDRESS_DEFAULT, &Status));
  EXPECT_EQ(Status, Expected) << Name;
  return Found;
}

TEST(C1, BothNamesAreOneLibraryAndMayBeAStub) {
  passes(profile("stub"), [] {
    void *Versioned = dlopen(SIMULATOR_DIR "/libcuda.so.1", RTLD_NOW);
    EXPECT_NE(Versioned, nullptr);
    EXPECT_EQ(dlopen(SIMULATOR_DIR "/libcuda.so", RTLD_NOW), Versioned);
    gives(CUDA_ERROR_STUB_LIBRARY, cuInit(0));
  });
}

TEST(C1, AllThatLlvmsRuntimeBindsIsExported) {
  passes(Lazy, [] {
    std::istringstream Names(R"(
      cuInit cuDriverGetVersion cuGetErrorString cuDeviceGet cuDeviceGetCount
      cuDeviceGetAttribute cuDeviceGetName cuDeviceGetUuid cuDeviceTotalMem_v2
      cuDeviceCanAccessPeer cuDevicePrimaryCtxRetain cuDevicePrimaryCtxRelease_v2
      cuDevicePrimaryCtxGetState cuDevicePrimaryCtxSetFlags_v2 cuCtxSetCurrent cuCtxGetDevice
      cuCtxGetLimit cuCtxSetLimit cuCtxEnablePeerAccess cuMemAlloc_v2 cuMemAllocHost_v2
      cuMemAllocManaged cuMemAllocAsync cuMemFree_v2 cuMemFreeHost cuMemFreeAsync
      cuMemcpyHtoD_v2 cuMemcpyDtoH_v2 cuMemcpyHtoDAsync_v2 cuMemcpyDtoHAsync_v2
      cuMemcpyDtoDAsync_v2 cuMemcpyPeerAsync cuMemsetD8Async cuMemsetD16Async cuMemsetD32Async
      cuMemsetD2D8Async cuMemsetD2D16Async cuMemsetD2D32Async cuModuleLoadDataEx cuModuleUnload
      cuModuleGetFunction cuModuleGetGlobal_v2 cuFuncGetAttribute cuFuncSetAttribute
      cuFuncGetParamInfo cuOccupancyMaxPotentialBlockSize cuLaunchKernel cuLaunchHostFunc
      cuStreamCreate cuStreamDestroy_v2 cuStreamSynchronize cuStreamQuery cuStreamAddCallback
      cuStreamWaitEvent cuEventCreate cuEventRecord cuEventQuery cuEventSynchronize
      cuEventDestroy)");
    int Count = 0;
    for (std::string Name; Names >> Name; ++Count)
      EXPECT_NE(symbol(Name.c_str()), nullptr) << Name;
    EXPECT_EQ(Count, 59);
  });
}

TEST(C2, NothingWorksUntilInitHasSucceeded) {
  for (auto [Name, Code] : {std::pair("no-device", CUDA_ERROR_NO_DEVICE),
                            std::pair("mismatch", CUDA_ERROR_SYSTEM_DRIVER_MISMATCH)})
    passes(Lazy + profile(Name), [Code] {
      int Count = 0;
      gives(CUDA_ERROR_NOT_INITIALIZED, cuDeviceGetCount(&Count));
      gives(CUDA_ERROR_INVALID_VALUE, cuInit(1));
      gives(Code, cuInit(0));
      gives(CUDA_ERROR_NOT_INITIALIZED, cuDeviceGetCount(&Count));
    });
}

TEST(C3, AnObsoleteNameIsABreach) {
  breaches("C3", Lazy, [] {
    Gpu G("");
    unsigned Address = 0;
    symbol<CUresult(unsigned *, unsigned)>("cuMemAlloc")(&Address, 4);
  });
}

TEST(C3, TheHighestSuffixHasAnotherParameter) {
  passes(Lazy, [] {
    Gpu First("", 0), Second("", 1);
    CUdevice Ordinal = -1;
    ok(symbol<CUresult(CUdevice *, CUcontext)>("cuCtxGetDevice_v2")(&Ordinal, First.Context));
    EXPECT_EQ(Ordinal, 0);
    ok(cuCtxGetDevice(&Ordinal));
    EXPECT_EQ(Ordinal, 1);
  });
}

TEST(C3, WaivedARenamedFunctionDoesItsWork) {
  tallies("alive/events", 0, Lazy + Environment{{"FERRY_SIM_WAIVE", "C3"}}, [] {
    Gpu G("");
    ok(symbol<CUresult(CUevent)>("cuEventDestroy")(newEvent()));
  });
}

TEST(C4, TheVersionSelectsTheAbi) {
  passes(Lazy, [] {
    constexpr auto Found = CU_GET_PROC_ADDRESS_SUCCESS;
    EXPECT_EQ(procedure("cuMemAlloc", 12000, Found), symbol("cuMemAlloc_v2"));
    EXPECT_EQ(procedure("cuMemAlloc", 3010, Found), symbol("cuMemAlloc"));
    EXPECT_EQ(procedure("cuCtxSynchronize", 12000, Found), symbol("cuCtxSynchronize"));
    EXPECT_EQ(procedure("cuCtxSynchronize", 13000, Found), symbol("cuCtxSynchronize_v2"));
    EXPECT_EQ(procedure("cuMemAllocAsync", 11000, CU_GET_PROC_ADDRESS_VERSION_NOT_SUFFICIENT),
              nullptr);
    EXPECT_EQ(procedure("cuMemAlloc_v2", 12000, CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND), nullptr);
    void *Function = nullptr;
    gives(CUDA_ERROR_INVALID_VALUE, cuGetProcAddress("cuInit", &Function, 99000, 0, nullptr));
  });
}

TEST(C5, AnOldDriverLacksNewerEntryPoints) {
  passes(Lazy, [] { EXPECT_NE(symbol("cuFuncGetParamInfo"), nullptr); });
  passes(Lazy + profile("old-driver"), [] {
    int Version = 0;
    ok(cuDriverGetVersion(&Version));
    EXPECT_EQ(Version, 12000);
    EXPECT_EQ(symbol("cuFuncGetParamInfo"), nullptr);
    EXPECT_EQ(procedure("cuFuncGetParamInfo", 12000, CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND),
              nullptr);
  });
}

TEST(C6, ANewThreadHasNoContext) {
  passes(Lazy, [] {
    Gpu G("");
    CUdeviceptr Word = deviceWords();
    onAnotherThread([&] {
      gives(CUDA_ERROR_INVALID_CONTEXT, cuMemAlloc(&Word, 4));
      gives(CUDA_ERROR_INVALID_CONTEXT, cuMemsetD8Async(Word, 0, 4, G.Stream));
      gives(CUDA_ERROR_INVALID_CONTEXT, cuStreamSynchronize(nullptr));
    });
  });
}

TEST(C6, AQueryWithoutAContextIsABreachThatCanBeWaived) {
  auto Query = [] {
    Gpu G("");
    onAnotherThread([&] { ok(cuStreamQuery(G.Stream)); });
  };
  breaches("C6", Lazy, Query);
  passes({{"FERRY_SIM_WAIVE", " c3, c6 "}}, Query);
  breaches("C6", {{"FERRY_SIM_WAIVE", "C3"}}, Query);
}

TEST(C7, ALibraryMayChangeTheCurrentContext) {
  passes(Lazy, [] {
    Gpu G;
    CUcontext Foreign = nullptr, Owner = nullptr;
    auto Create = symbol<CUresult(CUcontext *, unsigned, CUdevice)>("cuCtxCreate_v2");
    ok(Create(&Foreign, 0, 1));
    gives(CUDA_ERROR_INVALID_HANDLE, G.launch("nothing", {}));
    ok(cuPointerGetAttribute(&Owner, CU_POINTER_ATTRIBUTE_CONTEXT, deviceWords()));
    EXPECT_EQ(Owner, Foreign);
    ok(cuCtxPushCurrent(G.Context));
    ok(G.run("nothing", {}));
    ok(cuCtxPopCurrent(nullptr));
    ok(cuCtxDestroy(Foreign));
    ok(cuCtxGetCurrent(&Owner));
    EXPECT_EQ(Owner, G.Context);
  });
}

TEST(C8, TheLastReleaseDestroysEverything) {
  tallies("alive/device_bytes", 0, Lazy, [] {
    ok(cuInit(0));
    CUcontext Primary = nullptr, Current = nullptr;
    ok(cuDevicePrimaryCtxRetain(&Primary, 0));
    ok(cuCtxGetCurrent(&Current));
    EXPECT_EQ(Current, nullptr);
    Gpu G("");
    EXPECT_EQ(G.Context, Primary);
    CUdeviceptr Word = deviceWords();
    ok(cuDevicePrimaryCtxRelease(0));
    ok(cuStreamQuery(G.Stream));
    ok(cuDevicePrimaryCtxRelease(0));
    gives(CUDA_ERROR_CONTEXT_IS_DESTROYED, cuStreamQuery(G.Stream));
    gives(CUDA_ERROR_CONTEXT_IS_DESTROYED, cuMemFree(Word));
    gives(CUDA_ERROR_INVALID_CONTEXT, cuDevicePrimaryCtxRelease(0));
  });
}

TEST(C8, ResettingOrReflaggingAnActiveContextIsABreach) {
  breaches("C8", Lazy, [] {
    Gpu G("");
    cuDevicePrimaryCtxReset(0);
  });
  breaches("C8", Lazy, [] {
    Gpu G("");
    ok(cuDevicePrimaryCtxSetFlags(1, CU_CTX_SCHED_SPIN));
    cuDevicePrimaryCtxSetFlags(0, CU_CTX_SCHED_SPIN);
  });
}

TEST(C9, HandlesBelongToOneContextButEventsCanBeAwaitedAcross) {
  passes({}, [] {
    Gpu First("basic", 0);
    int *Word = pinned();
    ok(First.launch("store", {}, Word, 3));
    CUevent Stored = recordedEvent(First.Stream);
    Gpu Second("basic", 1);
    gives(CUDA_ERROR_INVALID_HANDLE, Second.launchOn(First.Stream, "nothing", {}));
    gives(CUDA_ERROR_INVALID_HANDLE, First.launchOn(Second.Stream, "store", {}, Word, 4));
    gives(CUDA_ERROR_INVALID_HANDLE, cuEventRecord(Stored, Second.Stream));
    gives(CUDA_ERROR_INVALID_HANDLE, cuStreamQuery(reinterpret_cast<CUstream>(Stored)));
    ok(cuStreamWaitEvent(Second.Stream, Stored, 0));
    ok(cuStreamSynchronize(Second.Stream));
    EXPECT_EQ(*Word, 3);
  });
}

TEST(C10, ADestroyedHandleIsABreach) {
  breaches("C10", Lazy, [] {
    Gpu G("");
    ok(cuStreamDestroy(G.Stream));
    EXPECT_NE(newStream(), G.Stream);
    cuStreamQuery(G.Stream);
  });
  breaches("C10", Lazy, [] {
    Gpu G("");
    CUevent Event = newEvent();
    ok(cuEventDestroy(Event));
    cuEventDestroy(Event);
  });
}

TEST(C10, TheWorkOfADestroyedStreamRunsLate) {
  passes(Lazy, [] {
    Gpu G("");
    int *Word = pinned();
    ok(cuMemcpyDtoHAsync(Word, deviceWords(), 4, G.Stream));
    ok(cuStreamDestroy(G.Stream));
    EXPECT_EQ(*Word, 0);
    ok(cuCtxSynchronize());
    EXPECT_EQ(*Word, Junk);
  });
}

TEST(C11, AForkedChildCannotUseTheDriver) {
  passes({}, [] {
    Gpu G;
    ok(G.launch("nothing", {}));
    pid_t Child = fork();
    if (Child == 0)
      std::exit(cuStreamSynchronize(G.Stream) != CUDA_ERROR_NOT_INITIALIZED ||
                cuInit(0) != CUDA_ERROR_NOT_INITIALIZED);
    int Status = -1;
    waitpid(Child, &Status, 0);
    EXPECT_EQ(Status, 0);
    ok(cuStreamSynchronize(G.Stream));
  });
}

TEST(C12, OnlyExitHandlersNewerThanInitCanUseTheDriver) {
  prints("^hello from the device\nolder handler: 4\n$", {}, [] {
    std::atexit([] { std::printf("older handler: %d\n", cuCtxSynchronize()); });
    ok(cuInit(0));
    std::atexit([] {
      ok(cuCtxSynchronize()); // The thread still has its context, and compiling still works.
      ok(Gpu().run("greet", {}));
    });
    ok(Gpu().run("nothing", {}));
  });
}

TEST(C12, ExitAbandonsWorkAndReleasesThreadsInTheDriver) {
  prints("^waiter: 4\n$", {}, [] {
    static std::atomic<CUresult> Result{CUDA_ERROR_NOT_READY};
    std::atexit([] {
      Result.wait(CUDA_ERROR_NOT_READY);
      std::printf("waiter: %d\n", Result.load());
    });
    Gpu G, Other("", 1);
    ok(cuCtxSetCurrent(G.Context));
    int *Started = pinned(), *Never = pinned();
    std::thread([=] {
      cuCtxSetCurrent(G.Context);
      G.launch("await", {}, Started, Never, Never);
      Result = cuStreamSynchronize(G.Stream);
      Result.notify_one();
    }).detach();
    std::thread([Context = Other.Context, Image = readCubin("execution")] {
      cuCtxSetCurrent(Context);
      for (CUmodule Module = nullptr; cuModuleLoadData(&Module, Image.data()) == CUDA_SUCCESS;)
        cuModuleUnload(Module);
    }).detach();
    while (!std::atomic_ref(*Started).load())
      std::this_thread::yield();
  });
}

TEST(C13, DevicesDiffer) {
  passes({{"FERRY_SIMULATE", "sm_75,sm_120"}}, [] {
    ok(cuInit(0));
    EXPECT_EQ(attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 0), 5);
    EXPECT_EQ(attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 1), 12);
    for (auto Which : {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT,
                       CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR,
                       CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN})
      EXPECT_LT(attribute(Which, 0), attribute(Which, 1)) << Which;
    int Value = 0;
    gives(CUDA_ERROR_INVALID_DEVICE,
          cuDeviceGetAttribute(&Value, CU_DEVICE_ATTRIBUTE_WARP_SIZE, 2));
  });
}

TEST(C13, AUuidFollowsItsDeviceAndAnOrdinalDoesNot) {
  auto Uuid = [](const Environment &Settings, CUdevice Ordinal) {
    return runInChild(Settings,
                      [=] {
                        CUuuid Id;
                        ok(cuInit(0));
                        ok(cuDeviceGetUuid(&Id, Ordinal));
                        for (char Byte : Id.bytes)
                          std::printf("%02x", Byte & 0xff);
                      })
        .Output;
  };
  std::string Second = Uuid({}, 1);
  EXPECT_EQ(Second.size(), 32U);
  EXPECT_NE(Uuid({}, 0), Second);
  EXPECT_EQ(Uuid({{"CUDA_VISIBLE_DEVICES", "1,0"}}, 0), Second);
  EXPECT_EQ(Uuid({{"CUDA_VISIBLE_DEVICES", "GPU-" + Second.substr(0, 8)}}, 0), Second);
}

} // namespace
} // namespace ferry::sim::test
