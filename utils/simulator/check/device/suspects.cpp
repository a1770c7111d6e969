#include "utils/simulator/check/device/suspects.h"

#include "utils/simulator/check/device/launches.h"
#include "utils/simulator/check/device/team_check.h"
#include "utils/simulator/engine/kernel_run.h"
#include "utils/simulator/engine/places.h"
#include "utils/simulator/engine/report.h"

#include <fmt/format.h>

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

void report(const Suspect &Fault, const std::string &Sequel) {
  std::string Why;
  switch (Fault.What) {
  case Suspect::Kind::Unwritten:
    Why = explainUnwritten(Fault);
    break;
  case Suspect::Kind::Race:
    Why = explainRace(Fault);
    break;
  case Suspect::Kind::EarlyRead:
    Why = fmt::format("{} before the wait: {} is the destination of the asynchronous copy that "
                      "thread {} started at {}; mark the copy and wait for it first",
                      describeKind(Fault.Made), describeMemory(Fault.Address), Fault.Other.Thread,
                      describePlace(Fault.Other.Place));
    break;
  }
  reportFatal(fmt::format("{}: {}{}", describeAccessor(Fault.Made), Why, Sequel));
}

void reportUse(uint32_t Origin, Use How, const Access &User) {
  constexpr const char *Effects[] = {"decides a branch", "goes into an address",
                                     "goes into a stored result", "is passed to the hardware"};
  const char *Effect = Effects[static_cast<uint32_t>(How)];
  if (const Suspect *Read = find(Origin))
    report(*Read, fmt::format(" (the value {} at {})", Effect, describePlace(User.Place)));
  reportFatal(fmt::format("{}: a value {} that this thread read long before, from unwritten memory "
                          "or in a race",
                          describeAccessor(User), Effect));
}

} // namespace ferry::sim::check
