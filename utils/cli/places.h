// Where files are.
#pragma once

#include <string>

namespace ferry::cli {

/// The `lib` beside this program's `bin`.
std::string libraryFolder();
/// The libomptarget there.
std::string ownRuntime();
bool isOwnRuntime(const std::string &File);

/// The file that a shell would run for \p Program.
std::string locate(const std::string &Program);

} // namespace ferry::cli
