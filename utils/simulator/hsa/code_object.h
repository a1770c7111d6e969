// What the loader reads from a code object.
#pragma once

#include "utils/simulator/hsa/machine.h"

#include <array>
#include <map>
#include <span>

namespace ferry::sim::hsa {

struct CodeObject {
  struct Kernel {
    struct Argument {
      std::string Kind; ///< Such as "by_value" or "hidden_block_count_x".
      uint32_t Offset, Size;
    };
    std::string Name;
    std::vector<Argument> Arguments;
    uint32_t KernargBytes = 0, KernargAlignment = 0, GroupBytes = 0, PrivateBytes = 0;
    uint32_t MaxGroupSize = 0, WaveSize = 0;
    bool UsesDynamicStack = false;
    std::array<std::byte, 64> Descriptor{};
  };

  /// Refuses what is not a code object, or does not run on \p Gpu.
  static CodeObject parse(std::span<const std::byte> Bytes, const Agent &Gpu,
                          const Profile &Traits);

  /// By their symbols, which end in ".kd".
  std::map<std::string, Kernel> Kernels;
  std::map<std::string, uint64_t> VariableSizes;
  std::vector<std::byte> Bitcode;
};

} // namespace ferry::sim::hsa
