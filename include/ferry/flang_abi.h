// What Ferry's flang plugin passes to the runtimes of the devices.
#pragma once

#include <stdint.h>

namespace ferry::abi {

/// The chunk size of a static schedule that has none. Without a schedule it is 0.
inline constexpr int64_t EqualShares = -1;

/// The operator of a reduction. A logical is an integer that is 0 or 1.
enum class Combiner : uint8_t { Add, Multiply, Max, Min, BitAnd, BitOr, BitXor, And, Equivalent };
enum class NumberKind : uint8_t { Integer, Real, Complex };

/// One of several workers, which are teams or threads.
struct Worker {
  uint64_t Id, Count;

  /// Calls \p Run with the bounds of each chunk of [Begin, End) that is this worker's.
  [[gnu::always_inline]] void forEachChunk(uint64_t Begin, uint64_t End, int64_t Chunk,
                                           auto Run) const {
    const uint64_t Size = Chunk > 0 ? Chunk : (End - Begin + Count - 1) / Count;
    for (uint64_t First = Begin + Id * Size; First < End; First += Count * Size)
      Run(First, Size < End - First ? First + Size : End);
  }
};

inline constexpr Worker Alone{0, 1};

template <typename T> using LoopBody = void (*)(T Iteration, void *Captures);

/// Runs the iterations that fall to \p Thread of \p Team.
template <typename T>
[[gnu::always_inline]] void runChunks(LoopBody<T> Body, void *Captures, T Iterations, Worker Team,
                                      int64_t TeamChunk, Worker Thread, int64_t ThreadChunk) {
  Team.forEachChunk(0, Iterations, TeamChunk, [&](uint64_t Begin, uint64_t End) {
    Thread.forEachChunk(Begin, End, ThreadChunk, [&](uint64_t I, uint64_t Last) {
      for (; I < Last; ++I)
        Body(T(I), Captures);
    });
  });
}

} // namespace ferry::abi
