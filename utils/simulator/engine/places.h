// Numbers for call stacks, which outlast the programs that they are from. Zero is the empty stack.
// Thread-safe.
#pragma once

#include "utils/simulator/common/finding.h"

namespace ferry::sim {

uint32_t numberPlace(const Frame &Innermost, uint32_t Caller);
/// The stack of \p Caller with that of \p Inner on top. A recursion's rounds count as one, and code
/// without lines is known by a caller that has them.
uint32_t placeWithin(uint32_t Inner, uint32_t Caller);

bool hasLine(uint32_t Number);
/// The innermost frame, as "file:line" where that is known, else by its function.
std::string describePlace(uint32_t Number);
CallStack stackOf(uint32_t Number, std::string Title = "");

} // namespace ferry::sim
