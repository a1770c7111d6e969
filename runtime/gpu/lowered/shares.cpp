// The static schedules that a lowered kernel does not turn into a strided loop.
#include "runtime/gpu/openmp/schedule.h"

using namespace ferry::device;

namespace {

/// A \p Chunk of 0 asks for one block each.
template <typename T>
[[gnu::always_inline]] void share(uint32_t Id, uint32_t Workers, bool IgnoresUpper, T Chunk,
                                  int32_t &Last, T &Lower, T &Upper, T &Stride) {
  Share<T> Mine = {Lower, Upper, 1, 0};
  if (Lower <= Upper) {
    const StaticLoop<T> Loop(Lower, Upper, Id, Workers);
    Mine = Chunk == 0                   ? Loop.blocks()
           : Chunk == 1 && IgnoresUpper ? Loop.iterations()
                                        : Loop.chunks(Chunk);
  }
  Lower = Mine.Lower;
  Upper = Mine.Upper;
  Stride = Mine.Stride;
  Last = Mine.FinalChunk != 0;
}

} // namespace

#define FERRY_SHARE(Suffix, T)                                                                     \
  extern "C" void __ferry_share_##Suffix(uint32_t Id, uint32_t Workers, bool IgnoresUpper,         \
                                         T Chunk, int32_t *Last, __typeof(T) *Lower,               \
                                         __typeof(T) *Upper, __typeof(T) *Stride) {                \
    share(Id, Workers, IgnoresUpper, Chunk, *Last, *Lower, *Upper, *Stride);                       \
  }

FERRY_SHARE(4, int32_t)
FERRY_SHARE(4u, uint32_t)
FERRY_SHARE(8, int64_t)
FERRY_SHARE(8u, uint64_t)
