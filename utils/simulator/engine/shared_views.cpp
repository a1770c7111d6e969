#include "utils/simulator/engine/shared_views.h"

#include "utils/simulator/common/tool.h"
#include "utils/simulator/engine/places.h"

#include <fmt/format.h>

namespace ferry::sim {

const SharedView *SharedViews::find(uint32_t Number) const {
  if (Number - 1 < Static.size())
    return &Static[Number - 1];
  Number -= SharedView::MostStatic;
  return Number < Opened.size() ? &Opened[Number] : nullptr;
}

/// The first byte and the count, within the team's memory.
std::pair<uint32_t, uint32_t> SharedViews::rangeOf(const SharedView *View) const {
  const auto All = static_cast<uint32_t>(Memory.size());
  if (!View)
    return {0, All};
  if (View->Begin == SharedView::Dynamic)
    return {All - DynamicBytes, DynamicBytes};
  const uint32_t Begin = std::min(View->Begin, All);
  return {Begin, View->Bytes ? std::min(View->Bytes, All - Begin) : All - Begin};
}

Window SharedViews::windowAt(uint64_t TeamBase, uint64_t Address) const {
  const SharedView *View = find(numberOf(Address));
  if (!View)
    return {TeamBase, Memory.size(), Memory.data()};
  auto [Begin, Bytes] = rangeOf(View);
  return {TeamBase + (numberOf(Address) << SharedView::Shift) + Begin, View->IsClosed ? 0 : Bytes,
          Memory.data() + Begin};
}

std::string SharedViews::describe(uint64_t Address) const {
  const SharedView *View = find(numberOf(Address));
  auto [Begin, Bytes] = rangeOf(View);
  const int64_t Offset =
      static_cast<int32_t>(Address - Begin - (View ? numberOf(Address) << SharedView::Shift : 0));
  std::string Noun = fmt::format("the {}-byte shared variable", Bytes);
  if (!View)
    Noun = fmt::format("the team's {} bytes of shared memory", Bytes);
  else if (!View->Bytes)
    Noun = fmt::format("the launch's {} bytes of dynamic shared memory", Bytes);
  else if (View->Place)
    Noun += fmt::format(" declared at {}{}", describePlace(View->Place),
                        View->IsClosed ? ", whose life has ended" : "");
  else if (!View->Name.empty())
    Noun += fmt::format(" '{}'", View->Name);
  return describeOffset(Offset, Bytes, Noun);
}

uint64_t SharedViews::open(uint64_t Address, uint32_t Bytes, uint32_t Place) {
  constexpr uint32_t Capacity = SharedView::Most - SharedView::MostStatic;
  // A number is reused as late as possible, so that a stale pointer finds its view closed.
  size_t Index = Opened.size();
  if (Index < Capacity) {
    Opened.emplace_back();
    RealAddresses.emplace_back();
  } else {
    for (uint32_t Tries = 0; !Opened[Index = NextReused++ % Capacity].IsClosed; ++Tries)
      if (Tries == Capacity)
        return Address;
  }
  const uint32_t Begin = Address % (1U << SharedView::Shift);
  Opened[Index] = {Begin, Bytes, {}, Place};
  RealAddresses[Index] = Address;
  return (Address >> 32 << 32) + ((SharedView::MostStatic + Index) << SharedView::Shift) + Begin;
}

uint64_t SharedViews::close(uint64_t Address) {
  const uint32_t Index = numberOf(Address) - SharedView::MostStatic;
  if (Index >= Opened.size())
    return Address;
  Opened[Index].IsClosed = true;
  forgetShortcuts();
  return RealAddresses[Index];
}

} // namespace ferry::sim
