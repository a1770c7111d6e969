#include "utils/simulator/cuda/cubin.h"

#include "utils/simulator/cuda/errors.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Object/ELF.h>

using namespace llvm;

namespace ferry::sim::cuda {
namespace {

using ElfFile = object::ELF64LEFile;

constexpr std::string_view EmbeddedModule = "llvm_$_embedded_$_module";
constexpr uint8_t KernelSymbolFlag = 0x10;
/// From sm_90 on, a kernel's shared section includes this much that belongs to the driver.
constexpr uint32_t ReservedSharedBytes = 1024;

// The attributes of .nv.info and .nv.compat that matter here.
constexpr uint8_t MaxThreadsAttribute = 0x05, RequiredThreadsAttribute = 0x10;
constexpr uint8_t FrameAttribute = 0x11, StackAttribute = 0x12, RegistersAttribute = 0x2f;
constexpr uint8_t ExactArchitectureAttribute = 0x09;

void check(bool Condition, const char *Reason) {
  require(Condition, Reason, CUDA_ERROR_INVALID_IMAGE);
}

template <typename T> T unwrap(Expected<T> Value) {
  if (!Value)
    refuse(CUDA_ERROR_INVALID_IMAGE, toString(Value.takeError()));
  return std::move(*Value);
}

uint32_t word(ArrayRef<uint8_t> Value, size_t Index) {
  check(Value.size() >= 4 * (Index + 1), "an attribute of the cubin is too short");
  return support::endian::read32le(&Value[4 * Index]);
}

/// An attribute is a format, a number, and two bytes that are its value or, in format 4, its size.
template <typename Visitor> void forEachAttribute(ArrayRef<uint8_t> Bytes, Visitor Visit) {
  while (Bytes.size() >= 4) {
    bool Sized = Bytes[0] == 4;
    size_t Extra = Sized ? support::endian::read16le(&Bytes[2]) : 0;
    check(Extra <= Bytes.size() - 4, "an attribute of the cubin runs past its section");
    Visit(Bytes[1], Sized ? Bytes.slice(4, Extra) : Bytes.slice(2, 2));
    Bytes = Bytes.drop_front(4 + Extra);
  }
}

class CubinReader {
public:
  explicit CubinReader(StringRef Bytes)
      : File(unwrap(ElfFile::create(Bytes))), Sections(unwrap(File.sections())) {}

  Cubin read() {
    const ElfFile::Elf_Ehdr &Header = File.getHeader();
    check(Header.e_machine == ELF::EM_CUDA, "the image is ELF, but not for an NVIDIA GPU");
    check(Header.e_type == ELF::ET_EXEC, "the cubin has not been linked");
    bool NewLayout = Header.e_ident[ELF::EI_ABIVERSION] >= 8;
    Result.Architecture.Sm = (Header.e_flags >> (NewLayout ? 8 : 0)) & 0xff;
    if (Header.e_flags & (NewLayout ? 0x8 : 0x800))
      Result.Architecture.Reach = Target::Scope::Exact;
    for (const ElfFile::Elf_Shdr &Section : Sections)
      if (Section.sh_type == ELF::SHT_SYMTAB)
        readSymbols(Section);
    for (const ElfFile::Elf_Shdr &Section : Sections)
      readSection(Section, unwrap(File.getSectionName(Section)));
    return std::move(Result);
  }

private:
  ArrayRef<uint8_t> contents(const ElfFile::Elf_Shdr &Section) const {
    return unwrap(File.getSectionContents(Section));
  }

  void readSymbols(const ElfFile::Elf_Shdr &Table) {
    StringRef Names = unwrap(File.getStringTableForSymtab(Table));
    for (const ElfFile::Elf_Sym &Symbol : unwrap(File.symbols(&Table))) {
      std::string Name = unwrap(Symbol.getName(Names)).str();
      FunctionOfSymbol.push_back(nullptr);
      ReservesShared |= Name.starts_with(".nv.reservedSmem");
      if (Symbol.isUndefined())
        continue;
      if (Name == EmbeddedModule) {
        ArrayRef<uint8_t> Data = contents(*unwrap(File.getSection(Symbol.st_shndx)));
        check(Symbol.st_value <= Data.size() && Symbol.st_size <= Data.size() - Symbol.st_value,
              "the embedded IR runs past its section");
        auto Bytes = std::as_bytes(std::span(Data.data() + Symbol.st_value, Symbol.st_size));
        Result.Bitcode.assign(Bytes.begin(), Bytes.end());
      } else if (Symbol.getType() == ELF::STT_FUNC) {
        FunctionOfSymbol.back() = &Result.Functions[Name];
        FunctionOfSymbol.back()->IsKernel = Symbol.st_other & KernelSymbolFlag;
      } else if (Symbol.getType() == ELF::STT_OBJECT) {
        Result.VariableSizes[Name] = Symbol.st_size;
      }
    }
  }

  void readSection(const ElfFile::Elf_Shdr &Section, StringRef Name) {
    if (Name == ".note.nv.tkinfo") {
      Result.IsFromNewToolkit = true;
    } else if (Name == ".nv.compat") {
      forEachAttribute(contents(Section), [&](uint8_t Attribute, ArrayRef<uint8_t> Value) {
        if (Attribute == ExactArchitectureAttribute && !Value.empty() && Value[0] == 1)
          Result.Architecture.Reach = Target::Scope::Exact;
      });
    } else if (Name == ".nv.info") {
      forEachAttribute(contents(Section), [&](uint8_t Attribute, ArrayRef<uint8_t> Value) {
        readResource(Attribute, Value);
      });
    } else if (Name.consume_front(".nv.info.")) {
      forEachAttribute(contents(Section), [&](uint8_t Attribute, ArrayRef<uint8_t> Value) {
        if (Attribute == MaxThreadsAttribute || Attribute == RequiredThreadsAttribute)
          Result.Functions[Name.str()].MaxThreads =
              word(Value, 0) * word(Value, 1) * word(Value, 2);
      });
    } else if (Name.consume_front(".nv.shared.")) {
      uint32_t Reserved = ReservesShared ? ReservedSharedBytes : 0;
      Result.Functions[Name.str()].SharedBytes =
          std::max<uint64_t>(Section.sh_size, Reserved) - Reserved;
    }
  }

  void readResource(uint8_t Attribute, ArrayRef<uint8_t> Value) {
    if (Attribute != FrameAttribute && Attribute != StackAttribute &&
        Attribute != RegistersAttribute)
      return;
    uint32_t Symbol = word(Value, 0), Amount = word(Value, 1);
    Cubin::Function *F = Symbol < FunctionOfSymbol.size() ? FunctionOfSymbol[Symbol] : nullptr;
    if (!F)
      return;
    if (Attribute == FrameAttribute)
      F->FrameBytes = Amount;
    else if (Attribute == RegistersAttribute)
      F->Registers = Amount;
    else if (Amount != UINT32_MAX)
      F->StackBytes = Amount;
  }

  ElfFile File;
  ElfFile::Elf_Shdr_Range Sections;
  Cubin Result;
  std::vector<Cubin::Function *> FunctionOfSymbol;
  bool ReservesShared = false;
};

} // namespace

std::string Target::name() const {
  const char *Suffix = Reach == Scope::Exact ? "a" : Reach == Scope::Family ? "f" : "";
  return "sm_" + std::to_string(Sm) + Suffix;
}

Cubin Cubin::parse(std::span<const std::byte> Bytes) {
  return CubinReader({reinterpret_cast<const char *>(Bytes.data()), Bytes.size()}).read();
}

std::string Cubin::symbolName(std::string_view IrName) {
  std::string Name;
  for (char C : IrName)
    if (isAlnum(C) || C == '_' || C == '$')
      Name += C;
    else
      Name += "_$_";
  return Name;
}

} // namespace ferry::sim::cuda
