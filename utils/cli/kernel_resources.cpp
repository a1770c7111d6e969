#include "utils/cli/kernel_resources.h"

#include "plugins/amdgpu/occupancy.h"
#include "runtime/image/kernel_convention.h"
#include "support/cubin_attributes.h"
#include "support/nvidia_multiprocessor.h"

#include <ferry/compiler_abi.h>
#include <ferry/device_abi.h>

#include <cstdlib>
#include <cstring>

namespace ferry::cli {
namespace {

using ResourceTable = std::map<std::string, KernelResources>;
using SymbolTable = std::map<std::string_view, Elf64_Sym>;

ResourceTable readCubin(const ElfFile &Cubin, const std::string &Arch) {
  using namespace nvidia;
  const ByteSpan Symbols = Cubin.section(".symtab"), Names = Cubin.section(".strtab");
  ResourceTable Kernels;
  const auto ForEachAmount = [&, Info = Cubin.section(".nv.info")](Attribute Kind, auto Take) {
    forEachRecord(Info, Kind, [&](uint16_t, ByteSpan Payload) {
      const auto [Index, Amount] = readAt<FunctionAmount>(Payload).value_or(FunctionAmount{});
      if (const auto Symbol = readAt<Elf64_Sym>(Symbols, Index * sizeof(Elf64_Sym));
          Symbol && Symbol->st_other & KernelSymbolFlag)
        Take(Kernels[std::string(stringAt(Names, Symbol->st_name))], Amount);
    });
  };
  ForEachAmount(Attribute::Registers,
                [](KernelResources &Kernel, uint32_t Count) { Kernel.Registers = Count; });
  ForEachAmount(Attribute::StackBytes, [](KernelResources &Kernel, uint32_t Bytes) {
    if (Bytes != FunctionAmount::Unknown)
      Kernel.StackBytes = Bytes;
  });

  const Multiprocessor Unit{
      static_cast<uint32_t>(std::strtoul(Arch.c_str() + std::strlen("sm_"), nullptr, 10))};
  // From sm_90 on, a kernel's section includes the driver's part.
  const uint64_t Reserved = Unit.Sm >= 90 ? Unit.reservedSharedPerBlock() : 0;
  for (auto &[Name, Kernel] : Kernels) {
    Kernel.SharedBytes = std::max(Cubin.sizeOf(".nv.shared." + Name), Reserved) - Reserved;
    Kernel.Occupancy =
        Unit.residentBlocks(abi::UsualTeamSize, Kernel.Registers, Kernel.SharedBytes) *
        abi::UsualTeamSize / double(Unit.threadsPerSm());
  }
  return Kernels;
}

Expected<ResourceTable> readCodeObject([[maybe_unused]] const ElfFile &CodeObject,
                                       [[maybe_unused]] const std::string &Arch) {
  ResourceTable Kernels;
#if FERRY_HAVE_HSA
  using namespace plugin::amdgpu;
  Expected<KernelTable> Metadata = readKernelMetadata(CodeObject);
  if (!Metadata)
    return Metadata.takeError();
  const std::string Processor = Arch.substr(0, Arch.find(':'));
  const bool HasTenWavesASimd =
      (Processor.starts_with("gfx90") && Processor != "gfx90a") || Processor.starts_with("gfx101");
  const uint32_t MostThreads =
      (HasTenWavesASimd ? 40 : 32) * (Processor.starts_with("gfx9") ? 64 : 32);
  for (const auto &[Name, Needs] : *Metadata)
    Kernels[Name] = {
        .Registers = Needs.Registers,
        .StackBytes = Needs.HasUnboundedStack ? std::nullopt : std::optional(Needs.PrivateBytes),
        .SharedBytes = Needs.SharedBytes,
        .Occupancy = std::min(1.0, threadsPerUnit(Processor, Needs) / double(MostThreads))};
#endif
  return Kernels;
}

const char *modeOf(std::string Kernel, const ElfFile &Image, const SymbolTable &Symbols) {
  if (Kernel.ends_with(abi::CarrierSuffix))
    Kernel.resize(Kernel.size() - std::strlen(abi::CarrierSuffix));
  const auto Note = [&](const char *Suffix) {
    const auto Found = Symbols.find(Kernel + Suffix);
    return Found == Symbols.end() ? ByteSpan() : Image.contentsOf(Found->second);
  };
  if (const auto Shape = readAt<abi::KernelShape>(Note(abi::LoweredKernelSuffix));
      Shape && Shape != abi::KernelShape::General)
    return Shape == abi::KernelShape::Serial ? "serial"
           : Shape == abi::KernelShape::Flat ? "flat"
                                             : "hierarchical";
  const abi::ExecMode Mode =
      readAt<abi::ExecMode>(Note(KernelEnvironmentSuffix), offsetof(abi::KernelEnvironment, Mode))
          .value_or(abi::Bare);
  return Mode == abi::Bare ? "bare" : Mode == abi::Generic ? "generic" : "SPMD";
}

} // namespace

Expected<ResourceTable> readKernelResources(const plugin::Image &Code) {
  const std::optional<ElfFile> Image = ElfFile::open(Code.Bytes);
  if (!Image || (Code.Target != plugin::Vendor::Nvidia && Code.Target != plugin::Vendor::Amd))
    return ResourceTable();
  Expected<ResourceTable> Kernels = Code.Target == plugin::Vendor::Nvidia
                                        ? readCubin(*Image, Code.Arch)
                                        : readCodeObject(*Image, Code.Arch);
  if (!Kernels)
    return Kernels;
  SymbolTable Symbols;
  Image->forEachSymbol(
      [&](std::string_view Name, const Elf64_Sym &Symbol) { Symbols.emplace(Name, Symbol); });
  for (auto &[Name, Kernel] : *Kernels)
    Kernel.Mode = modeOf(Name, *Image, Symbols);
  return Kernels;
}

} // namespace ferry::cli
