#include "runtime/image/needs.h"

#include "support/errors.h"

namespace ferry {
namespace {

/// A code object reaches its own variables by their distance from the program counter, and keeps no
/// relocation for that. The distance is the literal of an `s_add_u32`.
bool codeReaches(const ElfFile &CodeObject, const Elf64_Sym &Variable) {
  struct Addition {
    uint32_t Instruction;
    int32_t Literal;
  };
  constexpr uint32_t WithoutRegisters = 0xff80ff00, AddsLiteral = 0x8000ff00;
  // On gfx12, another instruction lies between this one and the reading of the counter.
  constexpr uint64_t Slack = 4;
  const ByteSpan Code = CodeObject.section(".text");
  const uint64_t Start = CodeObject.addressOf(".text");
  for (uint64_t Offset = 0; auto Next = readAt<Addition>(Code, Offset); Offset += sizeof(uint32_t))
    if ((Next->Instruction & WithoutRegisters) == AddsLiteral &&
        Start + Offset + Next->Literal - Variable.st_value < Variable.st_size + Slack)
      return true;
  return false;
}

/// LLVM's device runtime defines its variables in every image, so only a use counts.
bool uses(const ElfFile &Image, std::string_view Variable) {
  const std::optional<Elf64_Sym> Found = Image.findSymbol(Variable);
  return Found && (Image.relocatesAgainst(Variable) ||
                   (Image.header().e_machine == EM_AMDGPU && codeReaches(Image, *Found)));
}

} // namespace

bool usesHostsHeap(const ElfFile &Image) { return uses(Image, HostsHeap::Name); }

Error checkNeeds(const ElfFile &Image) {
  const uint16_t Machine = Image.header().e_machine;
  if (Machine != EM_AMDGPU && Machine != EM_CUDA)
    return {};
  if (uses(Image, "__llvm_rpc_client"))
    return failure(
        "it calls the host through __llvm_rpc_client, as LLVM's C library for GPUs "
        "does, and Ferry has no RPC server; link it with ferry-cc, without that library");
  // NVIDIA's linker leaves only what the driver defines.
  if (Machine == EM_AMDGPU)
    if (const std::vector<std::string_view> Imports = Image.imports(); !Imports.empty())
      return failure("it uses '{}', which it does not define; link the definition into the same "
                     "program or library",
                     Imports.front());
  return {};
}

} // namespace ferry
