// Sets of accesses that are ordered before something: sparse vector clocks over groups of threads.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace ferry::sim::check {

/// All that some lanes of a warp, or a whole team, did before a time.
struct Fact {
  static constexpr int32_t WholeTeam = -1;
  uint64_t Team;
  int32_t Warp;
  uint64_t Lanes, Time;

  bool operator==(const Fact &) const = default;
};

/// Immutable, and cheap to copy.
///
/// Its size must not follow the grid's. So beyond MostFacts, it drops the older half and takes all
/// that any thread did until then as known. That can hide a race, but never invents one.
class Knowledge {
public:
  static constexpr size_t MostFacts = 256;

  bool empty() const { return !Held; }
  bool covers(uint64_t Team, int32_t Warp, uint32_t Lane, uint64_t Time) const;
  std::span<const Fact> facts() const { return Held ? Held->List : std::span<const Fact>(); }

  void add(const Knowledge &Other) {
    if (!Held)
      Held = Other.Held;
    else if (Other.Held && Other.Held != Held)
      merge(Other);
  }
  /// Reorders \p More.
  void add(std::span<Fact> More);

private:
  struct Facts {
    uint64_t AllBefore = 0;
    /// By team, then by warp, then the latest first. None follows from another.
    std::vector<Fact> List;

    bool operator==(const Facts &) const = default;
  };

  void merge(const Knowledge &Other);
  static Facts unite(std::span<const Fact> A, std::span<const Fact> B, uint64_t AllBefore);

  std::shared_ptr<const Facts> Held;
};

} // namespace ferry::sim::check
