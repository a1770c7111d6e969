// What the simulator tells the user, on standard error. Everything here is thread-safe.
#pragma once

#include "utils/simulator/common/findings.h"

#include <string_view>

namespace ferry::sim {

void printLine(std::string_view Text);

/// Prints and records an error, with the seed and mode that reproduce it.
void reportError(std::string_view Text, const std::vector<CallStack> &Stacks = {});
/// The same for the checker. It ends the process if \p Found is fatal, or the user wants that. A
/// debugger stops at an error.
void report(Finding Found);

/// Whether a debugger is attached now.
bool isTraced();
void stopDebugger();

[[noreturn]] void reportFatal(std::string_view Text);

bool isWaived(std::string_view Rule);

/// The client did something that a real driver leaves undefined. Returns only if \p Rule is waived.
void breach(std::string_view Rule, std::string_view Text);

} // namespace ferry::sim
