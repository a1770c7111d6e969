// A flag that threads raise, each for its own sake, while others read it. These accesses do not
// race. Unlike relaxed ones, the optimizer can remove them where nothing raises the flag.
#pragma once

namespace ferry::device {

bool isRaised(const bool &Flag) asm("ferry.flag.read");
void raise(bool &Flag) asm("ferry.flag.raise");

} // namespace ferry::device
