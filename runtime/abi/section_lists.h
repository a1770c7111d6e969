// The sections that a program from Ferry's compilers describes itself; see ferry/compiler_abi.h.
#pragma once

#include "runtime/launch/pattern.h"
#include "runtime/tooling/source_text.h"

#include <cstdint>

namespace ferry::abi {

struct Section {
  /// The address of the base pointer, or zero.
  uintptr_t Pointer;
  uintptr_t Base, Begin;
  /// PieceBytes is zero if the section is empty.
  Pattern Pieces;
  /// The item of clang's that it stands for, or zeros.
  uintptr_t ReplacedBegin;
  size_t ReplacedBytes;
};

/// Threads: one at a time. Ownership: the entry point of its construct calls release().
struct SectionList {
  VariableName Name;
  uint64_t Flags;
  const void *CopyKernelId;
  std::vector<Section> Sections = {};

  struct Axis {
    int64_t Lower, Length, Step;
    uint64_t StrideBytes;
  };
  /// Those of the next section, outermost first.
  std::vector<Axis> Axes = {};

  /// Deletes the list after its last use.
  void release();
};

} // namespace ferry::abi
