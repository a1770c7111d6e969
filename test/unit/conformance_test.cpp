// What every plugin must do. It runs on the first device of each plugin that has one.
#include "plugins/plugins.h"
#include "test/unit/device_fixture.h"

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <set>
#include <thread>

namespace ferry::plugin {
namespace {

struct Subject {
  std::unique_ptr<Plugin> Kind;
  std::vector<std::unique_ptr<Device>> Devices;
};

/// Never destroyed: a driver may shut down first.
const std::vector<Subject *> &subjects() {
  static auto &All = *[] {
    auto *Found = new std::vector<Subject *>;
    std::vector<std::unique_ptr<Plugin>> Plugins = makeGpuPlugins();
    Plugins.push_back(makeHostPlugin(2));
    for (std::unique_ptr<Plugin> &Kind : Plugins)
      if (auto Devices = Kind->findDevices())
        Found->push_back(new Subject{std::move(Kind), std::move(*Devices)});
    return Found;
  }();
  return All;
}

TEST(Subjects, IncludeTheSimulatedGpusThatWereAskedFor) {
  EXPECT_EQ(subjects().back()->Kind->vendor(), Vendor::Host);
  if (const char *Asked = std::getenv("FERRY_SIMULATE"))
    EXPECT_TRUE(std::string_view(Asked).starts_with(subjects().front()->Devices[0]->info().Arch));
}

class Conformance : public DeviceFixture, public testing::WithParamInterface<Subject *> {
protected:
  void SetUp() override { start(*GetParam()->Devices.front()); }
};

TEST_P(Conformance, DescribesItsDevices) {
  std::set<std::string> Identifiers;
  for (const std::unique_ptr<Device> &Each : GetParam()->Devices) {
    const DeviceInfo &Info = Each->info();
    EXPECT_FALSE(Info.Name.empty() || Info.Arch.empty());
    EXPECT_EQ(Info.Maker, GetParam()->Kind->vendor());
    EXPECT_GT(Info.MemoryBytes, 0U);
    EXPECT_TRUE(Identifiers.insert(Info.Uid).second) << Info.Uid;
    EXPECT_GT(Each->rank({{}, Info.Maker, Info.Arch}), 0U);
    EXPECT_EQ(Each->rank({{}, Vendor::Unknown, Info.Arch}), 0U);
  }
}

TEST_P(Conformance, AlignsMemoryAndReportsAShortage) {
  for (MemoryKind Kind : {MemoryKind::Device, MemoryKind::Pinned, MemoryKind::Managed})
    EXPECT_EQ(reinterpret_cast<uintptr_t>(allocate(Kind)) % AllocationAlignment, 0U);
  EXPECT_TRUE(
      Target->allocate(MemoryKind::Device, size_t{1} << 50).error().is(ErrorKind::OutOfMemory));
  EXPECT_NE(allocate(MemoryKind::Device), nullptr) << "a shortage is not sticky";
}

TEST_P(Conformance, CopiesLargePageableDataInOrder) {
  std::vector<long> Large((5 << 20) / sizeof(long) + 3);
  std::iota(Large.begin(), Large.end(), 1);
  long *OnDevice = allocate(MemoryKind::Device, nullptr, Large.size() * sizeof(long));
  ASSERT_OK(Queue->fill(OnDevice, 0, Large.size() * sizeof(long)));
  ASSERT_OK(Queue->copyToDevice(OnDevice, Large.data(), Large.size() * sizeof(long), Unknown));
  EXPECT_TRUE(read(OnDevice, Large.size()) == Large);
}

TEST_P(Conformance, TimesOnlyWhatItIsAskedTo) {
  long *OnDevice = allocate(MemoryKind::Device), *Source = counting();
  const auto Timed = std::make_shared<Interval>();
  Queue->timeInto(Timed);
  ASSERT_OK(Queue->copyToDevice(OnDevice, Source, Bytes, Unknown));
  Queue->timeInto(nullptr);
  ASSERT_OK(finish(*Queue));
  ASSERT_OK(Queue->readTimes());
  const uint64_t End = Timed->End;
  EXPECT_LT(0U, Timed->Start);
  EXPECT_LE(Timed->Start, End);
  read(OnDevice);
  ASSERT_OK(Queue->readTimes());
  EXPECT_EQ(Timed->End, End);
}

TEST_P(Conformance, RunsCopiesAndFillsInOrder) {
  long *First = allocate(MemoryKind::Device), *Second = allocate(MemoryKind::Device);
  long *Source = counting();
  ASSERT_OK(Queue->copyToDevice(First, Source, Bytes, Unknown));
  ASSERT_OK(Queue->fill(reinterpret_cast<char *>(First + 1) + 1, 0xff, 2));
  ASSERT_OK(Queue->copyFromDevice(Second, *Target, First, Bytes));
  ASSERT_OK(Queue->fill(First, 0, Bytes));
  std::vector<long> Wanted(Source, Source + Length);
  Wanted[1] = 0xffff01;
  EXPECT_EQ(read(Second), Wanted);
}

TEST_P(Conformance, CopiesBetweenDevices) {
  if (GetParam()->Devices.size() < 2)
    GTEST_SKIP() << "there is one device";
  Device &Other = *GetParam()->Devices[1];
  ASSERT_OK(Other.open({}));
  std::unique_ptr<Stream> There = must(Other.makeStream());
  long *Far = allocate(MemoryKind::Device, &Other), *Near = allocate(MemoryKind::Device);
  ASSERT_OK(There->copyToDevice(Far, counting(), Bytes, Unknown));
  ASSERT_OK(finish(*There));
  ASSERT_OK(Queue->copyFromDevice(Near, Other, Far, Bytes));
  EXPECT_EQ(read(Near).back(), long{Length - 1});
}

TEST_P(Conformance, MovesLargeOddRangesOfPageableMemory) {
  constexpr size_t Size = (5 << 20) + 3, Filled = (3 << 20) + 1;
  auto *Data = reinterpret_cast<uint8_t *>(allocate(MemoryKind::Device, Target, Size));
  std::vector<uint8_t> Sent(Size), Back(Size);
  std::ranges::generate(Sent, [Next = 0]() mutable { return Next++ % 251; });
  ASSERT_OK(Queue->copyToDevice(Data, Sent.data(), Size, Unknown));
  ASSERT_OK(Queue->fill(Data + 5, 0xab, Filled));
  ASSERT_OK(Queue->copyToHost(Back.data(), Data, Size, Unknown));
  ASSERT_OK(finish(*Queue));
  std::fill_n(Sent.begin() + 5, Filled, 0xab);
  EXPECT_TRUE(Back == Sent);
}

TEST_P(Conformance, PinsTheProgramsMemory) {
  std::vector<long> Own(Length, 7);
  bool AnyMemory = Target->info().ReachesPageableMemory;
  EXPECT_EQ(Target->canAccess(Own.data(), Bytes), AnyMemory);
  EXPECT_FALSE(Target->isDriverMemory(Own.data()));
  long *Pinned = counting();
  EXPECT_TRUE(Target->canAccess(Pinned + 1, Bytes - sizeof(long)));
  EXPECT_EQ(Target->canAccess(Pinned + 1, 1 << 20), AnyMemory);
  long *Data = allocate(MemoryKind::Device);
  EXPECT_EQ(Target->canAccess(Data, Bytes), AnyMemory);
  EXPECT_EQ(Target->isDriverMemory(Data + 1), Target->info().Maker != Vendor::Host);

  std::unique_ptr<Module> Code = load();
  std::unique_ptr<Kernel> Scale = must(Code->findKernel("scale"));
  auto *OnDevice = static_cast<long *>(must(Target->pin(Own.data(), Bytes)));
  ASSERT_OK(launch(*Queue, *Scale, OnDevice + 1, {3}));
  ASSERT_OK(Queue->copyToDevice(Data, Own.data() + 2, sizeof(long), Unknown));
  EXPECT_EQ(read(Data, 1).front(), 7);
  ASSERT_OK(Target->unpin(Own.data()));
  EXPECT_EQ(Own[1], 21);

  static const std::array<long, Length> ReadOnly{1};
  must(Target->pin(const_cast<long *>(ReadOnly.data()), Bytes));
  ASSERT_OK(Target->unpin(const_cast<long *>(ReadOnly.data())));
}

TEST_P(Conformance, TakesMoreLaunchesThanAnyQueueHolds) {
  constexpr long Launches = 1500;
  std::unique_ptr<Module> Code = load();
  std::unique_ptr<Kernel> Bump = must(Code->findKernel("bump"));
  long *Results = allocate(MemoryKind::Device, Target, Launches * sizeof(long));
  for (long Index = 0; Index < Launches; ++Index)
    ASSERT_OK(launch(*Queue, *Bump, Results + Index));
  std::vector<long> Wanted(Launches);
  std::iota(Wanted.begin(), Wanted.end(), 41);
  EXPECT_EQ(read(Results, Launches), Wanted);
}

TEST_P(Conformance, PassesParametersAndRunsTheWholeGrid) {
  std::unique_ptr<Module> Code = load();
  std::unique_ptr<Kernel> Digits = must(Code->findKernel("digits"));
  std::unique_ptr<Kernel> Scale = must(Code->findKernel("scale"));
  EXPECT_EQ(Digits->ParameterCount.value_or(9), 9U);
  long *Data = allocate(MemoryKind::Device);
  ASSERT_OK(launch(*Queue, *Digits, Data, {1, 2, 3, 4, 5, 6, 7, 8}));
  EXPECT_EQ(read(Data, 1).front(), 12345678);

  Grid Shape;
  if (Target->info().WarpSize)
    Shape = {{3, 1, 1}, {50, 1, 1}};
  ASSERT_LE(Shape.Threads[0], Scale->MaxThreads);
  ASSERT_OK(Queue->fill(Data, 1, Bytes));
  ASSERT_OK(launch(*Queue, *Scale, Data, {0}, Shape));
  EXPECT_EQ(std::ranges::count(read(Data), 0), Shape.Blocks[0] * Shape.Threads[0]);
}

TEST_P(Conformance, GivesEachModuleItsOwnGlobals) {
  std::unique_ptr<Module> First = load(), Second = load();
  long *Result = allocate(MemoryKind::Managed);
  std::unique_ptr<Kernel> Bump = must(First->findKernel("bump"));
  ASSERT_OK(launch(*Queue, *Bump, Result));
  ASSERT_OK(finish(*Queue));
  EXPECT_EQ(*Result, 41);
  for (auto [Code, Wanted] : {std::pair{First.get(), 41}, std::pair{Second.get(), 40}}) {
    Global Counter = must(Code->findGlobal("Counter")).value_or(Global{});
    ASSERT_EQ(Counter.Bytes, 2 * sizeof(long));
    EXPECT_EQ(read(Counter.Address, 1).front(), Wanted);
  }
}

TEST_P(Conformance, ReportsWhatAnImageLacks) {
  std::unique_ptr<Module> Code = load();
  EXPECT_FALSE(must(Code->findGlobal("Missing")));
  EXPECT_FALSE(must(Code->findGlobal("environ"))) << "the host's symbols are not the image's";
  Expected<std::unique_ptr<Kernel>> Absent = Code->findKernel("missing");
  ASSERT_FALSE(Absent);
  EXPECT_NE(Absent.error().message().find("missing"), std::string::npos);
  std::array<std::byte, 256> Junk{};
  EXPECT_FALSE(Target->load({Junk, Target->info().Maker, Target->info().Arch}));
}

TEST_P(Conformance, LetsAnyThreadPollATicket) {
  EXPECT_TRUE(must(Queue->query(Queue->tail().Sequence))) << "a new stream is idle";
  long *Data = allocate(MemoryKind::Device), *Back = counting();
  ASSERT_OK(Queue->fill(Data, 0, Bytes));
  Ticket Filled = Queue->tail();
  ASSERT_OK(Queue->copyToHost(Back, Data, Bytes, Unknown));
  Ticket Copied = Queue->tail();
  EXPECT_EQ(Copied.Sequence > Filled.Sequence, !Target->info().CompletesAtOnce);
  std::thread([&] {
    while (!must(Copied.On->query(Copied.Sequence)))
      std::this_thread::yield();
  }).join();
  EXPECT_EQ(Back[Length - 1], 0);
  EXPECT_TRUE(Queue->knownComplete(Filled.Sequence));
}

TEST_P(Conformance, OrdersOneStreamAfterAnother) {
  std::unique_ptr<Module> Code = load();
  std::unique_ptr<Kernel> Scale = must(Code->findKernel("scale"));
  std::unique_ptr<Stream> Other = must(Target->makeStream());
  long *Data = allocate(MemoryKind::Device);
  ASSERT_OK(Queue->copyToDevice(Data, counting() + 1, sizeof(long), Unknown));
  for (int Round = 0; Round < 5; ++Round) {
    ASSERT_OK(Other->orderAfter(Queue->tail()));
    ASSERT_OK(launch(*Other, *Scale, Data, {2}));
    ASSERT_OK(Queue->orderAfter(Other->tail()));
    ASSERT_OK(launch(*Queue, *Scale, Data, {5}));
  }
  EXPECT_EQ(read(Data, 1).front(), 100000);
}

TEST_P(Conformance, ServesManyThreadsAtOnce) {
  constexpr int Threads = 8, Launches = 20;
  std::unique_ptr<Module> Code = load();
  std::unique_ptr<Kernel> Scale = must(Code->findKernel("scale"));
  long *Data = allocate(MemoryKind::Device);
  ASSERT_OK(Queue->copyToDevice(Data, counting(), Bytes, Unknown));
  Ticket Uploaded = Queue->tail();
  std::vector<std::thread> Running;
  Running.reserve(Threads);
  for (int Id = 0; Id < Threads; ++Id)
    Running.emplace_back([&, Id] {
      std::unique_ptr<Stream> Mine = must(Target->makeStream());
      ASSERT_OK(Mine->orderAfter(Uploaded));
      for (int Launch = 0; Launch < Launches; ++Launch)
        ASSERT_OK(launch(*Mine, *Scale, Data + Id, {2}));
      ASSERT_OK(finish(*Mine));
    });
  for (std::thread &Each : Running)
    Each.join();
  std::vector<long> Results = read(Data, Threads);
  for (long Id = 0; Id < Threads; ++Id)
    EXPECT_EQ(Results[Id], Id << Launches);
}

INSTANTIATE_TEST_SUITE_P(Plugin, Conformance, testing::ValuesIn(subjects()),
                         [](const auto &Case) { return Case.param->Kind->name(); });

} // namespace
} // namespace ferry::plugin
