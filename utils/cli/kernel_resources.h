// How the kernels of a GPU's machine code run, and what they take.
#pragma once

#include <ferry/plugin.h>

#include <map>

namespace ferry::cli {

struct KernelResources {
  /// "serial", "flat" or "hierarchical" if Ferry has lowered it; else "generic", "SPMD" or "bare".
  const char *Mode = nullptr;
  /// A thread's; on AMD, its vector registers.
  uint32_t Registers = 0;
  /// A thread's. Empty if the linker could not add it up.
  std::optional<uint32_t> StackBytes;
  /// A team's, without the dynamic part.
  uint64_t SharedBytes = 0;
  /// The share of a compute unit's threads that these leave room for, in teams of 128.
  double Occupancy = 0;
};

/// By the kernel's name. Empty for the host's code and for IR.
Expected<std::map<std::string, KernelResources>> readKernelResources(const plugin::Image &Code);

} // namespace ferry::cli
