// H29 to H33, and H44 to H46: what a dispatch packet and its arguments hold.
#include "test/simulator/hsa/harness.h"

#include <cstring>

namespace ferry::sim::test {
namespace {

void isRejected(uint32_t Error, const std::string &Pattern, const char *Kernel,
                const std::function<void(Dispatch &)> &Spoil, Here At = Here::current()) {
  prints(
      Pattern, Lazy,
      [&] {
        Gpu G;
        Dispatch P = G.packet(Kernel);
        Spoil(P);
        G.Q.rejects(Error, P, At);
      },
      At);
}

TEST(H29, TheGridCountsWorkItems) {
  passes({}, [] {
    Gpu G;
    int *Words = G.hostWords(7);
    await(G.Q.submit(G.packet("store", {Gpu::word(Words), 4}, {2, 3})));
    EXPECT_EQ(std::vector(Words, Words + 7), (std::vector{4, 4, 4, 4, 4, 4, 0}));
  });
}

TEST(H29, ABadShapeIsAQueueError) {
  constexpr uint32_t Shape = HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS;
  constexpr uint32_t Format = HSA_STATUS_ERROR_INVALID_PACKET_FORMAT;
  isRejected(Shape, "cannot have", "nothing", [](Dispatch &P) { P.workgroup_size_x = 2; });
  isRejected(Shape, "cannot have", "nothing", [](Dispatch &P) { P.workgroup_size_x = 0; });
  isRejected(Shape, "no dimensions", "nothing", [](Dispatch &P) { P.setup = 0; });
  isRejected(Shape, "unused dimension", "nothing", [](Dispatch &P) { P.grid_size_z = 0; });
  isRejected(Format, "reserved", "nothing", [](Dispatch &P) { P.reserved2 = 1; });
  isRejected(Format, "type 0", "nothing", [](Dispatch &P) { P.header = 0; });
  isRejected(Format, "fence scope", "nothing", [](Dispatch &P) { P = with({.Release = 3}, P); });
}

TEST(H29, EachAxisHasALimit) {
  breaches("H29", Lazy, [] {
    Gpu G;
    Dispatch P = G.packet("nothing");
    P.setup = 2;
    P.grid_size_y = 1 << 16;
    G.Q.submit(P);
  });
}

TEST(H44, ProfilingIsChosenBeforeAQueueIsUsed) {
  passes({}, [] {
    Gpu G;
    ok(hsa_amd_profiling_set_profiler_enabled(G.Q.Raw, 1));
    G.run("nothing");
  });
  breaches("H44", {}, [] {
    Gpu G;
    G.run("nothing");
    hsa_amd_profiling_set_profiler_enabled(G.Q.Raw, 1);
  });
}

TEST(H45, OnlyWholePagesMigrateAndOnlyWithXnack) {
  const auto Prefer = [](size_t Bytes) {
    void *Pages = std::aligned_alloc(getpagesize(), getpagesize());
    hsa_amd_svm_attribute_pair_t Place{HSA_AMD_SVM_ATTRIB_PREFERRED_LOCATION, Gpu().Agent.handle};
    ok(hsa_amd_svm_attributes_set(Pages, Bytes, &Place, 1));
    std::free(Pages);
  };
  passes(machine("gfx90a:xnack+"), [&] { Prefer(getpagesize()); });
  breaches("H45", machine("gfx90a:xnack+"), [&] { Prefer(100); });
  breaches("H45", machine("gfx90a"), [&] { Prefer(getpagesize()); });
}

TEST(H46, AMarkedAtomicIsForCoarseMemory) {
  passes({}, [] {
    Gpu G;
    G.run("markedAtomic", G.deviceWords());
  });
  breaches("H46", {}, [] {
    Gpu G;
    G.run("markedAtomic", G.hostWords());
  });
}

TEST(H30, TheWorkGroupFitsTheKernelAndTheDevice) {
  isRejected(HSA_STATUS_ERROR_INVALID_ARGUMENT, "allows 96 work-items", "narrow",
             [](Dispatch &P) { P.grid_size_x = P.workgroup_size_x = 97; });
  isRejected(HSA_STATUS_ERROR_INVALID_ARGUMENT, "allows 1024 work-items", "nothing",
             [](Dispatch &P) { P.grid_size_x = P.workgroup_size_x = 1025; });
  isRejected(HSA_STATUS_ERROR_INVALID_ALLOCATION, "group segment", "nothing",
             [](Dispatch &P) { P.group_segment_size = 65537; });
}

TEST(H30, TheGroupSegmentIsStaticPlusDynamic) {
  auto WithSegment = [](uint32_t Bytes) {
    return [=] {
      Gpu G;
      int *Result = G.hostWords();
      Dispatch P = G.packet("lastDynamicWord", Result, 10);
      P.group_segment_size = Bytes;
      P.private_segment_size += 64;
      await(G.Q.submit(P));
      EXPECT_EQ(*Result, 42);
    };
  };
  passes({}, WithSegment(1024 + 40));
  breaches("H30", {}, WithSegment(40));
}

TEST(H31, ThePrivateSegmentCoversTheFixedNeedAndAStack) {
  auto WithStack = [](uint32_t Bytes) {
    return [=] {
      Gpu G;
      int *Result = G.hostWords();
      Dispatch P = G.packet("recurse", Result, 10);
      EXPECT_TRUE(attribute<bool>(G.Kernels.symbol("recurse.kd", G.Agent),
                                  HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_DYNAMIC_CALLSTACK));
      P.private_segment_size += Bytes;
      await(G.Q.submit(P));
      EXPECT_EQ(*Result, 55);
    };
  };
  passes({}, WithStack(4096));
  breaches("H31", {}, WithStack(0));
  breaches("H31", Lazy, [] {
    Gpu G;
    Dispatch P = G.packet("lastDynamicWord", G.hostWords(), 1);
    P.private_segment_size = 0;
    G.Q.submit(P);
  });
}

TEST(H31, ScratchRunsOut) {
  isRejected(HSA_STATUS_ERROR_OUT_OF_RESOURCES, "no scratch", "nothing",
             [](Dispatch &P) { P.private_segment_size = 128 << 10; });
  prints("FERRY_SIM_FAIL asked for 'nothing'", {{"FERRY_SIM_FAIL", "hsa_dispatch:2"}}, [] {
    Gpu G;
    G.run("nothing");
    G.Q.rejects(HSA_STATUS_ERROR_OUT_OF_RESOURCES, G.packet("nothing"));
  });
}

TEST(H32, ArgumentsLieWholeAndAlignedInTheKernargPool) {
  for (auto [Flags, Offset, Words, Pattern] : {std::tuple(Fine, 0, 128, "outside the kernarg pool"),
                                               {Kernarg, 2, 128, "not aligned"},
                                               {Kernarg, 0, 4, "no room"}})
    dies(std::string("breach of rule H32: .*") + Pattern, Lazy, [=] {
      Gpu G;
      Dispatch P = G.packet("store", G.deviceWords(), 1);
      P.kernarg_address = G.hostWords(Words, Flags) + Offset;
      G.Q.submit(P);
    });
}

TEST(H32, ArgumentsAreReusedBeforeTheDispatchIsComplete) {
  breaches("H32", Lazy, [] {
    Gpu G;
    Dispatch P = G.packet("store", G.deviceWords(), 1);
    G.Q.submit(P);
    static_cast<long *>(P.kernarg_address)[1] = 2;
    await(P.completion_signal);
  });
}

TEST(H33, HiddenArgumentsAgreeWithThePacket) {
  for (auto [Offset, Name] : {std::pair(0, "block_count_x"),
                              {14, "group_size_y"},
                              {18, "remainder_x"},
                              {56, "global_offset_z"},
                              {64, "grid_dims"}})
    dies(std::string("breach of rule H33: .*hidden_") + Name, Lazy, [=] {
      Gpu G;
      Dispatch P = G.packet("store", G.deviceWords(), 1);
      static_cast<char *>(P.kernarg_address)[16 + Offset] = 2;
      G.Q.submit(P);
    });
}

TEST(H33, UnusedHiddenArgumentsAreZeroed) {
  dies("breach of rule H33: .*hidden_hostcall_buffer unwritten", Lazy, [] {
    Gpu G;
    Dispatch P = G.packet("callThrough", nullptr);
    P.private_segment_size += 1024;
    P.kernarg_address = std::memcpy(allocate(G.Cpu, Kernarg, 128), P.kernarg_address, 8 + 80);
    ok(hsa_amd_agents_allow_access(1, &G.Agent, nullptr, P.kernarg_address));
    G.Q.submit(P);
  });
}

} // namespace
} // namespace ferry::sim::test
