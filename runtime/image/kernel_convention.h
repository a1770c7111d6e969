// How the kernels of each compiler take their parameters, and describe themselves.
#pragma once

#include "support/elf_file.h"

#include <ferry/device_abi.h>
#include <ferry/error.h>

namespace ferry {

enum class KernelConvention : uint8_t {
  /// Up to clang 22, the launch environment is the first parameter.
  EnvironmentFirst,
  /// In clang 23 it is the last, and a kernel for the host takes only an array of the parameters'
  /// addresses.
  EnvironmentLast,
};

inline constexpr const char *KernelEnvironmentSuffix = "_kernel_environment";
/// Clang 23's has no ReductionRecords.
inline constexpr size_t ShortEnvironmentBytes = 40;

/// Zero ReductionRecords then stand for one for each team.
Expected<abi::KernelEnvironment> readKernelEnvironment(ByteSpan Bytes);

/// What a kernel gets that needs no launch environment.
inline void *noEnvironment(KernelConvention Convention) {
  return Convention == KernelConvention::EnvironmentFirst ? reinterpret_cast<void *>(UINTPTR_MAX)
                                                          : nullptr;
}

/// The launch environment of EnvironmentLast.
struct TrailingEnvironment {
  void *ReductionBuffer;
  void *SharedMemoryFallback = nullptr;
  uint32_t FinishedTeams = 0;
  uint32_t DynamicSharedBytes;
  uint64_t FallbackKind = 0;
};
static_assert(sizeof(TrailingEnvironment) == 32);

/// Turns the \p Parameters of EnvironmentFirst into those of EnvironmentLast. The result is a part
/// of them.
std::span<void *const> putEnvironmentLast(std::vector<void *> &Parameters, bool IsForHost);

} // namespace ferry
