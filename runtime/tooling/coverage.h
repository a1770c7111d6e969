// The length of a union of intervals that arrive roughly in order, in bounded memory.
#pragma once

#include <ferry/interval.h>

#include <map>

namespace ferry {

class Coverage {
public:
  void add(Interval New) {
    New.Start = std::max(New.Start, Forgotten);
    // Otherwise the earlier intervals that it takes in would be moved.
    New.NotBefore = 0;
    if (New.End <= New.Start)
      return;
    for (auto Next = StartByEnd.lower_bound(New.Start);
         Next != StartByEnd.end() && Next->second <= New.End; Next = StartByEnd.erase(Next)) {
      Total -= Next->first - Next->second;
      New.cover(Next->second, Next->first);
    }
    StartByEnd.emplace(New.End, New.Start);
    Total += New.length();
    if (StartByEnd.size() > MostKept)
      Forgotten = StartByEnd.extract(StartByEnd.begin()).key();
  }

  uint64_t total() const { return Total; }

private:
  static constexpr size_t MostKept = 1 << 16;
  std::map<uint64_t, uint64_t> StartByEnd;
  /// What comes late for the time before this counts as overlapped.
  uint64_t Forgotten = 0, Total = 0;
};

} // namespace ferry
