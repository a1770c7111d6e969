// What the environment asks of the simulator. docs/simulator.md describes each setting.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ferry::sim {

struct InjectedFailure {
  std::string Function;
  uint64_t Call;     ///< Counted from 1, over all threads.
  std::string Error; ///< Upper case; empty leaves the choice to the driver.
};

/// Names that only a driver understands (architectures, rules, profiles, functions) are checked by
/// that driver.
struct Settings {
  std::vector<std::string> Architectures; ///< Lower case.
  std::vector<std::string> Profiles;      ///< Lower case.
  std::vector<std::string> WaivedRules;   ///< Upper case.
  std::vector<InjectedFailure> Failures;
  std::string RecordPath;
  uint64_t Seed = 1;
  uint64_t MemoryBytes = uint64_t{4} << 30;
  std::chrono::milliseconds Watchdog{10000};
  bool Eager = false;
  bool Checks = false;
  bool Counts = false;
  /// Kernels are compiled so that a debugger can show them.
  bool IsDebugged = false;
};

/// Reads the environment on first use; a bad value ends the process. Thread-safe.
const Settings &settings();

/// Ends the process with a message that names the setting and what it accepts.
[[noreturn]] void rejectSetting(std::string_view Name, std::string_view Value,
                                std::string_view Remedy);

/// The non-empty items of \p Text, without the spaces around them.
std::vector<std::string> splitList(std::string_view Text, char Separator = ',');

/// A decimal number that makes up all of \p Text.
std::optional<uint64_t> parseNumber(std::string_view Text);

} // namespace ferry::sim
