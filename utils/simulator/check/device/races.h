// Compares an access with the earlier ones to its word.
#pragma once

#include "utils/simulator/check/device/shadow.h"
#include "utils/simulator/check/device/team_order.h"

namespace ferry::sim::check {

/// An access that conflicts with \p New, which a thread of \p Team makes, and is not before it.
template <typename Filter = bool (*)(const Access &)>
const Access *findRace(
    const WordHistory &History, const Access &New, const TeamOrder &Team,
    Filter Counts = [](const Access &) { return true; }) {
  return History.find([&](const Access &Old) {
    return Old.Bytes & New.Bytes && (Old.Writes || New.Writes) &&
           std::min(Old.scope(), New.scope()) <
               (Old.Team == New.Team ? Scope::Team : Scope::Device) &&
           !Team.isOrdered(Old, New.Thread) && Counts(Old);
  });
}

/// Adds \p New in place of the one that matters least.
inline void remember(const WordHistory &History, const Access &New, const TeamOrder &Team) {
  auto Worth = [](const Access &A) {
    return std::pair<bool, uint64_t>(A.Writes && A.scope() == Scope::None, A.Time);
  };
  Access *Free = nullptr, *Least = nullptr;
  History.find([&](Access &Old) {
    // What would race with such an access would also race with the new one.
    if (Old.Bytes && New.Writes >= Old.Writes && New.scope() <= Old.scope() &&
        ((New.Writes && New.scope() == Scope::None) || Team.isPlainlyOrdered(Old, New.Thread)))
      Old.Bytes &= ~New.Bytes;
    if (!Old.Bytes && !Free)
      Free = &Old;
    else if (!Least || Worth(Old) < Worth(*Least))
      Least = &Old;
    return false;
  });
  if (!Free)
    Free = History.grow();
  *(Free ? Free : Least) = New;
}

} // namespace ferry::sim::check
