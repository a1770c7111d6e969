#include "utils/simulator/check/device/suspects.h"

#include "utils/simulator/check/device/launches.h"
#include "utils/simulator/check/device/shadow.h"
#include "utils/simulator/check/device/team_check.h"
#include "utils/simulator/engine/kernel_run.h"
#include "utils/simulator/engine/places.h"
#include "utils/simulator/engine/report.h"

#include <fmt/format.h>

#include <set>

namespace ferry::sim::check {
namespace {

constexpr uint32_t Remembered = 1 << 16;

struct Entry {
  uint32_t Number = 0;
  Suspect Read;
};
std::vector<Entry> Ring;
uint32_t LastNumber = 0;

const Suspect *find(uint32_t Origin) {
  const uint32_t Number = Origin >> 1;
  return Number && Ring[Number % Remembered].Number == Number ? &Ring[Number % Remembered].Read
                                                              : nullptr;
}

std::string describeMemory(uint64_t Address) {
  const Block &Team = *Running->Team;
  if (tagKindOf(Address) == TagKind::Local)
    return "a variable on the thread's stack";
  if (tagKindOf(Address) == TagKind::Shared)
    return Address >> 32 == Team.SharedTag ? Team.Views.describe(Address) : "shared memory";
  return Team.Run.memory().describe(Address);
}

std::string describeKind(const Access &Made) {
  constexpr const char *Atomicity[] = {"", "team-scope atomic ", "atomic "};
  return fmt::format("{}{}", Atomicity[Made.Atomicity], Made.Writes ? "write" : "read");
}

std::string explainRace(const Suspect &Race) {
  const bool InTeam = Race.Made.Team == Race.Other.Team;
  const bool InLaunch = TeamCheck::of(*Running).Order.Launch.Teams.contains(Race.Other.Team);
  return fmt::format(
      "data race: this {} of {} is not ordered with the {} by {}; {}", describeKind(Race.Made),
      describeMemory(Race.Address), describeKind(Race.Other),
      describeAccessor(Race.Other, &Race.Made),
      InTeam     ? "put a barrier between them, or make both atomic"
      : InLaunch ? "make both atomic, or order them with a lock, or with a flush on each side of "
                   "an atomic flag"
                 : "let one region end before the other starts, or make both atomic");
}

std::string explainUnwritten(const Suspect &Read) {
  std::string Text = "use of unwritten memory: " + describeMemory(Read.Address);
  uint64_t First = Read.Address;
  if (const Suspect *Source = find(Read.Source)) {
    First = Source->Address;
    Text += fmt::format(" holds what {} copied from {}, which", describePlace(Source->Made.Place),
                        describeMemory(First));
  }
  return Text + (tagKindOf(First) == TagKind::None
                     ? " has no value on the device; write it first, or copy it in with map(to:)"
                     : " has no value yet; write it first");
}

bool isNew(const Suspect &Fault, Finding::Severity Grade) {
  static std::set<std::tuple<Suspect::Kind, Finding::Severity, uint32_t, uint32_t>> Reported;
  // A race is the same one whichever of its two places comes first.
  const uint32_t Own = Fault.Made.Place, Other = Fault.Other.Place;
  return Reported.insert({Fault.What, Grade, std::min(Own, Other), std::max(Own, Other)}).second;
}

/// \p Effect is what the value that was read does at \p UsedAt, unless it is null.
void tell(const Suspect &Fault, Finding::Severity Grade, const char *Effect = nullptr,
          uint32_t UsedAt = 0) {
  if (!isNew(Fault, Grade))
    return;
  Finding Found{Check::Race,
                Grade,
                describeAccessor(Fault.Made) + ": ",
                kernelOf(Fault.Made),
                {stackOf(Fault.Made.Place)}};
  switch (Fault.What) {
  case Suspect::Kind::Unwritten:
    Found.Kind = Check::Unwritten;
    Found.Text += explainUnwritten(Fault);
    break;
  case Suspect::Kind::Race:
    Found.Text +=
        explainRace(Fault) + (Grade == Finding::Warning ? " (both store the same value)" : "");
    break;
  case Suspect::Kind::EarlyRead:
    Found.Text +=
        fmt::format("{} before the wait: {} is the destination of the asynchronous copy that "
                    "thread {} started at {}; mark the copy and wait for it first",
                    describeKind(Fault.Made), describeMemory(Fault.Address), Fault.Other.Thread,
                    describePlace(Fault.Other.Place));
    break;
  }
  if (Fault.Other.Place)
    Found.Stacks.push_back(stackOf(Fault.Other.Place, "the other access"));
  if (Effect)
    Found.Text += fmt::format(" (the value {} at {})", Effect, describePlace(UsedAt));
  sim::report(std::move(Found));
}

struct DeferredRace {
  Suspect Race;
  GpuThread *Writer;
  const std::byte *Word;
  std::array<std::byte, WordBytes> Before = {};
};
std::vector<DeferredRace> Deferred;

} // namespace

uint32_t noteSuspect(const Suspect &Read) {
  Ring.resize(Remembered);
  LastNumber = LastNumber % INT32_MAX + 1;
  Entry New{LastNumber, Read};
  if (const Suspect *Source = find(Read.Source); Source && find(Source->Source))
    New.Read.Source = Source->Source;
  Ring[LastNumber % Remembered] = New;
  return LastNumber << 1 | (Read.What == Suspect::Kind::Unwritten ? 0 : IsComputed);
}

void report(const Suspect &Fault) { tell(Fault, Finding::Error); }

void reportUse(uint32_t Origin, Use How, const Access &User) {
  constexpr const char *Effects[] = {"decides a branch", "goes into an address",
                                     "goes into a stored result", "is passed to the hardware"};
  const char *Effect = Effects[static_cast<uint32_t>(How)];
  if (const Suspect *Read = find(Origin))
    tell(*Read, Finding::Error, Effect, User.Place);
  else if (isNew({Suspect::Kind::Unwritten, User, 0}, Finding::Error))
    sim::report(
        {Check::Unwritten,
         Finding::Error,
         fmt::format(
             "{}: a value {} that this thread read long before, from unwritten memory or in a race",
             describeAccessor(User), Effect),
         kernelOf(User),
         {stackOf(User.Place)}});
}

void deferWriteRace(const Suspect &Race, const std::byte *Where) {
  DeferredRace &Kept =
      Deferred.emplace_back(Race, Running, Where - reinterpret_cast<uintptr_t>(Where) % WordBytes);
  forEachBit(Race.Made.Bytes & Race.Other.Bytes,
             [&](uint32_t Byte) { Kept.Before[Byte] = Kept.Word[Byte]; });
  HasDeferredRaces = true;
}

void settleDeferredRaces() {
  HasDeferredRaces = false;
  for (const DeferredRace &Each : Deferred) {
    bool IsSame = true;
    forEachBit(Each.Race.Made.Bytes & Each.Race.Other.Bytes,
               [&](uint32_t Byte) { IsSame &= Each.Before[Byte] == Each.Word[Byte]; });
    GpuThread *const Present = std::exchange(Running, Each.Writer);
    tell(Each.Race, IsSame ? Finding::Warning : Finding::Error);
    Running = Present;
  }
  Deferred.clear();
}

} // namespace ferry::sim::check
