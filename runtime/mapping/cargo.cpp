#include "runtime/mapping/cargo.h"

#include <cstring>

namespace ferry {
namespace {

/// Calls \p Visit with each wanted parameter and its item, and says whether all had one that suits.
template <typename Function>
bool match(std::span<MapItem> Items, std::span<const abi::CarriedParameter> Wanted,
           Function &&Visit) {
  // The launch environment comes first.
  uint32_t Parameter = 0;
  for (MapItem &Item : Items) {
    if (Wanted.empty() || !Item.has(map_type::KernelParameter) ||
        ++Parameter != Wanted.front().Parameter)
      continue;
    if (!Item.has(map_type::Private) || !Item.has(map_type::To) || Item.has(map_type::Attach) ||
        Item.Base != Item.Begin || Item.Bytes != Wanted.front().Bytes)
      return false;
    Visit(Wanted.front(), Item);
    Wanted = Wanted.subspan(1);
  }
  return Wanted.empty();
}

} // namespace

bool Cargo::take(std::span<MapItem> Items, std::span<const abi::CarriedParameter> Wanted) {
  size_t Count = 0;
  if (!match(Items, Wanted, [&](abi::CarriedParameter Each, MapItem &) { Count += Each.words(); }))
    return false;
  Words.assign(Count, 0);
  uint64_t *Next = Words.data();
  return match(Items, Wanted, [&](abi::CarriedParameter Each, MapItem &Item) {
    Item.IsCarried = true;
    Item.PrivateCopy = reinterpret_cast<uintptr_t>(Next);
    Next += Each.words();
  });
}

bool Cargo::absorb(void *To, const void *From, size_t Bytes) {
  if (reinterpret_cast<uintptr_t>(To) - reinterpret_cast<uintptr_t>(Words.data()) >=
      words().size_bytes())
    return false;
  std::memcpy(To, From, Bytes);
  return true;
}

} // namespace ferry
