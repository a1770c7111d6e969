// Tells the user what has been counted. Everything here needs the scheduler's lock.
#pragma once

#include <string_view>

namespace ferry::sim {

class KernelRun;

/// Records the counts of a launch that has run to its end, and adds them to its kernel's.
void collectCounts(const KernelRun &Run);

/// Prints each kernel's counts, and the lines where lanes are idle or accesses are scattered. It
/// prints nothing if no launch was counted.
void printCounts(std::string_view Vendor);

} // namespace ferry::sim
