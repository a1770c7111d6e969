#include "runtime/image/offload_binary.h"

#include "runtime/image/images.h"
#include "support/files.h"

namespace ferry {
namespace {

/// Clang wraps each image in one of these. Offsets count from its start.
struct WrapperHeader {
  uint32_t Magic, Version;
  uint64_t Bytes, EntryOffset, EntryBytes;
};
struct WrapperEntry {
  uint16_t ImageKind, OffloadKind;
  uint32_t Flags;
  uint64_t StringsOffset, StringCount, ImageOffset, ImageBytes;
};
constexpr uint32_t WrapperMagic = 0xad10ff10, WrapperVersion = 1;
constexpr size_t WrapperAlignment = 8;
/// Far more than a header and its few strings take.
constexpr size_t MostBytesBeforeImage = 4096, MostStrings = 256;

/// A view of one wrapper.
class Wrapper {
public:
  static std::optional<Wrapper> at(ByteSpan Region, uint64_t Offset) {
    const std::optional<WrapperHeader> Header = readAt<WrapperHeader>(Region, Offset);
    if (!Header || Header->Magic != WrapperMagic || Header->Version != WrapperVersion)
      return std::nullopt;
    const ByteSpan Bytes = slice(Region, Offset, Header->Bytes);
    const std::optional<WrapperEntry> Entry = readAt<WrapperEntry>(Bytes, Header->EntryOffset);
    return Entry && Entry->StringCount <= MostStrings ? std::optional(Wrapper(Bytes, *Entry))
                                                      : std::nullopt;
  }

  size_t size() const { return Bytes.size(); }
  ByteSpan code() const { return slice(Bytes, Entry.ImageOffset, Entry.ImageBytes); }

  plugin::Image image() const {
    const std::string_view Triple = value("triple");
    const bool IsNvidia = Triple.starts_with("nvptx64");
    if (!isBitcode(code()) || !(IsNvidia || Triple.starts_with("amdgcn")) || value("arch").empty())
      return identifyImage(code());
    return {code(), IsNvidia ? plugin::Vendor::Nvidia : plugin::Vendor::Amd,
            std::string(value("arch")), false, code()};
  }

private:
  Wrapper(ByteSpan Bytes, const WrapperEntry &Entry) : Bytes(Bytes), Entry(Entry) {}

  std::string_view value(std::string_view Key) const {
    struct Pair {
      uint64_t Key, Value;
    };
    const ByteSpan Pairs = slice(Bytes, Entry.StringsOffset, Entry.StringCount * sizeof(Pair));
    for (uint64_t Offset = 0; auto Next = readAt<Pair>(Pairs, Offset); Offset += sizeof(Pair))
      if (stringAt(Bytes, Next->Key) == Key)
        return stringAt(Bytes, Next->Value);
    return {};
  }

  ByteSpan Bytes;
  WrapperEntry Entry;
};

} // namespace

std::vector<plugin::Image> imagesInProgram(ByteSpan File) {
  std::vector<plugin::Image> Images;
  std::optional<ElfFile> Program = ElfFile::open(File);
  ByteSpan Section = Program ? Program->section(".llvm.offloading") : ByteSpan();
  // The linker may pad between wrappers.
  for (uint64_t Offset = 0; Offset < Section.size(); Offset += WrapperAlignment)
    if (const std::optional<Wrapper> Found = Wrapper::at(Section, Offset)) {
      Images.push_back(Found->image());
      Offset += (Found->size() - 1) & ~(WrapperAlignment - 1);
    }
  return Images;
}

plugin::Image registeredImage(ByteSpan Code, ByteSpan Segment) {
  if (isBitcode(Code) && !Segment.empty()) {
    const size_t Start = Code.data() - Segment.data();
    for (size_t Back = 0; Back <= std::min(Start, MostBytesBeforeImage); Back += WrapperAlignment)
      if (const std::optional<Wrapper> Found = Wrapper::at(Segment, Start - Back);
          Found && Found->code().data() == Code.data())
        return Found->image();
  }
  return identifyImage(Code);
}

} // namespace ferry
