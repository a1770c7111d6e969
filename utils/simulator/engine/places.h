// Numbers for source lines, which outlast the programs that they are from. Thread-safe.
#pragma once

#include <cstdint>
#include <string>

namespace ferry::sim {

/// Never 0.
uint32_t numberPlace(const std::string &Text);
std::string describePlace(uint32_t Number);

} // namespace ferry::sim
