#include "utils/simulator/hsa/code_object.h"

#include "utils/simulator/hsa/errors.h"

#include <fmt/format.h>
#include <llvm/BinaryFormat/MsgPackDocument.h>
#include <llvm/Object/ELF.h>

#include <cstring>

using namespace llvm::ELF;
using llvm::msgpack::DocNode;
using llvm::msgpack::Type;
using ElfFile = llvm::object::ELF64LEFile;

namespace ferry::sim::hsa {
namespace {

constexpr Status Invalid = HSA_STATUS_ERROR_INVALID_CODE_OBJECT;

void check(llvm::Error Problem) {
  if (Problem)
    refuse(Invalid, llvm::toString(std::move(Problem)));
}

template <typename T> T take(llvm::Expected<T> Value) {
  check(Value.takeError());
  return std::move(*Value);
}

void checkTarget(const ElfFile::Elf_Ehdr &Header, const Agent &Gpu, const Profile &Traits) {
  require(Header.checkMagic() && Header.getFileClass() == ELFCLASS64 &&
              Header.e_machine == EM_AMDGPU && Header.e_ident[EI_OSABI] == ELFOSABI_AMDGPU_HSA &&
              Header.e_type == ET_DYN,
          "the bytes are not a linked AMD code object", Invalid);
  uint8_t Abi = Header.e_ident[EI_ABIVERSION];
  if (Abi > (Traits.OldDriver ? ELFABIVERSION_AMDGPU_HSA_V5 : ELFABIVERSION_AMDGPU_HSA_V6))
    refuse(Invalid, fmt::format("code object version {} is newer than this runtime", Abi + 2));
  if (Abi < ELFABIVERSION_AMDGPU_HSA_V5)
    refuseUnsupported("the simulator runs only code objects of versions 5 and 6");

  uint32_t Flags = Header.e_flags, Machine = Flags & EF_AMDGPU_MACH;
  uint32_t Xnack = Flags & EF_AMDGPU_FEATURE_XNACK_V4;
  uint32_t Sramecc = Flags & EF_AMDGPU_FEATURE_SRAMECC_V4;
  const amd::Processor *Family = amd::findProcessor(Gpu.Chip->GenericName);
  bool Generic = Family && Machine == Family->ElfMachine;
  require(!Generic || Abi >= ELFABIVERSION_AMDGPU_HSA_V6, "a generic target needs version 6",
          Invalid);
  if ((Machine != Gpu.Chip->ElfMachine && !Generic) ||
      Xnack == (Gpu.Xnack ? EF_AMDGPU_FEATURE_XNACK_OFF_V4 : EF_AMDGPU_FEATURE_XNACK_ON_V4) ||
      Sramecc == (Gpu.Sramecc ? EF_AMDGPU_FEATURE_SRAMECC_OFF_V4 : EF_AMDGPU_FEATURE_SRAMECC_ON_V4))
    refuse(
        HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS,
        fmt::format("a code object with flags {:#x} does not run on {}", Flags, Gpu.targetName()));
}

/// Null if \p Map has no such key.
DocNode *find(DocNode &Map, llvm::StringRef Key, Type Kind) {
  require(Map.isMap(), "the metadata is malformed", Invalid);
  auto Found = Map.getMap().find(Key);
  if (Found == Map.getMap().end())
    return nullptr;
  require(Found->second.getKind() == Kind, "the metadata is malformed", Invalid);
  return &Found->second;
}

DocNode &field(DocNode &Map, const char *Key, Type Kind) {
  DocNode *Found = find(Map, Key, Kind);
  if (!Found)
    refuse(Invalid, fmt::format("the metadata lacks {}", Key));
  return *Found;
}

uint32_t number(DocNode &Map, const char *Key) { return field(Map, Key, Type::UInt).getUInt(); }

std::string text(DocNode &Map, const char *Key) {
  return field(Map, Key, Type::String).getString().str();
}

void readKernels(llvm::StringRef Note, CodeObject &Code) {
  llvm::msgpack::Document Metadata;
  require(Metadata.readFromBlob(Note, false), "the metadata is malformed", Invalid);
  for (DocNode &Node : field(Metadata.getRoot(), "amdhsa.kernels", Type::Array).getArray()) {
    CodeObject::Kernel &K = Code.Kernels[text(Node, ".symbol")];
    K.Name = text(Node, ".name");
    K.KernargBytes = number(Node, ".kernarg_segment_size");
    K.KernargAlignment = std::max(number(Node, ".kernarg_segment_align"), 16U);
    K.GroupBytes = number(Node, ".group_segment_fixed_size");
    K.PrivateBytes = number(Node, ".private_segment_fixed_size");
    K.MaxGroupSize = number(Node, ".max_flat_workgroup_size");
    K.WaveSize = number(Node, ".wavefront_size");
    require(K.WaveSize == 32 || K.WaveSize == 64, "a wave has neither 32 nor 64 lanes", Invalid);
    if (DocNode *Dynamic = find(Node, ".uses_dynamic_stack", Type::Boolean))
      K.UsesDynamicStack = Dynamic->getBool();
    if (DocNode *Arguments = find(Node, ".args", Type::Array))
      for (DocNode &A : Arguments->getArray()) {
        K.Arguments.push_back({text(A, ".value_kind"), number(A, ".offset"), number(A, ".size")});
        require(uint64_t{K.Arguments.back().Offset} + K.Arguments.back().Size <= K.KernargBytes,
                "an argument lies outside the kernarg segment", Invalid);
      }
  }
}

void readSymbols(const ElfFile &File, const ElfFile::Elf_Shdr &Table, CodeObject &Code) {
  llvm::StringRef Names = take(File.getStringTableForSymtab(Table));
  for (const ElfFile::Elf_Sym &Symbol : take(File.symbols(&Table))) {
    std::string Name = take(Symbol.getName(Names)).str();
    if (Symbol.isUndefined()) {
      if (!Name.empty())
        refuse(HSA_STATUS_ERROR_VARIABLE_UNDEFINED, fmt::format("nothing defines '{}'", Name));
    } else if (auto K = Code.Kernels.find(Name); K != Code.Kernels.end()) {
      const ElfFile::Elf_Shdr &Section = *take(File.getSection(Symbol.st_shndx));
      llvm::ArrayRef<uint8_t> Contents = take(File.getSectionContents(Section));
      uint64_t Offset = Symbol.st_value - Section.sh_addr, Size = K->second.Descriptor.size();
      require(Offset <= Contents.size() && Size <= Contents.size() - Offset,
              "a kernel descriptor lies outside its section", Invalid);
      std::memcpy(K->second.Descriptor.data(), &Contents[Offset], Size);
    } else if (Symbol.getType() == STT_OBJECT) {
      Code.VariableSizes[Name] = Symbol.st_size;
    }
  }
}

} // namespace

CodeObject CodeObject::parse(std::span<const std::byte> Bytes, const Agent &Gpu,
                             const Profile &Traits) {
  // The client's bytes may have any alignment.
  std::vector<std::byte> Aligned(Bytes.begin(), Bytes.end());
  ElfFile File =
      take(ElfFile::create({reinterpret_cast<const char *>(Aligned.data()), Aligned.size()}));
  checkTarget(File.getHeader(), Gpu, Traits);

  CodeObject Code;
  const ElfFile::Elf_Shdr *Symbols = nullptr;
  for (const ElfFile::Elf_Shdr &Section : take(File.sections())) {
    if (Section.sh_type == SHT_DYNSYM) {
      Symbols = &Section;
    } else if (Section.sh_type == SHT_NOTE) {
      llvm::Error Problem = llvm::Error::success();
      std::vector<llvm::StringRef> Notes;
      for (const ElfFile::Elf_Note &Note : File.notes(Section, Problem))
        if (Note.getType() == NT_AMDGPU_METADATA && Note.getName() == "AMDGPU")
          Notes.push_back(Note.getDescAsStringRef(4));
      check(std::move(Problem));
      for (llvm::StringRef Note : Notes)
        readKernels(Note, Code);
    } else if (take(File.getSectionName(Section)) == ".llvmbc") {
      llvm::ArrayRef<uint8_t> Contents = take(File.getSectionContents(Section));
      auto Embedded = std::as_bytes(std::span(Contents.data(), Contents.size()));
      Code.Bitcode.assign(Embedded.begin(), Embedded.end());
    }
  }
  require(Symbols, "the code object has no dynamic symbols", Invalid);
  readSymbols(File, *Symbols, Code);
  return Code;
}

} // namespace ferry::sim::hsa
