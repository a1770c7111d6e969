// The Ferry that a wrapper is part of.
#pragma once

#include <filesystem>
#include <string>

namespace ferry::wrapper {

/// The folder with `bin` and `lib`. It is found from the executable, so it can be moved or linked
/// to.
std::filesystem::path installationDir();

struct NativeGpu {
  /// Empty if the machine has no GPU.
  std::string Arch;
  /// Which GPU it is and how that is known, or why there is none.
  std::string Details;
};

/// What `ferry arch` says. Throws UsageError if that fails.
NativeGpu nativeGpu();

} // namespace ferry::wrapper
