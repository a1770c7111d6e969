// Which code objects run on which agents.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace ferry::plugin::amdgpu {

/// The "gfx90a" of "gfx90a:sramecc+:xnack-".
inline std::string_view processorOf(std::string_view TargetId) {
  return TargetId.substr(0, TargetId.find(':'));
}

/// Zero if code for \p Wanted runs on none of an agent's \p Offered target ids. Code for the chip
/// itself beats generic code, and code that fixes a feature beats code that allows either setting.
unsigned rankTarget(std::string_view Wanted, std::span<const std::string> Offered);

} // namespace ferry::plugin::amdgpu
