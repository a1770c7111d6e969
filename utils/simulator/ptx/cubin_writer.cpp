#include "utils/simulator/ptx/ptx.h"

#include <algorithm>
#include <cstring>
#include <elf.h>
#include <optional>

namespace ferry::ptx {
namespace {

using Bytes = std::vector<std::byte>;

constexpr uint8_t MaxThreadsAttribute = 0x05, FrameAttribute = 0x11, StackAttribute = 0x12;
constexpr uint8_t RegistersAttribute = 0x2f;
/// Only a real compiler knows. This many leave every block size open.
constexpr uint32_t AssumedRegisters = 32;

template <typename T> void append(Bytes &To, const T &Value) {
  const auto *Start = reinterpret_cast<const std::byte *>(&Value);
  To.insert(To.end(), Start, Start + sizeof Value);
}

template <typename... Fields> void appendAttribute(Bytes &To, uint8_t Id, const Fields &...Values) {
  constexpr uint8_t FormWithPayload = 4;
  append(To, FormWithPayload);
  append(To, Id);
  append(To, static_cast<uint16_t>((sizeof Values + ...)));
  (append(To, Values), ...);
}

/// What a kernel needs, with all that it may call. An indirect call may reach any function whose
/// address is taken.
class Needs {
public:
  Needs(const Module &Code, const Function &Kernel) : Code(Code), StackBytes(visit(Kernel)) {}

  /// All ones where there is recursion.
  uint32_t stackBytes() const { return Recurses ? UINT32_MAX : StackBytes; }
  uint64_t sharedBytes() const { return SharedBytes; }

private:
  uint64_t visit(const Function &F) { // NOLINT(misc-no-recursion)
    const auto [Known, IsNew] = Depths.try_emplace(&F);
    if (!IsNew) {
      Recurses |= !Known->second;
      return Known->second.value_or(0);
    }
    SharedBytes += F.SharedBytes;
    for (const std::string &Name : F.Variables)
      if (const Variable &Used = Code.Variables.at(Name);
          Used.IsShared && Seen.insert(&Used).second)
        SharedBytes += Used.Bytes;
    uint64_t Deepest = 0;
    for (const std::string &Callee : F.Callees)
      Deepest = std::max(Deepest, visit(Code.Functions.at(Callee)));
    if (F.CallsIndirectly)
      for (const std::string &Callee : Code.AddressTaken)
        Deepest = std::max(Deepest, visit(Code.Functions.at(Callee)));
    Known->second = F.FrameBytes + Deepest;
    return F.FrameBytes + Deepest;
  }

  const Module &Code;
  /// Empty while the function is being visited.
  std::map<const Function *, std::optional<uint64_t>> Depths;
  std::set<const Variable *> Seen;
  bool Recurses = false;
  uint64_t SharedBytes = 0;
  uint64_t StackBytes;
};

class Writer {
public:
  explicit Writer(const Module &Code) : Code(Code) {
    addSection("", SHT_NULL);
    addSection(".strtab", SHT_STRTAB);
    addSection(".symtab", SHT_SYMTAB);
    addSection(".text", SHT_PROGBITS);
    addSection(".nv.global.init", SHT_PROGBITS);
    addSection(".nv.global", SHT_NOBITS);
    addSection(".nv.info", SHT_LOPROC);
    Elf64_Shdr &Table = Sections[Symbols].Header;
    Table.sh_link = Strings;
    Table.sh_info = 1;
    Table.sh_entsize = sizeof(Elf64_Sym);
    append(Sections[Symbols].Contents, Elf64_Sym{});
    for (const std::string &Name : Code.VariableNames)
      if (const Variable &Each = Code.Variables.at(Name); !Each.IsShared)
        addVariable(Name, Each);
    for (const auto &[Name, Each] : Code.Functions)
      if (Each.IsDefined)
        addFunction(Name, Each);
  }

  Bytes finish(uint32_t Flags) && {
    constexpr uint8_t NewLayout = 8;
    Sections[Strings].Contents = std::move(Names);
    Bytes File(sizeof(Elf64_Ehdr));
    for (Section &Each : Sections) {
      Each.Header.sh_offset = File.size();
      Each.Header.sh_size += Each.Contents.size();
      File.insert(File.end(), Each.Contents.begin(), Each.Contents.end());
      File.resize(aligned(File.size()));
    }
    const Elf64_Ehdr Header{.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB,
                                        EV_CURRENT, ELFOSABI_NONE, NewLayout},
                            .e_type = ET_EXEC,
                            .e_machine = EM_CUDA,
                            .e_version = EV_CURRENT,
                            .e_entry = 0,
                            .e_phoff = 0,
                            .e_shoff = File.size(),
                            .e_flags = Flags,
                            .e_ehsize = sizeof(Elf64_Ehdr),
                            .e_phentsize = sizeof(Elf64_Phdr),
                            .e_phnum = 0,
                            .e_shentsize = sizeof(Elf64_Shdr),
                            .e_shnum = static_cast<uint16_t>(Sections.size()),
                            .e_shstrndx = Strings};
    std::memcpy(File.data(), &Header, sizeof Header);
    for (const Section &Each : Sections)
      append(File, Each.Header);
    return File;
  }

private:
  enum Index : uint16_t { Strings = 1, Symbols, Text, Data, Zeros, Info };
  struct Section {
    Elf64_Shdr Header{};
    Bytes Contents;
  };

  static uint64_t aligned(uint64_t Size) { return (Size + 15) & ~uint64_t{15}; }

  uint32_t addName(const std::string &Name) {
    const auto *Start = reinterpret_cast<const std::byte *>(Name.c_str());
    Names.insert(Names.end(), Start, Start + Name.size() + 1);
    return Names.size() - Name.size() - 1;
  }

  Section &addSection(const std::string &Name, uint32_t Type) {
    Section &Added = Sections.emplace_back();
    Added.Header.sh_name = addName(Name);
    Added.Header.sh_type = Type;
    return Added;
  }

  uint32_t addSymbol(const std::string &Name, uint8_t Type, uint8_t Other, Index In, uint64_t At,
                     uint64_t Size) {
    Bytes &Table = Sections[Symbols].Contents;
    append(Table, Elf64_Sym{addName(Name), static_cast<uint8_t>(ELF64_ST_INFO(STB_GLOBAL, Type)),
                            Other, In, At, Size});
    return Table.size() / sizeof(Elf64_Sym) - 1;
  }

  void addVariable(const std::string &Name, const Variable &Added) {
    if (Added.Value.empty()) {
      uint64_t &End = Sections[Zeros].Header.sh_size;
      addSymbol(Name, STT_OBJECT, 0, Zeros, End, Added.Bytes);
      End += aligned(Added.Bytes);
      return;
    }
    Bytes &Values = Sections[Data].Contents;
    const uint64_t Start = Values.size();
    addSymbol(Name, STT_OBJECT, 0, Data, Start, Added.Bytes);
    Values.insert(Values.end(), Added.Value.begin(), Added.Value.end());
    Values.resize(Start + aligned(Added.Bytes));
  }

  void addFunction(const std::string &Name, const Function &Added) {
    constexpr uint8_t KernelFlag = 0x10;
    const uint32_t Symbol = addSymbol(Name, STT_FUNC, Added.IsKernel ? KernelFlag : 0, Text, 0, 0);
    Bytes &Common = Sections[Info].Contents;
    appendAttribute(Common, FrameAttribute, Symbol, static_cast<uint32_t>(Added.FrameBytes));
    if (!Added.IsKernel)
      return;
    const Needs Whole(Code, Added);
    appendAttribute(Common, StackAttribute, Symbol, Whole.stackBytes());
    appendAttribute(Common, RegistersAttribute, Symbol, AssumedRegisters);
    addSection(".nv.shared." + Name, SHT_NOBITS).Header.sh_size = Whole.sharedBytes();
    Bytes &Own = addSection(".nv.info." + Name, SHT_LOPROC).Contents;
    if (Added.MaxThreads)
      appendAttribute(Own, MaxThreadsAttribute, Added.MaxThreads, 1U, 1U);
    for (uint16_t Number = 0; const Parameter &Each : Added.Parameters)
      appendAttribute(Own, ParameterAttribute,
                      ParameterRecord{0, Number++, static_cast<uint16_t>(Each.Offset), 0,
                                      static_cast<uint16_t>(4 * Each.Bytes)});
  }

  const Module &Code;
  Bytes Names;
  std::vector<Section> Sections;
};

} // namespace

std::vector<std::byte> writeCubin(const Module &Code, uint32_t Sm, bool ForOneChip) {
  constexpr uint32_t OneChipFlag = 0x8;
  return Writer(Code).finish(Sm << 8 | (ForOneChip ? OneChipFlag : 0));
}

} // namespace ferry::ptx
