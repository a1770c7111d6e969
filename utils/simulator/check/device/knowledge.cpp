#include "utils/simulator/check/device/knowledge.h"

#include <algorithm>
#include <tuple>

namespace ferry::sim::check {
namespace {

bool precedes(const Fact &A, const Fact &B) {
  return std::tie(A.Team, A.Warp, B.Time) < std::tie(B.Team, B.Warp, A.Time);
}

} // namespace

bool Knowledge::covers(uint64_t Team, int32_t Warp, uint32_t Lane, uint64_t Time) const {
  if (!Held)
    return false;
  return Time < Held->AllBefore ||
         std::ranges::any_of(
             std::ranges::equal_range(Held->List, Team, {}, &Fact::Team),
             [&](const Fact &F) {
               return Time < F.Time &&
                      (F.Warp == Fact::WholeTeam || (F.Warp == Warp && F.Lanes >> Lane & 1));
             });
}

Knowledge::Facts Knowledge::unite(std::span<const Fact> A, std::span<const Fact> B,
                                  uint64_t AllBefore) {
  Facts United{AllBefore, {}};
  std::vector<Fact> &List = United.List;
  List.reserve(A.size() + B.size());
  Fact Seen{};
  uint64_t KnownOfTeam = 0;
  for (size_t I = 0, J = 0; I < A.size() || J < B.size();) {
    Fact Next = J == B.size() || (I < A.size() && precedes(A[I], B[J])) ? A[I++] : B[J++];
    if (Next.Team != Seen.Team)
      KnownOfTeam = AllBefore;
    if (Next.Team != Seen.Team || Next.Warp != Seen.Warp)
      Seen = {Next.Team, Next.Warp, 0, 0};
    Next.Lanes &= ~Seen.Lanes;
    if (Next.Time <= KnownOfTeam || !Next.Lanes)
      continue;
    Seen.Lanes |= Next.Lanes;
    if (Next.Warp == Fact::WholeTeam)
      KnownOfTeam = Next.Time;
    List.push_back(Next);
  }
  if (List.size() <= MostFacts)
    return United;
  std::vector<Fact> ByTime = List;
  auto Middle = ByTime.begin() + ByTime.size() / 2;
  std::ranges::nth_element(ByTime, Middle, {}, &Fact::Time);
  return unite(List, {}, Middle->Time);
}

void Knowledge::merge(const Knowledge &Other) {
  Facts United =
      unite(Held->List, Other.Held->List, std::max(Held->AllBefore, Other.Held->AllBefore));
  // Sharing makes the next merge of the two a comparison of pointers.
  if (United == *Other.Held)
    Held = Other.Held;
  else if (United != *Held)
    Held = std::make_shared<Facts>(std::move(United));
}

void Knowledge::add(std::span<Fact> More) {
  std::ranges::sort(More, precedes);
  Held =
      std::make_shared<Facts>(Held ? unite(Held->List, More, Held->AllBefore) : unite({}, More, 0));
}

} // namespace ferry::sim::check
