// Finds the vendors' files that clang needs. A place that the user names is never passed over for
// another.
#pragma once

#include "utils/compiler/driver/request.h"

#include <filesystem>

namespace ferry::wrapper {

bool isPresent(const std::filesystem::path &File);

std::optional<std::string> findCudaToolkit(const Request &R);
/// For a request with NVIDIA targets. Throws UsageError if there is no toolkit.
std::string requireCudaToolkit(const Request &R);

/// A folder with ROCm's bitcode libraries for all of the request's AMD targets. Throws UsageError
/// if the user names a place that has none.
std::optional<std::filesystem::path> findRocmDeviceLibraries(const Request &R);

} // namespace ferry::wrapper
