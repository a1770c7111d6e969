// Runs each scenario in a process of its own: a driver reads its settings once, and a breach ends
// the process. The parent never calls a driver.
#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <map>
#include <source_location>
#include <string>
#include <vector>

namespace ferry::sim::test {

using Environment = std::map<std::string, std::string>;
using Scenario = std::function<void()>;
using Here = std::source_location;

inline const Environment Lazy{{"FERRY_SIM_MODE", "lazy"}}, Eager{{"FERRY_SIM_MODE", "eager"}};
inline const Environment Impatient{{"FERRY_SIM_WATCHDOG", "50ms"}};
inline Environment profile(const char *Names) { return {{"FERRY_SIM_PROFILE", Names}}; }
inline Environment operator+(Environment A, const Environment &B) {
  A.insert(B.begin(), B.end());
  return A;
}

inline constexpr int SimulatorFailure = 70;
inline constexpr int Junk = static_cast<int>(0xdbdbdbdb);

struct Outcome {
  int Status; ///< Negative for a signal.
  std::string Output;
  std::vector<std::string> Record;
};

Outcome runInChild(const Environment &Settings, const Scenario &Body);

// Each of these runs Body in both modes, unless Settings has one.

/// Every check in the scenario holds, and nothing is printed.
void passes(const Environment &Settings, const Scenario &Body, Here At = Here::current());
/// Every check holds, and the output matches a regular expression.
void prints(const std::string &Pattern, const Environment &Settings, const Scenario &Body,
            Here At = Here::current());
/// The simulator ends the process, with a message that matches.
void dies(const std::string &Pattern, const Environment &Settings, const Scenario &Body,
          Here At = Here::current());
void breaches(const std::string &Rule, const Environment &Settings, const Scenario &Body,
              Here At = Here::current());
/// The scenario passes, and the summary has \p Expected under \p Path, such as "counts/frees".
void tallies(const std::string &Path, int64_t Expected, const Environment &Settings,
             const Scenario &Body, Here At = Here::current());

/// The value under \p Path in a line of the record, as JSON; empty if there is none.
std::string field(const std::string &Line, const std::string &Path);

/// That value in each line of the record that is an \p Event.
using Column = std::vector<std::string>;
Column column(const Outcome &Result, const std::string &Event, const std::string &Path);

std::string readFile(const std::string &Path);
void onAnotherThread(const Scenario &Body);

} // namespace ferry::sim::test
