#define FMT_HEADER_ONLY
#include "support/format.h"

#include <fmt/format.h>

namespace ferry {

std::string formatErased(fmt::string_view Pattern, fmt::format_args Arguments) {
  return fmt::vformat(Pattern, Arguments);
}

} // namespace ferry
