// Stands in for a driver's PTX compiler. It reads declarations and names, and makes no machine
// code. Threads: any.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

namespace ferry::ptx {

struct Invalid : std::runtime_error {
  using runtime_error::runtime_error;
};

struct Variable {
  bool IsShared = false;
  uint64_t Bytes = 0;
  /// Its start, where the rest is zero. An address counts as zero.
  std::vector<std::byte> Value;
};

struct Parameter {
  uint64_t Offset, Bytes;
};

struct Function {
  bool IsKernel = false, IsDefined = false, CallsIndirectly = false;
  std::vector<Parameter> Parameters;
  /// Zero without a launch bound.
  uint32_t MaxThreads = 0;
  uint64_t FrameBytes = 0;
  /// Of the variables that its body declares.
  uint64_t SharedBytes = 0;
  std::set<std::string> Callees, Variables;
};

struct Module {
  std::map<std::string, Variable, std::less<>> Variables;
  /// As they were defined. A linker keeps that order, which is also that of constructors.
  std::vector<std::string> VariableNames;
  std::map<std::string, Function, std::less<>> Functions;
  std::set<std::string> AddressTaken;
};

/// Throws Invalid for a malformed declaration, and for a name that is used but not declared, or
/// that neither the module nor a driver defines.
Module read(std::string_view Text);

/// The symbols, data and resources of a linked cubin, with no instructions.
std::vector<std::byte> writeCubin(const Module &Code, uint32_t Sm, bool ForOneChip);

/// The attribute of a cubin's ".nv.info.KERNEL" section that describes one parameter.
inline constexpr uint8_t ParameterAttribute = 0x17;
struct ParameterRecord {
  uint32_t Unused;
  uint16_t Index, Offset, Flags, FourTimesBytes;
};

} // namespace ferry::ptx
