#include "runtime/cache/entry.h"

#include "support/errors.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <array>

namespace ferry::cache {
namespace {

constexpr std::array<char, 8> Magic{'F', 'E', 'R', 'R', 'Y', 'J', 'I', 'T'};

/// Every format starts with the first two fields, and ends with the digest of all that is before.
/// So any release can tell a later format from damage.
struct Header {
  std::array<char, 8> Magic;
  uint32_t Version, KeyBytes;
};

} // namespace

std::string digestOf(ByteSpan Bytes) {
  const XXH128_hash_t Hash = XXH3_128bits(Bytes.data(), Bytes.size());
  return format("{:016x}{:016x}", Hash.high64, Hash.low64);
}

Blob encodeEntry(std::string_view Key, ByteSpan Contents) {
  const Header Start{Magic, FormatVersion, static_cast<uint32_t>(Key.size())};
  Blob File;
  File.reserve(sizeof Start + Key.size() + Contents.size() + DigestDigits);
  auto Append = [&](ByteSpan More) { File.insert(File.end(), More.begin(), More.end()); };
  Append(std::as_bytes(std::span(&Start, 1)));
  Append(bytesOf(Key));
  Append(Contents);
  Append(bytesOf(digestOf(File)));
  return File;
}

Expected<Entry> decodeEntry(ByteSpan File) {
  const ByteSpan Covered = slice(File, 0, File.size() - DigestDigits);
  const std::optional<Header> Start = readAt<Header>(Covered);
  if (!Start)
    return failure("it is too short");
  if (Start->Magic != Magic || digestOf(Covered) != textOf(File.last(DigestDigits)))
    return failure("its checksum is wrong");
  if (Start->Version > FormatVersion)
    return Entry{Start->Version, {}, {}};
  const ByteSpan Key = slice(Covered, sizeof(Header), Start->KeyBytes);
  if (Key.empty())
    return failure("it has no key");
  return Entry{Start->Version, textOf(Key), Covered.subspan(sizeof(Header) + Key.size())};
}

} // namespace ferry::cache
