// Reads an offload binary, which is what clang wraps around each device image.
#pragma once

#include "support/elf_file.h"

namespace ferry {

/// A view: it borrows the bytes, and never reads outside them.
class OffloadBinary {
public:
  static constexpr std::string_view Magic = "\x10\xFF\x10\xAD";
  /// In a section. An archive may put its members anywhere.
  static constexpr size_t Alignment = 8;

  /// Nothing unless one starts at \p Offset.
  static std::optional<OffloadBinary> at(ByteSpan Region, uint64_t Offset);

  size_t size() const { return Bytes.size(); }
  ByteSpan code() const { return Code; }
  std::string_view triple() const { return value("triple"); }
  std::string_view arch() const { return value("arch"); }

private:
  OffloadBinary(ByteSpan Bytes, ByteSpan Code, ByteSpan Strings, size_t PairBytes)
      : Bytes(Bytes), Code(Code), Strings(Strings), PairBytes(PairBytes) {}
  std::string_view value(std::string_view Key) const;

  ByteSpan Bytes, Code, Strings;
  size_t PairBytes;
};

} // namespace ferry
