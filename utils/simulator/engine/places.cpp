#include "utils/simulator/engine/places.h"

#include <fmt/format.h>

#include <map>
#include <mutex>
#include <unordered_map>

namespace ferry::sim {
namespace {

/// The checker has 24 bits for a number. Half of them are kept for the places in the code itself.
constexpr size_t MostPlaces = 1 << 23;

/// A frame, and the place that has called it.
using Link = std::pair<Frame, uint32_t>;

std::mutex Mutex;
std::map<Link, uint32_t> Numbers;
std::vector<const Link *> Links{nullptr};
std::unordered_map<uint64_t, uint32_t> Nestings;

uint32_t number(const Frame &Innermost, uint32_t Caller) {
  const auto [Entry, IsNew] = Numbers.try_emplace({Innermost, Caller}, Links.size());
  if (IsNew)
    Links.push_back(&Entry->first);
  return Entry->second;
}

uint32_t nest(uint32_t Inner, uint32_t Caller) {
  if (!Inner)
    return Caller;
  const Frame &Top = Links[Inner]->first;
  Caller = nest(Links[Inner]->second, Caller);
  if (Caller && !Top.Line && Links[Caller]->first.Line)
    return Caller;
  for (uint32_t Outer = Caller; Outer; Outer = Links[Outer]->second)
    if (Links[Outer]->first == Top)
      return Outer;
  // A region's functions all have its name, and only the innermost has the statement's line.
  if (Caller && Links[Caller]->first.Function == Top.Function &&
      Top.Function.find(" region in ") != std::string::npos)
    Caller = Links[Caller]->second;
  return number(Top, Caller);
}

} // namespace

uint32_t numberPlace(const Frame &Innermost, uint32_t Caller) {
  std::scoped_lock Lock(Mutex);
  return nest(number(Innermost, 0), Caller);
}

uint32_t placeWithin(uint32_t Inner, uint32_t Caller) {
  std::scoped_lock Lock(Mutex);
  const uint64_t Both = uint64_t{Inner} << 32 | Caller;
  if (const auto Known = Nestings.find(Both); Known != Nestings.end())
    return Known->second;
  return Links.size() < MostPlaces ? Nestings[Both] = nest(Inner, Caller) : Inner;
}

bool hasLine(uint32_t Number) {
  std::scoped_lock Lock(Mutex);
  return Number && Links[Number]->first.Line;
}

std::string describePlace(uint32_t Number) {
  std::scoped_lock Lock(Mutex);
  if (!Number)
    return "an unknown place";
  const Frame &Top = Links[Number]->first;
  return Top.Line ? fmt::format("{}:{}", Top.File, Top.Line)
                  : fmt::format("function '{}'", Top.Function);
}

CallStack stackOf(uint32_t Number, std::string Title) {
  std::scoped_lock Lock(Mutex);
  CallStack Stack{std::move(Title), {}};
  for (; Number; Number = Links[Number]->second)
    Stack.Frames.push_back(Links[Number]->first);
  return Stack;
}

} // namespace ferry::sim
