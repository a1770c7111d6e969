// The names of all of Ferry's environment variables, whichever of its parts reads them.
#pragma once

#include <string>
#include <vector>

namespace ferry {

/// A message for each entry that starts with FERRY_, in any case, and is no setting.
std::vector<std::string> findUnknownSettings(const char *const *Environment);

} // namespace ferry
