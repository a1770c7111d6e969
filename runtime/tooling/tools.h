#pragma once

#include <ferry/error.h>

#include <span>

namespace ferry {

/// Loads each library for good, and adds its observer.
Error startTools(std::span<const std::string> Paths);

} // namespace ferry
