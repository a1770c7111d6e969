#pragma once

#include "runtime/gpu/gpu.h"

namespace ferry::device {

/// Waits for the \p Size threads of the caller's innermost region, and orders memory among them.
void regionBarrier(uint32_t Size);

uint32_t annotate(uint32_t Value, const char *, const char *,
                  uint32_t Tag) asm("llvm.annotation.i32.p0");

/// Tells a checker that reads the IR that the block's first \p Members threads must all come here.
/// It leaves nothing in machine code.
[[gnu::always_inline]] inline void announceBarrier(uint32_t Members) {
  constexpr uint32_t Tag = 0xba221e2;
  // A checker does not know that a thread may stand for a whole warp.
  if (gpu::warpSize() != 1)
    annotate(Members, nullptr, nullptr, Tag);
}

} // namespace ferry::device
