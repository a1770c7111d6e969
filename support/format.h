// Text formatting. Only format.cpp compiles the body of fmt.
#pragma once

#include <fmt/core.h>

#include <string>

namespace ferry {

std::string formatErased(fmt::string_view Pattern, fmt::format_args Arguments);

template <typename... Ts> std::string format(fmt::format_string<Ts...> Pattern, Ts &&...Values) {
  return formatErased(Pattern, fmt::make_format_args(Values...));
}

} // namespace ferry
