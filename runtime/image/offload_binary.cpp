#include "runtime/image/offload_binary.h"

#include "runtime/image/images.h"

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

} // namespace

std::vector<plugin::Image> imagesInProgram(ByteSpan File) {
  std::vector<plugin::Image> Images;
  std::optional<ElfFile> Program = ElfFile::open(File);
  ByteSpan Section = Program ? Program->section(".llvm.offloading") : ByteSpan();
  for (uint64_t Offset = 0; auto Header = readAt<WrapperHeader>(Section, Offset);) {
    ByteSpan Wrapper = slice(Section, Offset, Header->Bytes);
    std::optional<WrapperEntry> Entry = readAt<WrapperEntry>(Wrapper, Header->EntryOffset);
    if (Header->Magic != WrapperMagic || Header->Version != WrapperVersion || !Entry) {
      Offset += WrapperAlignment; // The linker may pad between wrappers.
      continue;
    }
    Images.push_back(identifyImage(slice(Wrapper, Entry->ImageOffset, Entry->ImageBytes)));
    Offset += (Wrapper.size() + WrapperAlignment - 1) & ~(WrapperAlignment - 1);
  }
  return Images;
}

} // namespace ferry
