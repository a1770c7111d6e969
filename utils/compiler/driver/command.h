// Turns a request into clang's command line.
#pragma once

#include "utils/compiler/driver/request.h"

#include <filesystem>

namespace ferry::wrapper {

/// The arguments that make clang build on the Ferry whose libraries are in \p LibraryDir. The
/// user's come last, so that they win. Throws UsageError if a target needs something that is
/// missing.
std::vector<std::string> clangArguments(const Request &R, const std::filesystem::path &LibraryDir);

/// For -r. They name no device, so the objects' device code is joined and waits for the last link.
/// Throws UsageError.
std::vector<std::string> partialLinkArguments(const Request &R);

/// For a configuration file of clang's that holds wherever Ferry is moved, and names no target.
std::vector<std::string> configArguments(bool Links);

/// Only those that set up the link, which flang's driver takes too.
std::vector<std::string> linkArguments(const Request &R, const std::filesystem::path &LibraryDir);

} // namespace ferry::wrapper
