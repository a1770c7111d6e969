// Mends how clang 22 takes device code from static libraries.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ferry::wrapper {

/// A linker's argument that limits what is taken from static libraries. The list that follows has
/// commas between "host", GPUs' names, and triples that stand for all of a vendor's GPUs.
inline constexpr std::string_view WantedDevicesOption = "--ferry-devices=";

/// \p Words are the arguments of clang's linker wrapper. The files that this adds are in memory,
/// and last as long as this process and what it becomes. Throws UsageError.
void mendArchives(std::vector<std::string> &Words);

} // namespace ferry::wrapper
