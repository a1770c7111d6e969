#include "utils/simulator/check/shadow.h"

#include <cstring>
#include <vector>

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
  Page.Unwritten.fill(UINT8_MAX);
  return Page;
}();

template <bool Creates> ShadowPage **entryOf(const std::byte *Where) {
  const uint64_t Number = reinterpret_cast<uintptr_t>(Where) >> PageShift;
  Branches *&Upper = Root[(Number >> 2 * LevelBits) % Root.size()];
  if (!Upper && !(Creates && (Upper = new Branches{})))
    return nullptr;
  Leaves *&Lower = (*Upper)[Number >> LevelBits & LevelMask];
  if (!Lower && !(Creates && (Lower = new Leaves{})))
    return nullptr;
  return &(*Lower)[Number & LevelMask];
}

const ShadowPage &uniform(Contents State) {
  return State == Contents::Written ? AllWritten : AllUnwritten;
}

void replacePage(const std::byte *Where, Contents State) {
  if (&readShadow(Where) == &uniform(State))
    return;
  ShadowPage *&Entry = *entryOf<true>(Where);
  if (Entry != &AllUnwritten)
    delete Entry;
  Entry = State == Contents::Written ? nullptr : &AllUnwritten;
}

template <typename T, size_t N>
void clearWords(std::array<T, N> &Words, size_t Offset, size_t Bytes) {
  std::fill(&Words[Offset / WordBytes], &Words[(Offset + Bytes - 1) / WordBytes] + 1, T{});
}

} // namespace

const ShadowPage &readShadow(const std::byte *Where) {
  ShadowPage **Entry = entryOf<false>(Where);
  return Entry && *Entry ? **Entry : AllWritten;
}

ShadowPage &editShadow(const std::byte *Where) {
  ShadowPage *&Entry = *entryOf<true>(Where);
  if (Entry && Entry != &AllUnwritten) [[likely]]
    return *Entry;
  auto *Own = new ShadowPage;
  if (Entry)
    Own->Unwritten = Entry->Unwritten;
  return *(Entry = Own);
}

void mark(const std::byte *Where, uint64_t Bytes, Contents State) {
  forEachPart<ShadowPage::Bytes>(Where, Bytes, [&](const std::byte *Start, uint64_t Part) {
    const ShadowPage &Before = readShadow(Start);
    if (&Before == &uniform(State))
      return;
    if (Part == ShadowPage::Bytes && !Before.History)
      return replacePage(Start, State);
    ShadowPage &Page = editShadow(Start);
    const size_t Offset = ShadowPage::offsetOf(Start);
    std::memset(&Page.Unwritten[Offset], uniform(State).Unwritten[0], Part);
    if (State == Contents::Unwritten)
      clearWords(Page.Origin, Offset, Part);
  });
}

void renew(const std::byte *Where, uint64_t Bytes, Contents State) {
  forEachPart<ShadowPage::Bytes>(Where, Bytes, [&](const std::byte *Start, uint64_t Part) {
    if (Part == ShadowPage::Bytes)
      return replacePage(Start, State);
    mark(Start, Part, State);
    if (!readShadow(Start).History)
      return;
    ShadowPage &Page = editShadow(Start);
    const size_t Offset = ShadowPage::offsetOf(Start);
    clearWords(*Page.History, Offset, Part);
    clearWords(Page.Unsaved, Offset, Part);
    clearWords(Page.Unread, Offset, Part);
  });
}

void copyUnwritten(const std::byte *To, const std::byte *From, uint64_t Bytes) {
  if (!findUnwritten(From, Bytes))
    return mark(To, Bytes, Contents::Written);
  std::vector<uint8_t> Bits(Bytes);
  forEachPart<ShadowPage::Bytes>(From, Bytes, [&](const std::byte *Start, uint64_t Part) {
    std::memcpy(&Bits[Start - From], &readShadow(Start).Unwritten[ShadowPage::offsetOf(Start)],
                Part);
  });
  forEachPart<ShadowPage::Bytes>(To, Bytes, [&](const std::byte *Start, uint64_t Part) {
    ShadowPage &Page = editShadow(Start);
    std::memcpy(&Page.Unwritten[ShadowPage::offsetOf(Start)], &Bits[Start - To], Part);
    clearWords(Page.Origin, ShadowPage::offsetOf(Start), Part);
  });
}

const std::byte *findUnwritten(const std::byte *Where, uint64_t Bytes) {
  const std::byte *Found = nullptr;
  forEachPart<ShadowPage::Bytes>(Where, Bytes, [&](const std::byte *Start, uint64_t Part) {
    const ShadowPage &Page = readShadow(Start);
    if (Found || &Page == &AllWritten)
      return;
    const uint8_t *Bits = &Page.Unwritten[ShadowPage::offsetOf(Start)];
    if (const uint8_t *Set = std::find_if(Bits, Bits + Part, [](uint8_t Byte) { return Byte; });
        Set != Bits + Part)
      Found = Start + (Set - Bits);
  });
  return Found;
}

} // namespace ferry::sim::check
