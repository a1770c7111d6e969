// The sharded table answers as one sorted list would.
#include "runtime/mapping/present_table.h"

#include <gtest/gtest.h>

#include <random>

namespace ferry {
namespace {

Mapping *lookUp(PresentTable &Table, uintptr_t Begin, size_t Bytes) {
  Mapping *Found = nullptr;
  Table.visit(Begin, Bytes, [&](Mapping &Map) { Found = &Map; });
  return Found;
}

std::unique_ptr<Mapping> make(uintptr_t Begin, size_t Bytes, uintptr_t Base) {
  return std::make_unique<Mapping>(Begin, Bytes, Base, Mapping::Phase::Ready);
}

TEST(PresentTable, AgreesWithAListOnRangesOfEverySize) {
  PresentTable Table;
  std::vector<std::unique_ptr<Mapping>> Model;
  std::mt19937_64 Random(1); // NOLINT(bugprone-random-generator-seed)
  for (int Step = 0; Step < 30000; ++Step) {
    uintptr_t Begin = 4096 + Random() % (1U << 30);
    if (!Model.empty() && Random() % 2) {
      const Mapping &Near = *Model[Random() % Model.size()];
      Begin = (Random() % 2 ? Near.Begin : Near.End) + Random() % 5 - 2;
    }
    size_t Bytes = 1 + Random() % (size_t{1} << Random() % 27);
    auto Overlaps = [&](const Mapping &Map) {
      return Begin < Map.End && Map.Begin < Begin + Bytes;
    };
    bool Occupied = false;
    Mapping *Found = lookUp(Table, Begin, Bytes);
    for (const std::unique_ptr<Mapping> &Map : Model) {
      Occupied |= Overlaps(*Map);
      if (Map->contains(Begin, 1))
        ASSERT_EQ(Found, Map.get());
    }
    ASSERT_EQ(Found != nullptr, Occupied);
    ASSERT_TRUE(!Found || Overlaps(*Found));

    std::unique_ptr<Mapping> Fresh = make(Begin, Bytes, Begin);
    Mapping *Listed = Table.insert(Fresh);
    ASSERT_EQ(Listed == nullptr, Occupied);
    if (Listed)
      Model.emplace_back(Listed);
    if (Model.size() > 200) {
      std::swap(Model[Random() % Model.size()], Model.back());
      Table.erase(*Model.back());
      Model.pop_back();
    }
  }
}

TEST(PresentTable, FindsAPointerInTheExtendedRange) {
  constexpr uintptr_t Base = 1 << 20, Begin = 900 << 20, Backwards = 2000U << 20;
  PresentTable Table;
  std::unique_ptr<Mapping> Section = make(Begin, 64, Base),
                           Negative = make(Backwards - 64, 8, Backwards);
  Section.reset(Table.insert(Section));
  Negative.reset(Table.insert(Negative));
  EXPECT_EQ(lookUp(Table, Base, 0), Section.get());
  EXPECT_EQ(lookUp(Table, Begin + 63, 0), Section.get());
  EXPECT_EQ(lookUp(Table, Backwards, 0), Negative.get());
  for (uintptr_t Outside : {uintptr_t{0}, Base - 1, Begin + 64, Backwards + 1, UINTPTR_MAX})
    EXPECT_EQ(lookUp(Table, Outside, 0), nullptr) << Outside;
  EXPECT_EQ(lookUp(Table, Base, 8), nullptr) << "only a pointer is matched that way";
}

TEST(PresentTable, AgreesWithAListOnExtendedRanges) {
  PresentTable Table;
  std::vector<std::unique_ptr<Mapping>> Model;
  std::mt19937_64 Random(2); // NOLINT(bugprone-random-generator-seed)
  const auto Near = [&](uintptr_t Address) {
    const uintptr_t Distance = Random() % (uintptr_t{1} << Random() % 30);
    return Random() % 2 ? Address + Distance : Address - Distance;
  };
  for (int Step = 0; Step < 20000; ++Step) {
    const uintptr_t Begin = Near(uintptr_t{1} << 40);
    std::unique_ptr<Mapping> Fresh = make(Begin, 1 + Random() % 100, Near(Begin));
    if (Mapping *Listed = Table.insert(Fresh))
      Model.emplace_back(Listed);
    const Mapping &Any = *Model[Random() % Model.size()];
    const uintptr_t Pointer = Random() % 2 ? Any.Base + Random() % 3 - 1 : Near(Any.Begin);
    const auto Reaches = [&](const auto &Map) {
      return std::min(Map->Base, Map->Begin) <= Pointer &&
             Pointer <= std::max(Map->Base, Map->End - 1);
    };
    const Mapping *Found = lookUp(Table, Pointer, 0);
    ASSERT_EQ(Found != nullptr, std::ranges::any_of(Model, Reaches));
    ASSERT_TRUE(!Found || Reaches(Found));
    for (const std::unique_ptr<Mapping> &Map : Model)
      if (Map->contains(Pointer, 1) || (Map->Base == Pointer && !Found->contains(Pointer, 1)))
        ASSERT_TRUE(Found == Map.get() || Found->Base == Pointer);
    if (Model.size() > 12) {
      std::swap(Model[Random() % Model.size()], Model.back());
      Table.erase(*Model.back());
      Model.pop_back();
    }
  }
}

TEST(MappingDeathTest, AChangeFromTheWrongPhaseEndsTheProgram) {
  Mapping Map(0x1000, 8, 0x1000, Mapping::Phase::Filling);
  EXPECT_DEATH(Map.markLeaving(), "cannot go from Filling to Leaving");
  EXPECT_DEATH(Map.markGone(), "cannot go from Filling to Gone");
  Map.markReady({});
  EXPECT_DEATH(Map.markFilled({}), "cannot go from Ready to Filled");
}

} // namespace
} // namespace ferry
