// The records in NVIDIA's own sections of a cubin, such as .nv.info.
#pragma once

#include "support/elf_file.h"

namespace ferry::nvidia {

/// In a symbol's st_other.
inline constexpr uint8_t KernelSymbolFlag = 0x10;

enum class Attribute : uint8_t {
  /// In .nv.compat. Its value is 1 for code that runs only on that very chip.
  ChipSpecific = 0x09,
  // In .nv.info. The payload is a FunctionAmount.
  StackBytes = 0x12,
  Registers = 0x2f,
};

struct FunctionAmount {
  /// As StackBytes, it says that nvlink could not add the stack up.
  static constexpr uint32_t Unknown = UINT32_MAX;
  uint32_t SymbolIndex, Amount;
};

/// Calls \p Visit with the 16-bit value and the payload of each record of that kind.
template <typename Visitor> void forEachRecord(ByteSpan Section, Attribute Kind, Visitor Visit) {
  struct Record {
    uint8_t Form;
    Attribute Kind;
    uint16_t Value;
  };
  constexpr uint8_t FormWithPayload = 4;
  for (uint64_t Offset = 0; auto Next = readAt<Record>(Section, Offset);) {
    const uint64_t Size = Next->Form == FormWithPayload ? Next->Value : 0;
    if (Next->Kind == Kind)
      Visit(Next->Value, slice(Section, Offset + sizeof(Record), Size));
    Offset += sizeof(Record) + Size;
  }
}

} // namespace ferry::nvidia
