// The bytes of a file in the cache. docs/jit.md gives the format.
#pragma once

#include "support/files.h"

namespace ferry::cache {

inline constexpr uint32_t FormatVersion = 1;
inline constexpr size_t DigestDigits = 32;

/// A 128-bit hash, in hexadecimal. It withstands accidents, not forgers: the folder keeps those
/// out.
std::string digestOf(ByteSpan Bytes);

Blob encodeEntry(std::string_view Key, ByteSpan Contents);

/// A view of a file's bytes.
struct Entry {
  uint32_t Version;
  /// These two are empty if a later release wrote the entry, in a format of its own.
  std::string_view Key;
  ByteSpan Contents;
};

/// Fails, with the reason, if \p File is damaged.
Expected<Entry> decodeEntry(ByteSpan File);

} // namespace ferry::cache
