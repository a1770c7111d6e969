// Which work is ordered after which. All of it is guarded by the scheduler's lock.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <vector>

namespace ferry::sim {

/// The progress of one stream, whose operations are numbered from 1. It outlives the stream.
struct Timeline {
  uint64_t Id = 0;
  uint64_t Enqueued = 0;
  uint64_t Completed = 0;
  /// How far some host thread has been told of completion. Work may finish unobserved, but only
  /// observed work is ordered before what the host does next.
  uint64_t Observed = 0;
  /// How far it has to run even though no waiter's goal says so.
  uint64_t Demanded = 0;
  /// The scheduler's scratch: how far this stream has to run.
  uint64_t Wanted = 0;
};

/// One operation, and with it all earlier ones of its stream.
struct Ticket {
  std::shared_ptr<Timeline> Line;
  uint64_t Number = 0;

  bool completed() const { return !Line || Line->Completed >= Number; }
  bool observed() const { return !Line || Line->Observed >= Number; }
};

/// A sparse vector clock: a set of work, as its latest ticket in each stream. Observed tickets are
/// dropped, so a clock is as long as the number of streams in flight.
class Clock {
public:
  Clock() = default;
  explicit Clock(const Ticket &T) { add(T); }

  void add(const Ticket &New) {
    std::erase_if(Tickets, [](const Ticket &T) { return T.observed(); });
    if (New.observed())
      return;
    for (Ticket &T : Tickets)
      if (T.Line == New.Line) {
        T.Number = std::max(T.Number, New.Number);
        return;
      }
    Tickets.push_back(New);
  }

  void merge(const Clock &Other) {
    for (const Ticket &T : Other.Tickets)
      add(T);
  }

  /// The latest operation of \p Line that is ordered before work that follows this clock.
  uint64_t reach(const Timeline &Line) const {
    for (const Ticket &T : Tickets)
      if (T.Line.get() == &Line)
        return std::max(T.Number, Line.Observed);
    return Line.Observed;
  }

  bool covers(const Ticket &T) const { return !T.Line || reach(*T.Line) >= T.Number; }

  bool completed() const {
    return std::all_of(begin(), end(), [](const Ticket &T) { return T.completed(); });
  }

  bool observed() const {
    return std::all_of(begin(), end(), [](const Ticket &T) { return T.observed(); });
  }

  /// Notes that the host has learnt of this work's completion.
  void observe() const {
    for (const Ticket &T : Tickets)
      T.Line->Observed = std::max(T.Line->Observed, T.Number);
  }

  std::vector<Ticket>::const_iterator begin() const { return Tickets.begin(); }
  std::vector<Ticket>::const_iterator end() const { return Tickets.end(); }

private:
  std::vector<Ticket> Tickets;
};

} // namespace ferry::sim
