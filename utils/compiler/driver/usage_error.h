#pragma once

#include <stdexcept>

namespace ferry::wrapper {

/// A fault that the user can mend. Its text names the cause and the remedy.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

} // namespace ferry::wrapper
