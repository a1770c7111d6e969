// The compilers whose binaries Ferry runs, and what differs between those binaries.
#pragma once

#include "runtime/image/kernel_convention.h"

#include <ferry/plugin.h>

namespace ferry {

/// What an update says of a strided section.
enum class Strides : uint8_t {
  /// A section of one dimension loses its step. The others are InIndices.
  OnlyAcrossRows,
  /// Its lower bounds are indices, and the size of a row is left out.
  InIndices,
  InBytes,
};

struct CompilerAbi {
  unsigned Clang;
  /// That of the arguments of a launch.
  uint32_t ArgumentsFormat;
  KernelConvention Kernels;
  Strides Sections;
  /// Its kernels look up the virtual tables that the host lists.
  bool TranslatesVirtualTables;

  /// The name under which its programs ask for the runtime.
  std::string runtimeName() const;
};

/// runtime/CMakeLists.txt gives the runtime a name for each of these.
inline constexpr std::array<CompilerAbi, 5> Compilers{{
    {19, 3, KernelConvention::EnvironmentFirst, Strides::OnlyAcrossRows, false},
    {20, 3, KernelConvention::EnvironmentFirst, Strides::OnlyAcrossRows, false},
    {21, 3, KernelConvention::EnvironmentFirst, Strides::OnlyAcrossRows, false},
    {22, 3, KernelConvention::EnvironmentFirst, Strides::InIndices, false},
    {23, 5, KernelConvention::EnvironmentLast, Strides::InBytes, true},
}};

/// Such as "clang 19 to 23".
std::string nameCompilers();

/// Whether \p File names some version of LLVM's runtime, or of a vendor's fork of it.
bool isRuntimeName(std::string_view File);
/// Fails unless the runtime has that name.
Expected<const CompilerAbi *> compilerForRuntime(std::string_view Name);

/// The compiler of a binary that \p Needs these libraries. The device code has the last word, since
/// one compiler's objects may be linked for another's runtime. \p AnyKernel may be empty.
Expected<const CompilerAbi *> compilerOf(std::span<const std::string_view> Needs,
                                         std::span<const plugin::Image> Images,
                                         const std::string &AnyKernel);

} // namespace ferry
