// What the AMDGPU plugin does beyond the conformance suite: shared queues and target ids.
#include "plugins/amdgpu/occupancy.h"
#include "plugins/amdgpu/target_id.h"
#include "plugins/plugins.h"
#include "support/errors.h"
#include "test/unit/device_fixture.h"

#include <thread>

namespace ferry::plugin {
namespace {

TEST(TargetIds, PreferTheChipToGenericCodeAndFixedFeaturesToOpenOnes) {
  const std::vector<std::string> Offered{"gfx90a:sramecc+:xnack-", "gfx9-generic:xnack-"};
  auto Rank = [&](const char *Wanted) { return amdgpu::rankTarget(Wanted, Offered); };
  for (const char *Misfit :
       {"gfx908", "gfx90", "gfx90a:xnack+", "gfx90a:sramecc-", "gfx11-generic"})
    EXPECT_EQ(Rank(Misfit), 0U) << Misfit;
  unsigned Worse = 0;
  for (const char *Fit :
       {"gfx9-generic", "gfx9-generic:xnack-", "gfx90a", "gfx90a:xnack-", "gfx90a:sramecc+:xnack-"})
    EXPECT_GT(Rank(Fit), std::exchange(Worse, Rank(Fit))) << Fit;
}

TEST(Occupancy, FollowsRegistersAndSharedMemory) {
  EXPECT_EQ(amdgpu::threadsPerUnit("gfx90a", {.Registers = 128}), 1024U);
  EXPECT_EQ(amdgpu::threadsPerUnit("gfx908", {.Registers = 128}), 512U);
  EXPECT_EQ(amdgpu::threadsPerUnit("gfx1100", {.Registers = 96}), 1024U);
  EXPECT_EQ(amdgpu::threadsPerUnit("gfx90a", {.SharedBytes = 20 << 10, .Registers = 8}), 384U);
  EXPECT_EQ(amdgpu::threadsPerUnit("gfx1030", {.SharedBytes = 64 << 10, .Registers = 256}), 128U);
}

TEST(KernelMetadata, IsRefusedIfItIsDeeperThanAStack) {
  constexpr uint32_t Depth = 1 << 20;
  struct File {
    Elf64_Ehdr Header;
    Elf64_Shdr Names, Notes;
    char Text[8];
    Elf64_Nhdr Note;
    uint8_t Arrays[Depth];
  };
  const auto Made = std::make_unique<File>();
  std::memcpy(Made->Header.e_ident, ELFMAG "\2\1\1\100\3", 9);
  Made->Header.e_shoff = offsetof(File, Names);
  Made->Header.e_shnum = 2;
  Made->Names.sh_offset = offsetof(File, Text);
  Made->Names.sh_size = sizeof Made->Text;
  std::memcpy(Made->Text, "\0.note", 7);
  Made->Notes.sh_name = 1;
  Made->Notes.sh_offset = offsetof(File, Note);
  Made->Notes.sh_size = sizeof Made->Note + Depth;
  Made->Note = {0, Depth, 32};
  std::ranges::fill(Made->Arrays, 0x91); // An array of one element.
  const std::optional<ElfFile> Elf = ElfFile::open(std::as_bytes(std::span(Made.get(), 1)));
  EXPECT_TRUE(Elf && amdgpu::readKernelMetadata(*Elf).error().message().find("levels deep") !=
                         std::string::npos);
}

/// Nothing where the machine has no AMD GPU.
std::vector<unsigned> queueCaps() {
  // It keeps the driver open from test to test.
  static Plugin *Kept = makeAmdgpuPlugin().release();
  return Kept->findDevices() ? std::vector{1U, 2U, 4U} : std::vector<unsigned>();
}

class SharedQueues : public DeviceFixture, public testing::WithParamInterface<unsigned> {
protected:
  void SetUp() override {
    Devices = must(Kind->findDevices());
    start(*Devices.front(), {.Queues = GetParam()});
    Code = load();
    Scale = must(Code->findKernel("scale"));
    Await = must(Code->findKernel("await"));
  }

  std::vector<std::unique_ptr<Stream>> makeStreams(size_t Count) {
    std::vector<std::unique_ptr<Stream>> Streams(Count);
    std::ranges::generate(Streams, [&] { return must(Target->makeStream()); });
    return Streams;
  }

  /// Doubles \p Host on the device: a copy, two kernels and a copy, each behind the one before.
  static Error roundTrip(Stream &On, Kernel &Scale, long *Host, long *Data) {
    FERRY_TRY(On.copyToDevice(Data, Host, sizeof(long), HostMemory::Pinned));
    FERRY_TRY(launch(On, Scale, Data, {-1}));
    FERRY_TRY(launch(On, Scale, Data, {-2}));
    return On.copyToHost(Host, Data, sizeof(long), HostMemory::Pinned);
  }

  std::unique_ptr<Plugin> Kind = makeAmdgpuPlugin();
  std::vector<std::unique_ptr<Device>> Devices;
  std::unique_ptr<Module> Code;
  std::unique_ptr<Kernel> Scale, Await;
};

// It would hang if any stream's wait stood in a queue or a copy engine that another needs.
TEST_P(SharedQueues, LetAStreamPassOthersThatWait) {
  long *Host = counting(), *Data = allocate(MemoryKind::Device), *Flag = counting();
  std::vector<std::unique_ptr<Stream>> Blocked = makeStreams(6);
  for (size_t Id = 0; Id < Blocked.size(); ++Id) {
    // Half wait for a kernel of their own, and half for their neighbour.
    ASSERT_OK(Id % 2 ? Blocked[Id]->orderAfter(Blocked[Id - 1]->tail())
                     : launch(*Blocked[Id], *Await, Flag));
    ASSERT_OK(launch(*Blocked[Id], *Scale, Host + Id, {5}));
    ASSERT_OK(roundTrip(*Blocked[Id], *Scale, Host + Id, Data + Id));
  }

  ASSERT_OK(roundTrip(*Queue, *Scale, Host + 100, Data + 100));
  ASSERT_OK(finish(*Queue));
  EXPECT_EQ(Host[100], 200);
  for (const std::unique_ptr<Stream> &Each : Blocked)
    EXPECT_FALSE(must(Each->query(1)));

  std::atomic_ref(*Flag).store(1);
  for (size_t Id = Blocked.size(); Id--;) {
    ASSERT_OK(finish(*Blocked[Id]));
    EXPECT_EQ(Host[Id], 10 * Id);
  }
}

TEST_P(SharedQueues, KeepTheOrderOfSixtyFourThreads) {
  constexpr int Rounds = 5;
  long *Host = counting(), *Data = allocate(MemoryKind::Device);
  std::vector<std::unique_ptr<Stream>> Streams = makeStreams(64);
  std::vector<std::jthread> Running;
  Running.reserve(Streams.size());
  for (size_t Id = 0; Id < Streams.size(); ++Id)
    Running.emplace_back([&, Id] {
      for (int Round = 0; Round < Rounds; ++Round)
        ASSERT_OK(roundTrip(*Streams[Id], *Scale, Host + Id, Data + Id));
      ASSERT_OK(finish(*Streams[Id]));
    });
  Running.clear();
  for (size_t Id = 0; Id < Streams.size(); ++Id)
    EXPECT_EQ(Host[Id], Id << Rounds);
}

TEST_P(SharedQueues, HoldLaunchesBackWhileTheRingIsFull) {
  constexpr size_t Count = 600; // More than a ring holds.
  long *Data = allocate(MemoryKind::Pinned, Target, Count * sizeof(long));
  std::iota(Data, Data + Count, 0);
  std::vector<std::unique_ptr<Stream>> Streams = makeStreams(Count);
  for (size_t Id = 0; Id < Count; ++Id)
    ASSERT_OK(launch(*Streams[Id], *Scale, Data + Id, {3}));
  for (size_t Id = Count; Id--;) {
    ASSERT_OK(finish(*Streams[Id]));
    EXPECT_EQ(Data[Id], 3 * Id);
  }
}

TEST_P(SharedQueues, SurviveALaunchThatTheHardwareWouldRefuse) {
  long *Data = counting();
  for (const Grid &Bad : {Grid{{1, 1, 1}, {1025, 1, 1}}, Grid{{1, 1, 1}, {32, 32, 2}},
                          Grid{{1, 0, 1}}, Grid{{1 << 24, 1, 1}, {256, 1, 1}},
                          Grid{{1 << 16, 1 << 16, 1}}, Grid{.DynamicSharedBytes = 1 << 20}})
    EXPECT_TRUE(launch(*Queue, *Scale, Data + 1, {2}, Bad));
  EXPECT_TRUE(launch(*Queue, *Scale, Data + 1)) << "a parameter is missing";
  ASSERT_OK(launch(*Queue, *Scale, Data + 1, {2}));
  ASSERT_OK(finish(*Queue));
  EXPECT_EQ(Data[1], 2);
}

GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(SharedQueues);
INSTANTIATE_TEST_SUITE_P(Cap, SharedQueues, testing::ValuesIn(queueCaps()),
                         testing::PrintToStringParamName());

} // namespace
} // namespace ferry::plugin
