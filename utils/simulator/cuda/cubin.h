#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace ferry::sim::cuda {

/// The architecture that code was made for.
struct Target {
  enum class Scope { Plain, Family, Exact };
  uint32_t Sm = 0;
  Scope Reach = Scope::Plain;

  std::string name() const;
};

/// What ptxas and nvlink say about their machine code. The simulator runs the embedded IR, but
/// takes its symbols and its resource needs from here.
struct Cubin {
  struct Function {
    bool IsKernel = false;
    uint32_t Registers = 0;
    uint32_t FrameBytes = 0;
    /// With all its callees; nothing if the linker could not tell.
    std::optional<uint32_t> StackBytes;
    uint32_t SharedBytes = 0;
    uint32_t MaxThreads = 0; ///< 0 without a launch bound.
  };

  /// Refuses with INVALID_IMAGE.
  static Cubin parse(std::span<const std::byte> Bytes);

  /// What an IR name becomes in a cubin.
  static std::string symbolName(std::string_view IrName);

  Target Architecture;
  /// It names its toolkit in a note, in the layout that drivers know from CUDA 12.8 on.
  bool IsFromNewToolkit = false;
  std::map<std::string, Function, std::less<>> Functions;
  std::map<std::string, uint64_t, std::less<>> VariableSizes;
  std::vector<std::byte> Bitcode; ///< Empty if none was embedded.
};

} // namespace ferry::sim::cuda
