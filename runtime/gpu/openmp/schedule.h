// The arithmetic of static loop schedules. It touches no GPU state, so it is tested on the host.
//
// Loops have step 1 and inclusive bounds, and their last iteration is below the type's maximum.
// Compiled code runs a chunk, adds the stride to its bounds unchecked, and stops once the lower
// bound has passed the loop's end. So no stride may carry a lower bound beyond that maximum.
#pragma once

#include "runtime/gpu/arithmetic.h"

#include <stdint.h>

namespace ferry::device {

/// The iterations of one worker, which is a thread or a team.
template <typename T> struct Share {
  /// The first chunk; Lower is past the loop's end if there is none.
  T Lower, Upper;
  /// From one chunk to the next.
  T Stride;
  /// The length of the loop's final chunk if this worker runs it, else 0.
  __make_unsigned(T) FinalChunk;
};

/// Deals the iterations from Lower to Upper, which are at least one, to worker Id of Workers.
template <typename T> class StaticLoop {
public:
  using Count = __make_unsigned(T);

  constexpr StaticLoop(T Lower, T Upper, uint32_t Id, uint32_t Workers)
      : Lower(Lower), Upper(Upper), Trips(Count(Upper) - Count(Lower) + 1), Id(Id),
        Workers(Workers) {}

  /// One chunk each, of sizes that differ by at most one.
  constexpr Share<T> blocks() const {
    const Count Small = Trips / Workers, Larger = Trips % Workers;
    return onlyChunk(Id * Small + min(Id, Larger), Small + (Id < Larger));
  }

  /// Chunks of \p Size in turn, or larger ones where the stride would overflow.
  constexpr Share<T> chunks(Count Size) const {
    Count Round;
    if (!__builtin_mul_overflow(Size, Workers, &Round) && Round <= headroom()) [[likely]]
      return inTurn(Size, Workers);
    Size = max<Count>(Size, (Trips - 1) / Workers + 1);
    Count Offset;
    if (__builtin_mul_overflow(Id, Size, &Offset) || Offset >= Trips)
      return none();
    return onlyChunk(Offset, min<Count>(Size, Trips - Offset));
  }

  /// Single iterations in turn, among fewer workers where the stride would overflow. Unlike
  /// chunks(1) it never enlarges a chunk, so it suits code that ignores a chunk's upper bound.
  constexpr Share<T> iterations() const {
    if (Workers <= headroom()) [[likely]]
      return inTurn(1, Workers);
    if (Trips <= Workers)
      return onlyChunk(Id, Id < Trips);
    return Id < headroom() ? inTurn(1, headroom()) : none();
  }

private:
  static constexpr Count Maximum = Count(~Count(0)) >> (T(-1) < 0 ? 1 : 0);

  constexpr Count headroom() const { return Maximum - Count(Upper); }
  constexpr T at(Count Offset) const { return T(Count(Lower) + Offset); }

  constexpr Share<T> none() const { return {at(Trips), Upper, 0, 0}; }

  constexpr Share<T> onlyChunk(Count Offset, Count Size) const {
    if (Size == 0)
      return none();
    const Count Rest = Trips - Offset;
    return {at(Offset), at(Offset + Size - 1), T(Rest), Size == Rest ? Size : Count(0)};
  }

  constexpr Share<T> inTurn(Count Size, Count Takers) const {
    const bool RunsFinalChunk = (Trips - 1) / Size % Takers == Id;
    return {at(Id * Size), at(Id * Size + Size - 1), T(Size * Takers),
            Count(RunsFinalChunk ? (Trips - 1) % Size + 1 : 0)};
  }

  T Lower, Upper;
  Count Trips, Id, Workers;
};

} // namespace ferry::device
