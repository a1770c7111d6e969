// The devices that both clang 22 and the device runtime support.
#pragma once

#include "utils/compiler/driver/usage_error.h"

#include <string>
#include <vector>

namespace ferry::wrapper {

inline constexpr std::string_view HostTriple = FERRY_HOST_TRIPLE,
                                  NvidiaTriple = "nvptx64-nvidia-cuda",
                                  AmdTriple = "amdgcn-amd-amdhsa";

struct Targets {
  bool Host = false;
  /// In the order given, without repeats, as clang spells them.
  std::vector<std::string> Nvidia, Amd;

  bool empty() const { return !Host && Nvidia.empty() && Amd.empty(); }
  /// \p Name is in lower case. Throws UsageError if it names no device.
  void add(const std::string &Name);
  void remove(const std::string &Name);
  /// \p Triple is a GPU's.
  const std::vector<std::string> &of(std::string_view Triple) const {
    return Triple == AmdTriple ? Amd : Nvidia;
  }
};

} // namespace ferry::wrapper
