#pragma once

#include <stdint.h>

namespace ferry::device {

/// Waits for the \p Size threads of the caller's innermost region, and orders memory among them.
void regionBarrier(uint32_t Size);

} // namespace ferry::device
