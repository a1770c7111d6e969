#include "runtime/image/program_images.h"

#include "runtime/image/images.h"
#include "support/offload_binary.h"

namespace ferry {
namespace {

/// Far more than a header and its few strings take.
constexpr size_t MostBytesBeforeImage = 4096;

plugin::Image imageIn(const OffloadBinary &Binary) {
  const ByteSpan Code = Binary.code();
  const bool IsNvidia = Binary.triple().starts_with("nvptx64");
  if (!isBitcode(Code) || !(IsNvidia || Binary.triple().starts_with("amdgcn")) ||
      Binary.arch().empty())
    return identifyImage(Code);
  return {Code, IsNvidia ? plugin::Vendor::Nvidia : plugin::Vendor::Amd, std::string(Binary.arch()),
          false, Code};
}

} // namespace

std::vector<plugin::Image> imagesInProgram(ByteSpan File) {
  std::vector<plugin::Image> Images;
  std::optional<ElfFile> Program = ElfFile::open(File);
  ByteSpan Section = Program ? Program->section(".llvm.offloading") : ByteSpan();
  // The linker may pad between them.
  for (uint64_t Offset = 0; Offset < Section.size(); Offset += OffloadBinary::Alignment)
    if (const auto Found = OffloadBinary::at(Section, Offset)) {
      Images.push_back(imageIn(*Found));
      Offset += (Found->size() - 1) & ~(OffloadBinary::Alignment - 1);
    }
  return Images;
}

ByteSpan selfContained(ByteSpan Code, ByteSpan Segment) {
  if (isBitcode(Code) && !Segment.empty()) {
    const size_t Start = Code.data() - Segment.data();
    for (size_t Back = 0; Back <= std::min(Start, MostBytesBeforeImage);
         Back += OffloadBinary::Alignment)
      if (const auto Found = OffloadBinary::at(Segment, Start - Back);
          Found && Found->code().data() == Code.data())
        return Segment.subspan(Start - Back, Found->size());
  }
  return Code;
}

plugin::Image registeredImage(ByteSpan Code, ByteSpan Segment) {
  const std::optional<OffloadBinary> Around = OffloadBinary::at(selfContained(Code, Segment), 0);
  return Around ? imageIn(*Around) : identifyImage(Code);
}

} // namespace ferry
