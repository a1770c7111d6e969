#include "runtime/image/images.h"

#include "runtime/image/code_object.h"
#include "runtime/image/portable_ir.h"
#include "support/cubin_attributes.h"
#include "support/format.h"
#include "support/processor.h"

#include <ferry/compiler_abi.h>

#include <algorithm>

namespace ferry {
namespace {

std::string cubinArch(const ElfFile &Cubin) {
  uint32_t Flags = Cubin.header().e_flags;
  bool NewLayout = Cubin.header().e_ident[EI_ABIVERSION] >= 8;
  bool ChipSpecific = Flags & (NewLayout ? 0x8 : 0x800);
  nvidia::forEachRecord(Cubin.section(".nv.compat"), nvidia::Attribute::ChipSpecific,
                        [&](uint16_t Value, ByteSpan) { ChipSpecific |= Value == 1; });
  return format("sm_{}{}", (NewLayout ? Flags >> 8 : Flags) & 0xff, ChipSpecific ? "a" : "");
}

bool cubinStackIsUnbounded(const ElfFile &Cubin) {
  using nvidia::FunctionAmount;
  bool IsUnbounded = false;
  nvidia::forEachRecord(
      Cubin.section(".nv.info"), nvidia::Attribute::StackBytes, [&](uint16_t, ByteSpan Payload) {
        const std::optional<FunctionAmount> Stack = readAt<FunctionAmount>(Payload);
        IsUnbounded |= Stack && Stack->Amount == FunctionAmount::Unknown;
      });
  return IsUnbounded;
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
  case processor::ElfMachine:
    return {Bytes, Vendor::Host, "host", false, {}, Elf->defines(abi::BuiltWithoutGpu)};
  case EM_X86_64 + EM_AARCH64 - processor::ElfMachine:
    return {Bytes, Vendor::Unknown, Elf->header().e_machine == EM_X86_64 ? "x86-64" : "AArch64"};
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
