// The subcommands of `ferry`.
#pragma once

#include <ferry/error.h>

#include <vector>

namespace ferry::cli {

Error info(bool AsJson);

struct RunOptions {
  std::optional<std::string> Simulate, Seed;
  std::vector<std::string> Command;
};
/// Replaces this process with the program, so it returns only a failure.
Error run(const RunOptions &Options);

} // namespace ferry::cli
