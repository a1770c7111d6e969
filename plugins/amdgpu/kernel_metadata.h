// What a code object's metadata note says about its kernels.
#pragma once

#include "support/elf_file.h"

#include <ferry/error.h>

#include <cstdint>
#include <map>
#include <string>

namespace ferry::plugin::amdgpu {

struct KernelMetadata {
  uint32_t ParameterCount = 0;
  /// Up to the end of the last parameter.
  uint32_t ParameterBytes = 0;
  /// Whether the parameters are 8 bytes each and back to back, as those of a target region are.
  bool HasPlainParameters = true;
  /// The parameters and whatever the kernel keeps of the hidden arguments behind them.
  uint32_t ArgumentBytes = 0;
  uint32_t SharedBytes = 0, PrivateBytes = 0;
  uint32_t MaxThreads = 0, WaveSize = 0;
  /// A thread's vector registers.
  uint32_t Registers = 0;
  bool HasUnboundedStack = false;
};

using KernelTable = std::map<std::string, KernelMetadata>;

/// WrongImage for a code object version other than 5 and 6. Fails if a kernel needs a service of
/// another runtime.
Expected<KernelTable> readKernelMetadata(const ElfFile &CodeObject);
unsigned codeObjectVersion(const ElfFile &CodeObject);

} // namespace ferry::plugin::amdgpu
