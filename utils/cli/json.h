#pragma once

#include <nlohmann/json.hpp>

namespace ferry::cli {

using Json = nlohmann::ordered_json;

/// A string may quote a path that is not UTF-8.
inline std::string print(const Json &Value) {
  return Value.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

} // namespace ferry::cli
