#include "utils/simulator/check/device/shadow.h"

#include <bit>
#include <cstring>
#include <utility>

namespace ferry::sim::check {
namespace {

// A radix tree over the 48 bits of a user's address.
constexpr unsigned PageShift = 10, LevelBits = 12, LevelMask = (1U << LevelBits) - 1;
static_assert(ShadowPage::Bytes == 1U << PageShift);
using Leaves = std::array<ShadowPage *, 1U << LevelBits>;
using Branches = std::array<Leaves *, 1U << LevelBits>;
std::array<Branches *, 1U << (48 - PageShift - 2 * LevelBits)> Root;

/// Stand for every page that is all alike. A null entry means the first.
const ShadowPage AllWritten;
ShadowPage AllUnwritten = [] {
  ShadowPage Page;
  Page.Words.fill({.Unwritten = UINT64_MAX});
  return Page;
}();

template <bool Creates> ShadowPage **entryOf(const std::byte *Where) {
  const uint64_t Number = reinterpret_cast<uintptr_t>(Where) >> PageShift;
  Branches *&Upper = Root[(Number >> 2 * LevelBits) % Root.size()];
  if (!Upper && !Creates)
    return nullptr;
  if (!Upper)
    Upper = new Branches{};
  Leaves *&Lower = (*Upper)[Number >> LevelBits & LevelMask];
  if (!Lower && !Creates)
    return nullptr;
  if (!Lower)
    Lower = new Leaves{};
  return &(*Lower)[Number & LevelMask];
}

const ShadowPage &pageOf(const std::byte *Where) {
  ShadowPage **Entry = entryOf<false>(Where);
  return Entry && *Entry ? **Entry : AllWritten;
}

const ShadowPage &uniform(Contents State) {
  return State == Contents::Written ? AllWritten : AllUnwritten;
}

[[gnu::noinline]] ShadowPage &ownPage(const std::byte *Where) {
  auto *Own = new ShadowPage{pageOf(Where).Words, nullptr};
  return *(*entryOf<true>(Where) = Own);
}

void change(const std::byte *Where, uint64_t Bytes, Contents State, bool Forgets) {
  forEachPart<ShadowPage::Bytes>(Where, Bytes, [&](const std::byte *First, uint64_t Part) {
    if (&pageOf(First) == &uniform(State))
      return;
    if (Part == ShadowPage::Bytes && (Forgets || !isShadowed(First))) {
      ShadowPage *&Entry = *entryOf<true>(First);
      if (Entry != &AllUnwritten)
        delete Entry;
      Entry = State == Contents::Written ? nullptr : &AllUnwritten;
      return;
    }
    ShadowWord *Next = &editShadow(First).Word;
    forEachPart<WordBytes>(First, Part, [&](const std::byte *Start, uint64_t Length) {
      ShadowWord &Word = *Next++;
      if (Forgets)
        Word = {.Unwritten = Word.Unwritten};
      if (State == Contents::Written) {
        Word.Unwritten &= ~bitsOfWord(Start, Length);
      } else {
        Word.Unwritten |= bitsOfWord(Start, Length);
        Word.Origin = 0;
      }
    });
  });
}

size_t offsetInWord(const std::byte *Where) {
  static_assert(std::endian::native == std::endian::little);
  return reinterpret_cast<uintptr_t>(Where) % WordBytes;
}

} // namespace

Access *WordHistory::grow() const {
  if (std::exchange(Word.HasMore, true))
    return nullptr;
  if (!Page.More)
    Page.More = std::make_unique<decltype(Page.More)::element_type>();
  return ((*Page.More)[Index] = {}).data();
}

const ShadowWord &readShadow(const std::byte *Where) {
  return pageOf(Where).Words[ShadowPage::indexOf(Where)];
}

WordHistory editShadow(const std::byte *Where) {
  ShadowPage **Entry = entryOf<false>(Where);
  return {Entry && *Entry && *Entry != &AllUnwritten ? **Entry : ownPage(Where),
          ShadowPage::indexOf(Where)};
}

bool isShadowed(const std::byte *Where) {
  const ShadowPage &Page = pageOf(Where);
  return &Page != &AllWritten && &Page != &AllUnwritten;
}

void mark(const std::byte *Where, uint64_t Bytes, Contents State) {
  change(Where, Bytes, State, /*Forgets=*/false);
}

void renew(const std::byte *Where, uint64_t Bytes, Contents State) {
  change(Where, Bytes, State, /*Forgets=*/true);
}

void readUnwritten(uint8_t *Bits, const std::byte *Where, uint64_t Bytes) {
  forEachPart<WordBytes>(Where, Bytes, [&](const std::byte *Start, uint64_t Length) {
    const uint64_t Own = readShadow(Start).Unwritten >> 8 * offsetInWord(Start);
    std::memcpy(Bits + (Start - Where), &Own, Length);
  });
}

void writeUnwritten(const std::byte *Where, const uint8_t *Bits, uint64_t Bytes, uint32_t Origin) {
  forEachPart<WordBytes>(Where, Bytes, [&](const std::byte *Start, uint64_t Length) {
    uint64_t Own = 0;
    std::memcpy(&Own, Bits + (Start - Where), Length);
    ShadowWord &Word = editShadow(Start).Word;
    Word.Unwritten = (Word.Unwritten & ~bitsOfWord(Start, Length)) | Own << 8 * offsetInWord(Start);
    if (Own)
      Word.Origin = Origin;
  });
}

void copyUnwritten(const std::byte *To, const std::byte *From, uint64_t Bytes, uint32_t Origin) {
  if (!findUnwritten(From, Bytes))
    return mark(To, Bytes, Contents::Written);
  // By pages, so that those that are all alike go on sharing one shadow.
  const bool Backwards = To > From;
  for (uint64_t Left = Bytes, Part = 0; Left; Left -= Part) {
    const auto Edge = reinterpret_cast<uintptr_t>(To + (Backwards ? Left - 1 : Bytes - Left));
    const uint64_t InPage = Edge % ShadowPage::Bytes;
    Part = std::min(Left, Backwards ? InPage + 1 : ShadowPage::Bytes - InPage);
    const uint64_t Offset = Backwards ? Left - Part : Bytes - Left;
    std::array<uint8_t, ShadowPage::Bytes> Buffer;
    readUnwritten(Buffer.data(), From + Offset, Part);
    const auto Count = [&](uint8_t Bits) {
      return static_cast<uint64_t>(std::count(Buffer.begin(), Buffer.begin() + Part, Bits));
    };
    if (Count(0) == Part)
      mark(To + Offset, Part, Contents::Written);
    else if (!Origin && Count(UINT8_MAX) == Part)
      mark(To + Offset, Part, Contents::Unwritten);
    else
      writeUnwritten(To + Offset, Buffer.data(), Part, Origin);
  }
}

const std::byte *findUnwritten(const std::byte *Where, uint64_t Bytes) {
  const std::byte *Found = nullptr;
  forEachPart<ShadowPage::Bytes>(Where, Bytes, [&](const std::byte *First, uint64_t Part) {
    const ShadowPage &Page = pageOf(First);
    if (Found || &Page == &AllWritten)
      return;
    forEachPart<WordBytes>(First, Part, [&](const std::byte *Start, uint64_t Length) {
      if (uint64_t Bits =
              Page.Words[ShadowPage::indexOf(Start)].Unwritten & bitsOfWord(Start, Length);
          Bits && !Found)
        Found = Start - offsetInWord(Start) + std::countr_zero(Bits) / 8;
    });
  });
  return Found;
}

} // namespace ferry::sim::check
