#include "utils/simulator/check/device/services.h"

#include "utils/simulator/check/device/races.h"
#include "utils/simulator/check/device/suspects.h"
#include "utils/simulator/check/device/team_check.h"
#include "utils/simulator/engine/kernel_run.h"
#include "utils/simulator/engine/services.h"

namespace ferry::sim::check {
namespace {

constexpr uint32_t ScopeBits = 3;

Range LastAccess;

bool isLocal(const Range &R) { return tagKindOf(R.Address) == TagKind::Local; }

bool isOnHost(const Range &R) {
  if (tagKindOf(R.Address) != TagKind::None)
    return false;
  std::shared_ptr<Allocation> A = Running->Team->Run.memory().find(R.Address);
  return !A || A->isOnHost();
}

/// The start of the asynchronous copy that has yet to write \p Address.
std::optional<Access> findPendingCopy(uint64_t Address) {
  if (tagKindOf(Address) != TagKind::Shared)
    return std::nullopt;
  for (const GpuThread &T : Running->Team->threads())
    if (const CopyNote *Started = T.Copies.findPending(Address))
      return std::bit_cast<Access>(*Started);
  return std::nullopt;
}

Suspect blameRace(const Access &Made, uint64_t Address, const Access &Other) {
  if (const auto Started = findPendingCopy(Address); Started && Started->Place != Made.Place)
    return {Suspect::Kind::EarlyRead, Made, Address, *Started};
  return {Suspect::Kind::Race, Made, Address, Other};
}

Suspect blameUnwritten(const Access &Made, const Range &R, const std::byte *First) {
  const uint64_t Address = R.Address + (First - R.Where);
  if (const auto Started = findPendingCopy(Address))
    return {Suspect::Kind::EarlyRead, Made, Address, *Started};
  return {Suspect::Kind::Unwritten, Made, Address, {}, readShadow(First).Origin};
}

[[gnu::noinline]] void reportRace(const WordHistory &History, const Access &Made, const Range &Part,
                                  const Access &First) {
  const auto IsPlainWrite = [](const Access &Each) {
    return Each.Writes && Each.scope() == Scope::None;
  };
  const Access *Worse =
      findRace(History, Made, TeamCheck::of(*Running).Order, std::not_fn(IsPlainWrite));
  const Suspect Race = blameRace(Made, Part.Address, Worse ? *Worse : First);
  if (!Worse && IsPlainWrite(Made) && Race.What == Suspect::Kind::Race)
    deferWriteRace(Race, Part.Where);
  else
    report(Race);
}

/// Checks for races, and adds the access to the history. A read that may go unused is not added,
/// and its race is returned as an origin.
[[gnu::always_inline]] inline uint32_t useWord(const WordHistory &History, Access Made,
                                               const Range &Part, bool TakesEffect) {
  const TeamOrder &Team = TeamCheck::of(*Running).Order;
  Made.Bytes = bytesOfWord(Part.Where, Part.Bytes);
  if (const Access *Other = findRace(History, Made, Team)) [[unlikely]] {
    if (!TakesEffect)
      return noteSuspect(blameRace(Made, Part.Address, *Other));
    reportRace(History, Made, Part, *Other);
  }
  if (TakesEffect)
    remember(History, Made, Team);
  if (Made.Writes) {
    History.Word.Unsaved |= Made.Bytes;
    History.Word.Unread |= Made.Bytes;
  } else {
    History.Word.Unread &= ~Made.Bytes;
  }
  return 0;
}

uint32_t use(const Access &Made, const Range &R, bool TakesEffect = true) {
  uint32_t Origin = 0;
  if (!isLocal(R))
    forEachPart<WordBytes>(R.Where, R.Bytes, [&](const std::byte *Start, uint64_t Bytes) {
      const uint64_t Done = Start - R.Where;
      const Range Part{R.Address + Done, R.Where + Done, Bytes};
      Origin = std::max(Origin, useWord(editShadow(Start), Made, Part, TakesEffect));
    });
  return Origin;
}

Access accessAt(const Site &At, bool Writes) {
  Access Made = accessBy(*Running, At);
  Made.Writes = Writes;
  return Made;
}

/// The host's writes go unseen, so its memory is never unwritten.
void carryUnwritten(const Access &Reader, const Range &To, const Range &From) {
  const std::byte *First = findUnwritten(From.Where, From.Bytes);
  if (!First || isOnHost(To))
    return mark(To.Where, To.Bytes, Contents::Written);
  const Suspect Read = blameUnwritten(Reader, From, First);
  if (Read.What != Suspect::Kind::Unwritten) {
    report(Read);
    return mark(To.Where, To.Bytes, Contents::Written);
  }
  copyUnwritten(To.Where, From.Where, From.Bytes, noteSuspect(Read));
}

void deliver(const Access &Made, const Range &R, uint32_t RaceOrigin) {
  const size_t Bytes = std::min(R.Bytes, Accessed.Bits.size());
  const std::byte *First = findUnwritten(R.Where, Bytes);
  Accessed.Origin = RaceOrigin;
  std::memset(Accessed.Bits.data(), RaceOrigin ? UINT8_MAX : 0, Bytes);
  if (RaceOrigin || !First)
    return;
  Accessed.Origin = noteSuspect(blameUnwritten(Made, R, First));
  readUnwritten(Accessed.Bits.data(), R.Where, Bytes);
}

void checkAtomic(const Site &At, Access Made, const Range &R) {
  const auto Reach = static_cast<Scope>(At.Variant & ScopeBits);
  const bool Reads = !At.Writes || At.Polls;
  Made.Atomicity = static_cast<uint8_t>(Reach);
  use(Made, R);
  if (!At.Writes)
    deliver(Made, R, 0);
  else if (const std::byte *First = At.TakesEffect ? findUnwritten(R.Where, R.Bytes) : nullptr)
    report(blameUnwritten(Made, R, First));
  if (At.Writes)
    mark(R.Where, R.Bytes, Contents::Written);
  if (isLocal(R))
    return;

  TeamOrder &Team = TeamCheck::of(*Running).Order;
  const TeamOrder::Flag Word{
      R.Where, Reach == Scope::Device && tagKindOf(R.Address) == TagKind::None, isOnHost(R)};
  if (Reads)
    Team.readFlag(Made.Thread, Word);
  if (At.Variant & Acquires)
    Team.acquire(Made.Thread, Reach);
  if (At.Variant & Releases)
    Team.release(Made.Thread, Reach);
  if (At.Writes)
    Team.writeFlag(Made.Thread, Word, /*KeepsEarlier=*/Reads);
}

[[gnu::noinline]] void checkAnyAccess(const Site &At, const Range &R) {
  const Access Made = accessAt(At, At.Writes);
  if (At.Variant)
    return checkAtomic(At, Made, R);
  const uint32_t RaceOrigin = use(Made, R, At.Writes || At.TakesEffect);
  if (At.Writes)
    mark(R.Where, R.Bytes, Contents::Written);
  else
    deliver(Made, R, RaceOrigin);
}

/// Most accesses are plain ones within a word, and to written bytes.
bool checkUsualAccess(const Site &At, const Range &R) {
  if (At.Variant || reinterpret_cast<uintptr_t>(R.Where) % WordBytes + R.Bytes > WordBytes)
    return false;
  const uint64_t Bits = bitsOfWord(R.Where, R.Bytes);
  if (isLocal(R)) {
    if (readShadow(R.Where).Unwritten & Bits)
      return false;
  } else {
    const WordHistory History = editShadow(R.Where);
    if ((History.Word.Unwritten & Bits && !At.Writes) ||
        useWord(History, accessAt(At, At.Writes), R, At.Writes || At.TakesEffect))
      return false;
    History.Word.Unwritten &= ~Bits;
  }
  Accessed.Origin = 0;
  std::memset(Accessed.Bits.data(), 0, WordBytes);
  return true;
}

} // namespace

std::byte *checkedAccess(const Site &At, uint64_t Address) {
  std::byte *Where = access(At, Address);
  const Range R = LastAccess = {Address, Where, At.Size};
  settleRaces();
  if (Where == StrayBytes.data()) [[unlikely]]
    Accessed = {};
  else if (!checkUsualAccess(At, R))
    checkAnyAccess(At, R);
  return Where;
}

void checkStored(const Site &At, uint32_t Origin) {
  if (!Origin)
    return;
  if (Origin & IsComputed)
    return reportUse(Origin, Use::Result, accessBy(*Running, At));
  const Range &R = LastAccess;
  if (R.Where != StrayBytes.data() && !isOnHost(R))
    writeUnwritten(R.Where, Accessed.Bits.data(), R.Bytes, Origin);
}

void checkUse(const Site &At, uint32_t Origin) {
  if (!Origin) [[likely]]
    return;
  if (const auto How = static_cast<Use>(At.Variant);
      How == Use::Branch || How == Use::Address || Origin & IsComputed)
    reportUse(Origin, How, accessBy(*Running, At));
}

void fence(const Site &At) {
  if (!Running->Team->Check)
    return;
  TeamOrder &Team = TeamCheck::of(*Running).Order;
  const auto Reach = static_cast<Scope>(At.Variant & ScopeBits);
  if (At.Variant & Acquires)
    Team.acquire(Running->Index, Reach);
  if (At.Variant & Releases)
    Team.release(Running->Index, Reach);
}

uint64_t enterCall(const Site &At) {
  return std::exchange(Running->CallerPlace, Running->placeOf(At));
}
void leaveCall(const Site &, uint64_t Before) { Running->CallerPlace = Before; }

void announceBarrier(const Site &At, uint32_t Members) {
  TeamCheck::of(*Running).announceBarrier(*Running, At, Members);
}

void TeamCheck::checkRead(const Site &At, const Range &From) {
  const Access Made = accessAt(At, false);
  use(Made, From);
  if (const std::byte *First = findUnwritten(From.Where, From.Bytes))
    report(blameUnwritten(Made, From, First));
}

void TeamCheck::checkWrite(const Site &At, const Range &To) {
  settleRaces();
  use(accessAt(At, true), To);
  mark(To.Where, To.Bytes, Contents::Written);
}

void TeamCheck::checkCopy(const Site &At, const Range &To, const Range &From) {
  settleRaces();
  use(accessAt(At, false), From);
  use(accessAt(At, true), To);
  carryUnwritten(accessAt(At, false), To, From);
}

CopyNote TeamCheck::startAsyncCopy(const Site &At, const Range &To, const Range &From) {
  settleRaces();
  use(accessAt(At, false), From);
  use(accessAt(At, true), To);
  mark(To.Where, To.Bytes, Contents::Unwritten);
  return std::bit_cast<CopyNote>(accessAt(At, true));
}

void TeamCheck::completeAsyncCopy(CopyNote Note, const Range &To, const Range &From,
                                  bool IsOfWave) {
  settleRaces();
  auto Started = std::bit_cast<Access>(Note);
  // The lanes of a wave synchronize at its wait, and the copy is complete by then.
  Started.Time = IsOfWave ? Order.lastTimeOfWarp(Running->Index) : Now;
  use(Started, To);
  Started.Writes = false;
  use(Started, From);
  mark(To.Where, To.Bytes, Contents::Written);
  carryUnwritten(Started, {To.Address, To.Where, From.Bytes}, From);
}

} // namespace ferry::sim::check
