// Reads a 64-bit little-endian ELF file in memory.
#pragma once

#include <cstddef>
#include <cstring>
#include <elf.h>
#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace ferry {

using ByteSpan = std::span<const std::byte>;

/// The \p Size bytes at \p Offset, or nothing if any lies outside \p Bytes.
inline ByteSpan slice(ByteSpan Bytes, uint64_t Offset, uint64_t Size) {
  return Offset <= Bytes.size() && Size <= Bytes.size() - Offset ? Bytes.subspan(Offset, Size)
                                                                 : ByteSpan();
}

/// The T at \p Offset, at any alignment.
template <typename T> std::optional<T> readAt(ByteSpan Bytes, uint64_t Offset = 0) {
  ByteSpan Part = slice(Bytes, Offset, sizeof(T));
  if (Part.empty())
    return std::nullopt;
  T Value;
  std::memcpy(&Value, Part.data(), sizeof Value);
  return Value;
}

/// The text at \p Offset, up to its NUL. Empty if that is over a mebibyte away.
inline std::string_view stringAt(ByteSpan Strings, uint64_t Offset) {
  constexpr size_t Longest = 1 << 20;
  const ByteSpan Rest =
      slice(Strings, Offset, std::min<uint64_t>(Strings.size() - Offset, Longest + 1));
  std::string_view Text(reinterpret_cast<const char *>(Rest.data()), Rest.size());
  Text = Text.substr(0, Text.find('\0'));
  return Text.size() > Longest ? std::string_view() : Text;
}

/// A view: it borrows the bytes, and never reads outside them. Whatever is missing or damaged
/// comes back empty.
class ElfFile {
public:
  static std::optional<ElfFile> open(ByteSpan Bytes);

  ByteSpan bytes() const { return Bytes; }
  const Elf64_Ehdr &header() const { return Header; }
  ByteSpan section(std::string_view Name) const;
  /// Where the section is in the loaded file.
  uint64_t addressOf(std::string_view Section) const;
  /// In memory, which may be more than the file holds.
  uint64_t sizeOf(std::string_view Section) const;
  std::optional<Elf64_Sym> findSymbol(std::string_view Name) const;
  bool defines(std::string_view Symbol) const { return findSymbol(Symbol).has_value(); }
  /// The defined symbols that begin with \p Prefix. One may be listed twice.
  std::vector<std::string_view> symbolsFrom(std::string_view Prefix) const;
  /// Visits the defined symbols, perhaps twice.
  void forEachSymbol(const std::function<void(std::string_view, const Elf64_Sym &)> &Visit) const;
  /// The initial value of a variable.
  ByteSpan contentsOf(std::string_view Symbol) const;
  ByteSpan contentsOf(const Elf64_Sym &Symbol) const;
  /// The dynamic symbols that something else must define.
  std::vector<std::string_view> imports() const;
  /// Whether the loader puts the symbol's address into code or data.
  bool relocatesAgainst(std::string_view Symbol) const;

private:
  ElfFile(ByteSpan Bytes, const Elf64_Ehdr &Header) : Bytes(Bytes), Header(Header) {}

  /// All zero, which reads as an empty section, if there is no such one.
  Elf64_Shdr sectionHeader(uint64_t Index) const;
  Elf64_Shdr sectionHeader(std::string_view Name) const;
  ByteSpan contents(const Elf64_Shdr &Section) const;
  /// The first defined symbol for which Stop(Symbol, Strings) holds.
  template <typename Predicate> std::optional<Elf64_Sym> searchSymbols(Predicate Stop) const;

  ByteSpan Bytes;
  Elf64_Ehdr Header;
};

} // namespace ferry
