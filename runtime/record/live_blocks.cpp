#include "runtime/record/live_blocks.h"

namespace ferry::record {

void LiveBlocks::onData(const EventSite &Site, const DataEvent &Event) {
  const bool Begins = Event.What == DataEvent::Mapped || Event.What == DataEvent::Allocated;
  if (!Begins && Event.What != DataEvent::Unmapped && Event.What != DataEvent::Freed)
    return;
  const auto Address = reinterpret_cast<uint64_t>(Event.Device);
  auto &[Mutex, All, Attached] = Devices[Site.Device];
  const std::scoped_lock Lock(Mutex);
  if (Begins) {
    // The texts are copied, since their library may be closed.
    All[Address] = {Block::Data, Address, Event.Bytes, Event.Name.Encoded ? Event.Name.Encoded : "",
                    Site.Place.Encoded ? Site.Place.Encoded : ""};
  } else if (const auto Ended = All.extract(Address)) {
    Attached.erase(Attached.lower_bound(Address),
                   Attached.lower_bound(Address + Ended.mapped().Bytes));
  }
}

void LiveBlocks::onAttach(const EventSite &Site, const AttachedPointer &Event) {
  auto &[Mutex, All, Attached] = Devices[Site.Device];
  const std::scoped_lock Lock(Mutex);
  if (Event.Value == Event.Target && looksLikeAddress(Event.Value) &&
      Event.At % sizeof Event.Value == 0)
    Attached.erase(Event.At);
  else
    Attached[Event.At] = {Event.Value, Event.Target};
}

} // namespace ferry::record
