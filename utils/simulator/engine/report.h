// What the simulator tells the user, on standard error. Everything here is thread-safe.
#pragma once

#include <string_view>

namespace ferry::sim {

/// The exit status of a process that the simulator ends.
inline constexpr int FailureStatus = 70;

void printLine(std::string_view Text);

/// Exits without running handlers, which could call the driver or hide the failure.
[[noreturn]] void endProcess();

/// Prints and records an error, with the seed and mode that reproduce it.
void reportError(std::string_view Text);

[[noreturn]] void reportFatal(std::string_view Text);

bool isWaived(std::string_view Rule);

/// The client did something that a real driver leaves undefined. Returns only if \p Rule is waived.
void breach(std::string_view Rule, std::string_view Text);

} // namespace ferry::sim
