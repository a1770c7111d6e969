#include "support/offload_binary.h"

namespace ferry {
namespace {

// Offsets count from the header's start.
struct Header {
  char Magic[4];
  uint32_t Version;
  uint64_t Bytes, EntryOffset, EntriesSize;
};
struct Entry {
  uint16_t ImageKind, OffloadKind;
  uint32_t Flags;
  uint64_t StringsOffset, StringCount, ImageOffset, ImageBytes;
};
struct StringPair {
  uint64_t Key, Value;
};

/// In version 2, which is clang 23's, the value's length follows each pair. A linked program still
/// has one entry in each binary.
constexpr uint32_t NewestVersion = 2;
size_t pairBytes(uint32_t Version) {
  return sizeof(StringPair) + (Version > 1 ? sizeof(uint64_t) : 0);
}
constexpr size_t MostStrings = 256;

} // namespace

std::optional<OffloadBinary> OffloadBinary::at(ByteSpan Region, uint64_t Offset) {
  const std::optional<Header> Start = readAt<Header>(Region, Offset);
  if (!Start || std::string_view(Start->Magic, Magic.size()) != Magic || Start->Version == 0 ||
      Start->Version > NewestVersion)
    return std::nullopt;
  const ByteSpan Bytes = slice(Region, Offset, Start->Bytes);
  const std::optional<Entry> Only = readAt<Entry>(Bytes, Start->EntryOffset);
  if (!Only || Only->StringCount > MostStrings)
    return std::nullopt;
  return OffloadBinary(
      Bytes, slice(Bytes, Only->ImageOffset, Only->ImageBytes),
      slice(Bytes, Only->StringsOffset, Only->StringCount * pairBytes(Start->Version)),
      pairBytes(Start->Version));
}

std::string_view OffloadBinary::value(std::string_view Key) const {
  for (uint64_t At = 0; auto Next = readAt<StringPair>(Strings, At); At += PairBytes)
    if (stringAt(Bytes, Next->Key) == Key)
      return stringAt(Bytes, Next->Value);
  return {};
}

} // namespace ferry
