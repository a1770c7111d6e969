#pragma once

#include <optional>
#include <string>
#include <vector>

namespace ferry::wrapper {

/// Runs a program with its arguments, and returns its standard output unless it fails.
std::optional<std::string> outputOf(const std::vector<std::string> &Command);

} // namespace ferry::wrapper
