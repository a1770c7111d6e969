// Compares an access with the earlier ones to its word.
#pragma once

#include "utils/simulator/check/shadow.h"
#include "utils/simulator/check/team_order.h"

namespace ferry::sim::check {

/// An access that conflicts with \p New, which a thread of \p Team makes, and is not before it.
inline const Access *findRace(const WordHistory &Word, const Access &New, const TeamOrder &Team) {
  for (const Access &Old : Word.Recent) {
    if (!(Old.Bytes & New.Bytes) || !(Old.Writes || New.Writes))
      continue;
    const Scope Needed = Old.Team == New.Team ? Scope::Team : Scope::Device;
    if (std::min(Old.scope(), New.scope()) < Needed && !Team.isOrdered(Old, New.Thread))
      return &Old;
  }
  return nullptr;
}

/// Adds \p New, which races with none of the others, in place of the one that matters least.
inline void remember(WordHistory &Word, const Access &New, const TeamOrder &Team) {
  Access *Free = nullptr, *Read = nullptr;
  for (Access &Old : Word.Recent) {
    // What would race with such an access would also race with the new one.
    if (Old.Bytes && New.Writes >= Old.Writes && New.scope() <= Old.scope() &&
        ((New.Writes && New.scope() == Scope::None) || Team.isPlainlyOrdered(Old, New.Thread)))
      Old.Bytes &= ~New.Bytes;
    if (!Old.Bytes)
      Free = &Old;
    else if ((!Old.Writes || Old.scope() != Scope::None) && (!Read || Old.Time < Read->Time))
      Read = &Old;
  }
  *(Free ? Free : Read ? Read : &Word.Recent[New.Thread % Word.Recent.size()]) = New;
}

} // namespace ferry::sim::check
