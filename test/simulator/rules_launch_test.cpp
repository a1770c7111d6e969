// Rules C36 to C52: modules, launches and faults. Each test breaks its rule on purpose.
#include "test/simulator/harness.h"

#include <array>
#include <atomic>
#include <cstring>
#include <elf.h>
#include <sys/mman.h>
#include <thread>

namespace ferry::sim::test {
namespace {

constexpr CUresult InvalidValue = CUDA_ERROR_INVALID_VALUE;
constexpr CUresult NoBinary = CUDA_ERROR_NO_BINARY_FOR_GPU;

/// Loads \p Image from memory that ends where it does.
CUresult load(const std::string &Image, CUmodule *Result = nullptr) {
  constexpr size_t Room = 1 << 20;
  auto *Pages = static_cast<char *>(
      mmap(nullptr, 2 * Room, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  mprotect(Pages + Room, Room, PROT_NONE);
  char *Start = Pages + Room - Image.size();
  Image.copy(Start, Image.size());
  CUmodule Module = nullptr;
  CUresult Code = cuModuleLoadData(Result ? Result : &Module, Start);
  munmap(Pages, 2 * Room);
  return Code;
}

std::string ptx(const std::string &Version, const std::string &Target) {
  return ".version " + Version + "\n.target " + Target + "\n.address_size 64\n" + '\0';
}

template <typename... Fields> std::string bytesOf(Fields... Values) {
  return (std::string(reinterpret_cast<const char *>(&Values), sizeof(Values)) + ...);
}

std::string fatbinOf(std::initializer_list<const char *> Cubins) {
  std::string Entries;
  for (const char *Name : Cubins) {
    std::string Code = readCubin(Name);
    Entries += bytesOf(uint16_t{2}, uint16_t{0x101}, 64U, Code.size()) + std::string(48, 0) + Code;
  }
  return bytesOf(0xba55ed50U, uint16_t{1}, uint16_t{16}, Entries.size()) + Entries;
}

Environment devices(const char *List) { return Lazy + Environment{{"FERRY_SIMULATE", List}}; }

TEST(C36, AnImageMustBeWhole) {
  passes(Lazy, [] {
    Gpu G("");
    std::string Cubin = readCubin("basic");
    ok(load(Cubin));
    for (size_t Size : {size_t{2}, size_t{40}, Cubin.size() / 2, Cubin.size() - 1})
      gives(CUDA_ERROR_INVALID_IMAGE, load(Cubin.substr(0, Size)));
    gives(CUDA_ERROR_INVALID_IMAGE, load(Cubin.substr(Cubin.find("BC\xc0\xde"))));
    gives(CUDA_ERROR_INVALID_IMAGE, load(std::string("not an image") + '\0'));
    gives(CUDA_ERROR_INVALID_PTX, load(".version 8.0\n.target sm_90\n"));
    gives(CUDA_ERROR_INVALID_PTX, load(ptx("eight", "sm_90")));
    Cubin[offsetof(Elf64_Ehdr, e_machine)] = EM_X86_64;
    gives(CUDA_ERROR_INVALID_IMAGE, load(Cubin));
  });
}

TEST(C36, DamagedHeadersNeverCrashTheDriver) {
  passes(Lazy, [] {
    Gpu G("");
    // Not for this device, so that it is parsed in full but never compiled.
    const std::string Intact = readCubin("basic-sm_80");
    Elf64_Ehdr Header;
    std::memcpy(&Header, Intact.data(), sizeof(Header));
    for (size_t At = Header.e_shoff; At < Header.e_shoff + 20 * sizeof(Elf64_Shdr); ++At) {
      std::string Damaged = Intact;
      Damaged[At] ^= 0x5a;
      CUresult Code = load(Damaged);
      EXPECT_TRUE(Code == CUDA_ERROR_INVALID_IMAGE || Code == NoBinary) << At << ": " << Code;
    }
  });
}

TEST(C36, ACubinWithoutIrIsRefusedAloud) {
  prints("no embedded IR .* ferry-cc", Lazy, [] {
    Gpu G("");
    gives(CUDA_ERROR_NOT_SUPPORTED, load(readCubin("basic-without-ir")));
  });
}

constexpr std::string_view ToolkitNote = ".note.nv.tkinfo";

std::string asFromOldToolkit(std::string Cubin) {
  for (size_t At = 0; (At = Cubin.find(ToolkitNote, At)) != std::string::npos;)
    Cubin[At] = '_';
  return Cubin;
}

TEST(C37, ACubinOfANewerToolkitIsAnInvalidImage) {
  const std::string Cubin = readCubin("basic");
  if (Cubin.find(ToolkitNote) == std::string::npos)
    GTEST_SKIP() << "the toolkit is as old as the profile";
  passes(Lazy + profile("old-driver"), [&] {
    Gpu G("");
    gives(CUDA_ERROR_INVALID_IMAGE, cuModuleLoadData(&G.Module, Cubin.data()));
  });
}

TEST(C37, ACubinRunsOnLaterMinorVersionsOnly) {
  passes(devices("sm_80,sm_89,sm_90"), [] {
    constexpr CUresult Expected[3][2] = {
        {CUDA_SUCCESS, NoBinary}, {CUDA_SUCCESS, CUDA_SUCCESS}, {NoBinary, NoBinary}};
    for (int Ordinal = 0; Ordinal < 3; ++Ordinal) {
      Gpu G("", Ordinal);
      gives(Expected[Ordinal][0], load(readCubin("basic-sm_80")));
      gives(Expected[Ordinal][1], load(readCubin("basic-sm_86")));
    }
  });
}

TEST(C37, AFatbinGivesItsClosestCubin) {
  passes(devices("sm_89"), [] {
    Gpu G("");
    gives(NoBinary, load(fatbinOf({"basic"})));
    ok(load(fatbinOf({"basic-sm_80", "basic-sm_86", "basic"}), &G.Module));
    int *Built = pinned();
    ok(G.run("architecture", {}, Built));
    EXPECT_EQ(*Built, 860);
  });
}

TEST(C38, OnlyTheCompatibilitySectionMarksAnExactCubin) {
  passes(devices("sm_90,sm_91"), [] {
    std::string Plain = readCubin("basic"), Exact = readCubin("basic-sm_90a");
    Gpu Same("", 0);
    ok(load(Exact));
    Gpu Later("", 1);
    ok(load(Plain));
    gives(NoBinary, load(Exact));
    Plain[offsetof(Elf64_Ehdr, e_flags)] |= 0x8;
    gives(NoBinary, load(Plain));
  });
}

TEST(C39, PtxMustSuitTheDeviceAndTheDriver) {
  prints("^(ferry-sim: error: [^\n]* has no embedded IR[^\n]*\n){3}$", devices("sm_103"), [] {
    Gpu G("");
    for (const char *Fits : {"sm_80", "sm_100f", "sm_103a"})
      gives(CUDA_ERROR_NOT_SUPPORTED, load(ptx("8.8", Fits)));
    for (const char *Misfit : {"sm_120", "sm_100a", "sm_90f"})
      gives(NoBinary, load(ptx("8.8", Misfit)));
    gives(CUDA_ERROR_UNSUPPORTED_PTX_VERSION, load(ptx("9.1", "sm_80")));
  });
  for (auto [Name, Code] : {std::pair("no-jit", CUDA_ERROR_JIT_COMPILER_NOT_FOUND),
                            std::pair("jit-disabled", CUDA_ERROR_JIT_COMPILATION_DISABLED),
                            std::pair("old-driver", CUDA_ERROR_UNSUPPORTED_PTX_VERSION)})
    passes(Lazy + profile(Name), [Code] {
      Gpu G("");
      gives(Code, load(ptx("8.8", "sm_80")));
    });
}

TEST(C40, LogsAreFilledAndTheirSizesWrittenBack) {
  passes(Lazy, [] {
    Gpu G("");
    std::string Log(32, '#');
    CUjit_option Options[] = {CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, CU_JIT_ERROR_LOG_BUFFER};
    void *Values[] = {reinterpret_cast<void *>(18), Log.data()};
    gives(NoBinary,
          cuModuleLoadDataEx(&G.Module, readCubin("basic-sm_80").data(), 2, Options, Values));
    EXPECT_STREQ(Log.c_str(), "a cubin for sm_80");
    EXPECT_EQ(Log[18], '#');
    EXPECT_EQ(Values[0], reinterpret_cast<void *>(17));
  });
}

TEST(C40, ALinksCubinDiesWithIt) {
  passes(Lazy, [] {
    Gpu G("");
    std::string Text = ptx("8.0", "sm_80");
    CUlinkState State = nullptr;
    void *Cubin = nullptr;
    size_t Bytes = 0;
    ok(cuLinkCreate(0, nullptr, nullptr, &State));
    gives(CUDA_ERROR_INVALID_PTX, cuLinkAddData(State, CU_JIT_INPUT_PTX, Text.data(),
                                                Text.size() - 1, "", 0, nullptr, nullptr));
    ok(cuLinkAddData(State, CU_JIT_INPUT_PTX, Text.data(), Text.size(), "", 0, nullptr, nullptr));
    ok(cuLinkComplete(State, &Cubin, &Bytes));
    EXPECT_EQ(std::string(static_cast<char *>(Cubin) + 1, 3), "ELF");
    ok(cuLinkDestroy(State));
    EXPECT_EQ(std::string(static_cast<char *>(Cubin), Bytes), std::string(Bytes, '\xdd'));
  });
}

TEST(C40, ALinksLogNamesWhatThePtxLacks) {
  for (auto [Body, Reason] :
       {std::pair(".entry k() { call %rd1, (), prototype_7; }", "unknown symbol 'prototype_7'"),
        std::pair(".extern .func f(); .entry k() { call f, (); }", "function 'f' is not defined"),
        std::pair(".extern .global .u32 v; .entry k() { ld.u32 %r, [v]; }", "'v' is not defined"),
        std::pair(".global .b8 v[1] = {1, 2};", "more values than room"),
        std::pair(".entry k() { ret;", "line 4: the text ends too soon")})
    passes(Lazy, [Body, Reason] {
      Gpu G("");
      std::string Text = ptx("8.0", "sm_80"), Log(100, '#');
      Text.insert(Text.size() - 1, Body);
      CUjit_option Options[] = {CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, CU_JIT_ERROR_LOG_BUFFER};
      void *Values[] = {reinterpret_cast<void *>(Log.size()), Log.data()};
      CUlinkState State = nullptr;
      ok(cuLinkCreate(2, Options, Values, &State));
      gives(CUDA_ERROR_INVALID_PTX, cuLinkAddData(State, CU_JIT_INPUT_PTX, Text.data(), Text.size(),
                                                  "", 0, nullptr, nullptr));
      EXPECT_NE(Log.find(Reason), std::string::npos) << Log;
      ok(cuLinkDestroy(State));
    });
}

TEST(C40, TheLinkerRefusesOtherInputsAloud) {
  prints("cuLinkAddData: the simulator's linker takes one input, of PTX", Lazy, [] {
    Gpu G("");
    std::string Cubin = readCubin("basic-sm_80");
    CUlinkState State = nullptr;
    ok(cuLinkCreate(0, nullptr, nullptr, &State));
    gives(CUDA_ERROR_NOT_SUPPORTED, cuLinkAddData(State, CU_JIT_INPUT_CUBIN, Cubin.data(),
                                                  Cubin.size(), "", 0, nullptr, nullptr));
  });
}

TEST(C41, TheFirstLookUpOfAKernelWaitsForAllStreamsAndCanFail) {
  tallies("counts/function_lookups", 2,
          Lazy + Environment{{"FERRY_SIM_FAIL", "cuModuleGetFunction:3"}}, [] {
            Gpu G;
            int *Host = pinned(2);
            for (int Round = 0; Round < 2; ++Round) {
              ok(cuMemcpyDtoHAsync(Host + Round, deviceWords(), 4, G.Stream));
              G.kernel("nothing");
            }
            EXPECT_EQ(std::vector(Host, Host + 2), (std::vector{Junk, 0}));
            CUfunction Function = nullptr;
            gives(CUDA_ERROR_OUT_OF_MEMORY, cuModuleGetFunction(&Function, G.Module, "store"));
          });
}

TEST(C42, SymbolsComeFromTheImageAndEachLoadHasItsOwn) {
  passes({}, [] {
    Gpu First, Second;
    CUdeviceptr Table = 0;
    size_t Bytes = 0;
    CUfunction Function = nullptr;
    gives(CUDA_ERROR_NOT_FOUND, cuModuleGetGlobal(&Table, &Bytes, First.Module, "count"));
    gives(CUDA_ERROR_NOT_FOUND, cuModuleGetFunction(&Function, First.Module, "Table"));
    ok(cuModuleGetGlobal(&Table, &Bytes, First.Module, "Table"));
    EXPECT_EQ(Bytes, 24U);
    EXPECT_EQ(readWord(Table + 16), 30);
    int *Seen = pinned(3);
    ok(First.run("count", {}, Seen));
    ok(First.run("count", {}, Seen + 1));
    ok(Second.run("count", {}, Seen + 2));
    EXPECT_EQ(std::vector(Seen, Seen + 3), (std::vector{6, 7, 6}));
  });
}

TEST(C43, UnloadingUnderAKernelIsABreach) {
  breaches("C43", {}, [] {
    Gpu G;
    ok(G.launch("nothing", {}));
    cuModuleUnload(G.Module);
  });
}

TEST(C43, FunctionsAndGlobalsDieWithTheirModule) {
  breaches("C43", Lazy, [] {
    Gpu G;
    CUfunction Function = G.kernel("nothing");
    CUdeviceptr Counter = 0;
    ok(cuModuleGetGlobal(&Counter, nullptr, G.Module, "Counter"));
    ok(cuModuleUnload(G.Module));
    gives(InvalidValue, cuMemsetD32Async(Counter, 0, 1, G.Stream));
    cuLaunchKernel(Function, 1, 1, 1, 1, 1, 1, 0, G.Stream, nullptr, nullptr);
  });
}

TEST(C44, DimensionsHaveLimits) {
  passes(Lazy, [] {
    Gpu G;
    auto Launch = [&](std::array<unsigned, 6> D) {
      return cuLaunchKernel(G.kernel("nothing"), D[0], D[1], D[2], D[3], D[4], D[5], 0, G.Stream,
                            nullptr, nullptr);
    };
    constexpr unsigned TooLarge[] = {1U << 31, 65536, 65536, 1025, 1025, 65};
    for (int Axis = 0; Axis < 6; ++Axis)
      for (unsigned Bad : {0U, TooLarge[Axis]}) {
        std::array<unsigned, 6> Dimensions{1, 1, 1, 1, 1, 1};
        Dimensions[Axis] = Bad;
        gives(InvalidValue, Launch(Dimensions));
      }
    gives(InvalidValue, Launch({1, 1, 1, 33, 32, 1}));
    ok(Launch({1, 1, 1, 4, 4, 64}));
    ok(cuStreamSynchronize(G.Stream));
  });
}

TEST(C45, AKernelHasItsOwnLimit) {
  passes(profile("few-threads"), [] {
    Gpu G;
    int Limit = 0, Grid = 0, Best = 0;
    ok(cuFuncGetAttribute(&Limit, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, G.kernel("nothing")));
    ok(cuOccupancyMaxPotentialBlockSize(&Grid, &Best, G.kernel("nothing"), nullptr, 0, 0));
    EXPECT_EQ(Limit, 96);
    EXPECT_LE(Best, Limit);
    gives(CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES, G.launch("nothing", {1, 97}));
    ok(G.run("nothing", {1, 96}));
  });
}

TEST(C46, LargeSharedMemoryNeedsOptingIn) {
  passes({}, [] {
    Gpu G;
    CUfunction Function = G.kernel("lastDynamicWord");
    int Static = 0, *Result = pinned();
    ok(cuFuncGetAttribute(&Static, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, Function));
    EXPECT_EQ(Static, 1024);
    auto Launch = [&](unsigned Bytes) {
      return G.launch("lastDynamicWord", {1, 1, Bytes}, Result, Bytes / 4);
    };
    ok(Launch(47 << 10));
    gives(InvalidValue, Launch((47 << 10) + 4));
    int Most = attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN) - Static;
    constexpr auto Dynamic = CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
    gives(InvalidValue, cuFuncSetAttribute(Function, Dynamic, Most + 1));
    ok(cuFuncSetAttribute(Function, Dynamic, Most));
    ok(Launch(Most));
    ok(cuFuncSetAttribute(Function, Dynamic, 16));
    gives(InvalidValue, Launch(20));
    ok(cuStreamSynchronize(G.Stream));
    EXPECT_EQ(*Result, 42);
  });
}

TEST(C47, ParametersComeOneWayAndAreCopiedAtOnce) {
  passes({}, [] {
    Gpu G;
    struct {
      double *Sum;
      char First;
      alignas(8) char Small;
      double Wide;
      int Last;
    } Buffer{pinned<double>(), 1, 20, 0.5, 300};
    size_t Size = sizeof(Buffer), Offset = 0;
    void *Values[] = {static_cast<void *>(&Buffer.Sum), &Buffer.First, &Buffer.Small};
    void *Extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &Buffer, CU_LAUNCH_PARAM_BUFFER_SIZE, &Size,
                     CU_LAUNCH_PARAM_END};
    auto Launch = [&](void **ByPointer, void **Packed) {
      return cuLaunchKernel(G.kernel("mixed"), 1, 1, 1, 1, 1, 1, 0, G.Stream, ByPointer, Packed);
    };
    gives(InvalidValue, Launch(Values, Extra));
    gives(InvalidValue, Launch(nullptr, nullptr));
    ok(Launch(nullptr, Extra));
    Buffer.Last = 0;
    ok(cuStreamSynchronize(G.Stream));
    EXPECT_EQ(*Buffer.Sum, 321.5);
    Size -= 8;
    gives(InvalidValue, Launch(nullptr, Extra));
    Extra[3] = reinterpret_cast<void *>(sizeof(Buffer));
    gives(InvalidValue, Launch(nullptr, Extra));

    ok(cuFuncGetParamInfo(G.kernel("mixed"), 2, &Offset, &Size));
    EXPECT_EQ(std::pair(Offset, Size), std::pair(size_t{16}, size_t{24}));
    gives(InvalidValue, cuFuncGetParamInfo(G.kernel("mixed"), 3, &Offset, &Size));
  });
}

TEST(C48, AnOldDriverTakesFewerParameterBytes) {
  std::array<int, 2000> Words{};
  Words.back() = 12;
  passes(Lazy, [&] {
    Gpu G;
    int *Result = pinned();
    ok(G.run("huge", {}, Result, Words));
    EXPECT_EQ(*Result, 12);
  });
  passes(Lazy + profile("old-driver"), [&] {
    Gpu G("");
    ok(cuModuleLoadData(&G.Module, asFromOldToolkit(readCubin("basic")).data()));
    gives(InvalidValue, G.launch("huge", {}, nullptr, Words));
  });
}

TEST(C49, LimitsAreRoundedAndFixedByTheFirstKernelThatUsesThem) {
  prints("^hello from the device\n$", {}, [] {
    Gpu G;
    ok(G.run("nothing", {}));
    ok(cuCtxSetLimit(CU_LIMIT_MALLOC_HEAP_SIZE, 1000001));
    size_t Heap = 0;
    ok(cuCtxGetLimit(&Heap, CU_LIMIT_MALLOC_HEAP_SIZE));
    EXPECT_EQ(Heap, 1U << 20);
    ok(G.run("allocate", {}, pinned<void *>(), size_t{8}));
    gives(InvalidValue, cuCtxSetLimit(CU_LIMIT_MALLOC_HEAP_SIZE, 2 << 20));
    ok(cuCtxSetLimit(CU_LIMIT_PRINTF_FIFO_SIZE, 2 << 20));
    ok(G.run("greet", {}));
    gives(InvalidValue, cuCtxSetLimit(CU_LIMIT_PRINTF_FIFO_SIZE, 4 << 20));
  });
}

TEST(C49, ResizingTheStackWaitsForTheDevice) {
  tallies("counts/stack_resizes", 1, Lazy, [] {
    Gpu G("");
    int *Host = pinned();
    ok(cuMemcpyDtoHAsync(Host, deviceWords(), 4, G.Stream));
    gives(InvalidValue, cuCtxSetLimit(CU_LIMIT_STACK_SIZE, 1 << 20));
    ok(cuCtxSetLimit(CU_LIMIT_STACK_SIZE, 4096));
    EXPECT_EQ(*Host, Junk);
  });
}

TEST(C50, AFaultAppearsInAnotherThreadsCall) {
  prints("kernel 'trap'", {}, [] {
    Gpu G;
    CUstream Innocent = newStream();
    ok(G.launch("trap", {}));
    onAnotherThread([&] {
      ok(cuCtxSetCurrent(G.Context));
      CUresult Result = CUDA_SUCCESS;
      while (Result == CUDA_SUCCESS)
        Result = cuStreamSynchronize(Innocent);
      gives(CUDA_ERROR_LAUNCH_FAILED, Result);
    });
  });
}

TEST(C51, AFaultIsStickyInItsContextAndABadArgumentIsNot) {
  prints("kernel 'store'", Lazy, [] {
    Gpu Healthy("basic", 1), G;
    int *Later = pinned();
    CUdeviceptr Address = deviceWords();
    gives(InvalidValue, cuMemAlloc(&Address, 0));
    gives(CUDA_ERROR_OUT_OF_MEMORY, cuMemAlloc(&Address, size_t{1} << 50));
    ok(G.launch("store", {}, nullptr, 1));
    cuMemcpyDtoHAsync(Later, Address, 4, G.Stream);
    for (CUresult Result : {cuStreamSynchronize(G.Stream), cuStreamQuery(G.Stream),
                            cuMemAlloc(&Address, 4), cuMemFree(Address), cuCtxSynchronize()})
      gives(CUDA_ERROR_ILLEGAL_ADDRESS, Result);
    EXPECT_EQ(*Later, 0);
    ok(cuCtxSetCurrent(Healthy.Context));
    ok(Healthy.run("nothing", {}));
  });
}

TEST(C52, TheHostCanServeARunningKernelButNotWithAFree) {
  auto Serve = [](bool Frees) {
    return [=] {
      Gpu G;
      int *Words = pinned(3);
      CUdeviceptr Unrelated = deviceWords();
      ok(G.launch("await", {}, Words, Words + 1, Words + 2));
      while (!std::atomic_ref(Words[0]).load())
        std::this_thread::yield();
      if (Frees) {
        gives(CUDA_ERROR_LAUNCH_TIMEOUT, cuMemFree(Unrelated));
        return;
      }
      std::atomic_ref(Words[1]).store(17);
      ok(cuStreamSynchronize(G.Stream));
      EXPECT_EQ(Words[2], 17);
    };
  };
  passes({}, Serve(false));
  prints("deadlock in kernel 'await'", Impatient, Serve(true));
}

} // namespace
} // namespace ferry::sim::test
