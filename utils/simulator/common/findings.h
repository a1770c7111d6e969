// The findings of a process, from both drivers and from the host's side. Thread-safe.
//
// At exit they are counted, and an error among them sets the exit status.
#pragma once

#include "utils/simulator/common/finding.h"

#pragma GCC visibility push(default)

namespace ferry::sim {

/// The exit status of a process that the simulator ends, or in which the checker finds an error.
inline constexpr int FailureStatus = 70;

/// A bad setting ends the process.
bool isChecking();

enum class Outcome : uint8_t { Hidden, Shown, ShownAndHalts };
/// Prints \p Found unless the user's choices leave it out, which they cannot if it is fatal.
Outcome publish(const Finding &Found);

/// Lines to follow a report, each with a line break before it.
std::string describeStacks(const std::vector<CallStack> &Stacks);

/// Counts the findings, and exits without running handlers, which could call a driver or hide the
/// failure.
[[noreturn]] void endProcess();

} // namespace ferry::sim

#pragma GCC visibility pop
