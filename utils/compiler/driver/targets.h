// The devices that both clang 22 and the device runtime support.
#pragma once

#include "utils/compiler/driver/usage_error.h"

#include <string>
#include <vector>

namespace ferry::wrapper {

struct Targets {
  bool Host = false;
  /// In the order given, without repeats, as clang spells them.
  std::vector<std::string> Nvidia, Amd;

  bool empty() const { return !Host && Nvidia.empty() && Amd.empty(); }
  /// \p Name is in lower case. Throws UsageError if it names no device.
  void add(const std::string &Name);
};

} // namespace ferry::wrapper
