// The subcommands of `ferry`.
#pragma once

#include <ferry/error.h>

#include <vector>

namespace ferry::cli {

Error info(bool AsJson);
Error programInfo(const std::string &Program, bool AsJson);
Error arch(bool All, bool AsJson);

enum class CacheAction { List, Verify, Prune, Clear };
Error manageCache(CacheAction Action);

struct RunOptions {
  std::optional<std::string> Simulate, Seed, TraceFile;
  std::optional<std::string> OnlyChecks, CheckedKernels, Suppressions, SarifFile;
  std::optional<std::string> RecordFolder, RecordedKernel, RecordedLaunch;
  bool Profiles = false, Checks = false, IsStrict = false, Halts = false;
  std::vector<std::string> Command;
};
/// Replaces this process with the program, so it returns only a failure.
Error run(const RunOptions &Options);
/// Likewise, with the program that replays the record in \p Folder.
Error replay(const std::string &Folder, RunOptions Options);

} // namespace ferry::cli
