// The Ferry that a wrapper is part of.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace ferry::wrapper {

/// The folder with `bin` and `lib`. It is found from the executable, so it can be moved or linked
/// to.
std::filesystem::path installationDir();

/// The processors of the GPUs that `ferry info` shows. Throws UsageError if there is none.
std::vector<std::string> nativeArchitectures();

} // namespace ferry::wrapper
