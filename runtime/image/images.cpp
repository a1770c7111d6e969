#include "runtime/image/images.h"

#include "runtime/image/code_object.h"
#include "runtime/image/portable_ir.h"
#include "support/format.h"

#include <ferry/compiler_abi.h>

#include <algorithm>

namespace ferry {
namespace {

/// Whether \p Matches holds for some record with the attribute \p Id, in a section of NVIDIA's
/// own such as .nv.info. A record has a 16-bit value, which in one form is the size of a payload.
template <typename Predicate> bool anyAttribute(ByteSpan Section, uint8_t Id, Predicate Matches) {
  struct Record {
    uint8_t Form, Id;
    uint16_t Value;
  };
  constexpr uint8_t FormWithPayload = 4;
  for (uint64_t Offset = 0; auto Next = readAt<Record>(Section, Offset);) {
    uint64_t Size = Next->Form == FormWithPayload ? Next->Value : 0;
    if (Next->Id == Id && Matches(Next->Value, slice(Section, Offset + sizeof(Record), Size)))
      return true;
    Offset += sizeof(Record) + Size;
  }
  return false;
}

std::string cubinArch(const ElfFile &Cubin) {
  constexpr uint8_t ChipSpecificAttribute = 9;
  uint32_t Flags = Cubin.header().e_flags;
  bool NewLayout = Cubin.header().e_ident[EI_ABIVERSION] >= 8;
  bool ChipSpecific = (Flags & (NewLayout ? 0x8 : 0x800)) ||
                      anyAttribute(Cubin.section(".nv.compat"), ChipSpecificAttribute,
                                   [](uint16_t Value, ByteSpan) { return Value == 1; });
  return format("sm_{}{}", (NewLayout ? Flags >> 8 : Flags) & 0xff, ChipSpecific ? "a" : "");
}

bool cubinStackIsUnbounded(const ElfFile &Cubin) {
  // The payload is a kernel's symbol index and its stack size, all ones where nvlink gave up.
  constexpr uint8_t MinimumStackAttribute = 0x12;
  return anyAttribute(Cubin.section(".nv.info"), MinimumStackAttribute,
                      [](uint16_t, ByteSpan Payload) {
                        return readAt<uint32_t>(Payload, sizeof(uint32_t)) == UINT32_MAX;
                      });
}

} // namespace

bool isBitcode(ByteSpan Bytes) {
  constexpr uint32_t Magic = 0xdec04342;
  return readAt<uint32_t>(Bytes) == Magic;
}

plugin::Image identifyImage(ByteSpan Bytes) {
  using plugin::Vendor;
  if (isBitcode(Bytes))
    return {Bytes, Vendor::Unknown, "LLVM IR of an unknown target"};
  std::optional<ElfFile> Elf = ElfFile::open(Bytes);
  if (!Elf)
    return {Bytes, Vendor::Unknown, "an unknown format"};
  switch (Elf->header().e_machine) {
  case EM_X86_64:
    return {Bytes, Vendor::Host, "host", false, {}, Elf->defines(abi::BuiltWithoutGpu)};
  case EM_CUDA:
    return {Bytes, Vendor::Nvidia, cubinArch(*Elf), cubinStackIsUnbounded(*Elf),
            Elf->contentsOf("llvm_$_embedded_$_module")};
  case EM_AMDGPU:
    return {Bytes, Vendor::Amd, codeObjectTarget(*Elf), false, Elf->section(".llvmbc")};
  default:
    return {Bytes, Vendor::Unknown, format("ELF machine {}", Elf->header().e_machine)};
  }
}

std::vector<const plugin::Image *> imagesFor(const plugin::Device &Target,
                                             std::span<const plugin::Image> Images) {
  std::vector<const plugin::Image *> Usable;
  for (const plugin::Image &Code : Images)
    if (!Code.isOnlyIr() && Target.rank(Code))
      Usable.push_back(&Code);
  std::ranges::sort(Usable, std::greater(),
                    [&](const plugin::Image *Code) { return Target.rank(*Code); });
  return Usable;
}

std::string listArchitectures(std::span<const plugin::Image> Images) {
  std::vector<std::string_view> Names;
  for (const plugin::Image &Code : Images)
    if (std::ranges::find(Names, Code.Arch) == Names.end())
      Names.emplace_back(Code.Arch);
  std::string Text = Names.empty() ? "no architecture" : "";
  for (size_t Index = 0; Index < Names.size(); ++Index)
    Text += format("{}{}",
                   Index == 0                 ? ""
                   : Index + 1 < Names.size() ? ", "
                                              : " and ",
                   Names[Index]);
  return Text;
}

std::string explainMismatch(const plugin::DeviceInfo &Target, std::span<const plugin::Image> Images,
                            bool JitIsOn) {
  return format("the program has code for {}, but {} needs {}; rebuild it with --offload-arch={}{}",
                listArchitectures(Images), Target.Name, Target.Arch, Target.Arch,
                explainNoIr(Target, Images, JitIsOn));
}

} // namespace ferry
