#include "runtime/mapping/item_report.h"

#include "support/errors.h"

namespace ferry {
namespace {

using namespace map_type;

std::string clauseOf(const MapItem &Item) {
  if (Item.has(Literal))
    return Item.isCapture() ? "capture" : "by value";
  if (Item.has(Private))
    return Item.has(To | Attach) ? "firstprivate" : "private";
  constexpr std::array<std::pair<uint64_t, const char *>, 6> Modifiers{
      {{Implicit, "implicit "},
       {Always, "always "},
       {Close, "close "},
       {Present, "present "},
       {Hold, "ompx_hold "},
       {ReturnsAddress, "use_device "}}};
  std::string Clause;
  for (auto [Bit, Word] : Modifiers)
    Clause += Item.has(Bit) ? Word : "";
  constexpr std::array Directions{"alloc or release", "to", "from", "tofrom"};
  return Clause + (Item.has(Attach)   ? "attach"
                   : Item.has(Delete) ? "delete"
                                      : Directions[Item.Type & (To | From)]);
}

} // namespace

void reportItems(ItemSet &Set) {
  for (const MapItem &Item : Set.Items) {
    std::string Clause = clauseOf(Item);
    ItemEvent Event{Item.isMapped() ? ItemEvent::Absent : ItemEvent::Value,
                    Clause,
                    Item.Type,
                    reinterpret_cast<void *>(Item.Begin),
                    nullptr,
                    Item.Bytes,
                    Item.Name};
    if (Item.Use != NoUse) {
      const Use &Ours = Set.Touched[Item.Use];
      Event.What = Ours.Created ? ItemEvent::Created : ItemEvent::Found;
      Event.Device = reinterpret_cast<void *>(Ours.Map->translate(Item.Begin));
    }
    Observers.tell(&Observer::onItem, Set.On->site(), Event);
  }
}

std::string describe(const MapItem &Item) {
  return format("{} ({} bytes at {:#x})", Item.Name.text(), static_cast<int64_t>(Item.Bytes),
                Item.Begin);
}

} // namespace ferry
