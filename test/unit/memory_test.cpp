// Size classes, heaps and stream pools.
#include "runtime/launch/stream_pool.h"
#include "test/unit/outcome.h"

#include <map>
#include <numeric>
#include <random>

namespace ferry {
namespace {

using plugin::MemoryKind;
using test::must;

/// Hands out addresses with no memory behind them, and keeps the books.
class Ledger final : public plugin::Device {
public:
  const plugin::DeviceInfo &info() const override { return Info; }
  unsigned rank(const plugin::Image &) const override { return 0; }
  Error open(const plugin::DeviceLimits &) override { return {}; }
  Expected<void *> pin(void *Host, size_t) override { return Host; }
  Error unpin(void *) override { return {}; }
  bool canAccess(const void *, size_t) override { return false; }
  bool isDriverMemory(const void *) override { return true; }
  plugin::ForeignHandles foreignHandles() override { return {}; }
  Expected<std::unique_ptr<plugin::ForeignStream>> makeForeignStream() override { return nullptr; }
  Expected<std::unique_ptr<plugin::Module>> load(const plugin::Image &) override {
    return Error(ErrorKind::Failed, "unused");
  }
  Expected<std::unique_ptr<plugin::Stream>> makeStream() override {
    return Error(ErrorKind::Failed, "unused");
  }

  Expected<void *> allocate(MemoryKind, size_t Bytes) override {
    auto *Address = reinterpret_cast<void *>(Next);
    Next += (Bytes + 511) & ~size_t{255};
    Live[Address] = Bytes;
    LiveBytes += Bytes;
    ++Calls;
    return Address;
  }
  Error free(MemoryKind, void *Address) override {
    LiveBytes -= Live.at(Address);
    Live.erase(Address);
    return {};
  }

  std::map<void *, size_t> Live;
  size_t LiveBytes = 0, Calls = 0;

private:
  plugin::DeviceInfo Info;
  uintptr_t Next = 1 << 20;
};

TEST(SizeClass, IsTheSmallestThatFits) {
  for (unsigned Class = 0; Class < size_class::Count; ++Class) {
    size_t Bytes = size_class::bytes(Class);
    size_t Least = Class ? size_class::bytes(Class - 1) + 1 : 1;
    EXPECT_EQ(size_class::of(Bytes), Class);
    EXPECT_EQ(size_class::of(Least), Class);
    const size_t Aligned = (Least + 63) / 64 * 64;
    EXPECT_LE(Bytes - Aligned, Aligned / 8);
    for (size_t Alignment : {128, 256})
      if (Bytes / Alignment * Alignment >= Least)
        EXPECT_EQ(Bytes % Alignment, 0U) << "an aligned size has an aligned class";
  }
  EXPECT_EQ(size_class::bytes(size_class::Count - 1), size_class::Largest);
}

TEST(Pool, NeverLendsAByteTwiceAndGivesAllBack) {
  constexpr size_t Limit = 4 << 20;
  Ledger Driver;
  Heap Reserve(Driver, MemoryKind::Device, Limit);
  StreamPool First(Reserve), Second(Reserve);
  std::map<std::byte *, size_t> Lent;
  std::mt19937 Random(1); // NOLINT(bugprone-random-generator-seed)
  auto AnyPool = [&]() -> StreamPool & { return Random() % 2 ? First : Second; };
  for (int Step = 0; Step < 20000; ++Step) {
    if (Lent.size() < 50 + Random() % 100) {
      size_t Bytes = 1 + Random() % (size_t{1} << Random() % 21);
      Block Taken = must(AnyPool().take(Bytes));
      ASSERT_GE(Taken.Bytes, Bytes);
      ASSERT_EQ(reinterpret_cast<uintptr_t>(Taken.Address) % std::gcd(Taken.Bytes, 256), 0U);
      auto Above = Lent.lower_bound(Taken.Address);
      ASSERT_TRUE(Above == Lent.end() || Taken.Address + Taken.Bytes <= Above->first);
      ASSERT_TRUE(Above == Lent.begin() ||
                  std::prev(Above)->first + std::prev(Above)->second <= Taken.Address);
      auto [Start, Size] = *std::prev(Driver.Live.upper_bound(Taken.Address));
      ASSERT_LE(Taken.Address + Taken.Bytes, static_cast<std::byte *>(Start) + Size);
      Lent[Taken.Address] = Taken.Bytes;
    } else {
      auto Node = Lent.extract(std::next(Lent.begin(), Random() % Lent.size()));
      AnyPool().giveBack({Node.key(), Node.mapped()});
    }
    if (Step % 1000 == 0)
      Reserve.trim();
  }
  for (auto [Address, Bytes] : Lent)
    First.giveBack({Address, Bytes});
  EXPECT_LE(Driver.LiveBytes, 2 * Limit + Limit / 16);
  First.flush(0);
  Second.flush(0);
  Reserve.trim();
  EXPECT_EQ(Driver.LiveBytes, 0U);
}

TEST(Pool, LiveDataTakesAtMostAnEighthMore) {
  for (size_t Bytes = 64; Bytes < 1 << 20; Bytes += 64 * (1 + Bytes / 1000)) {
    Ledger Driver;
    Heap Reserve(Driver, MemoryKind::Device, 256 << 20);
    // Up to the end of a slab, so that none is partly used.
    size_t Live = 0, Taken = 0;
    for (; Driver.Calls < 3; Live += Bytes) {
      Taken = Driver.LiveBytes;
      must(Reserve.take(Bytes));
    }
    EXPECT_LE(Taken, (Live - Bytes) + (Live - Bytes) / 8) << Bytes;
  }
}

TEST(Pool, KeepsBusyMemoryUntilItsTicketIsDone) {
  Ledger Driver;
  Heap Reserve(Driver, MemoryKind::Pinned, 256 << 20);
  StreamPool Pool(Reserve);
  Block Busy = must(Pool.take(100));
  Pool.giveBackAfter(Busy, 5);
  Pool.flush(4);
  EXPECT_NE(must(Pool.take(100)).Address, Busy.Address);
  Pool.collect(5);
  EXPECT_EQ(must(Pool.take(100)).Address, Busy.Address);
  EXPECT_EQ(Driver.Calls, 1U);
}

TEST(Pool, MakesRoomForANewWorkingSet) {
  Ledger Driver;
  Heap Reserve(Driver, MemoryKind::Device, 4 << 20);
  for (size_t Bytes : {3 << 20, 2 << 20, 2 << 20, 2 << 20})
    Reserve.giveBack(must(Reserve.take(Bytes)));
  EXPECT_EQ(Driver.Calls, 2U);
  EXPECT_EQ(Driver.LiveBytes, 2U << 20);
}

TEST(Pool, TurnedOffIsExactAndKeepsNothing) {
  Ledger Driver;
  Heap Reserve(Driver, MemoryKind::Device, 0);
  StreamPool Pool(Reserve);
  Block Exact = must(Pool.take(3));
  EXPECT_EQ(Driver.LiveBytes, 3U);
  Pool.giveBack(Exact);
  EXPECT_EQ(Driver.LiveBytes, 0U);
}

} // namespace
} // namespace ferry
