#include "support/elf_file.h"

namespace ferry {
namespace {

constexpr uint64_t MostOverlap = 4;

bool stringIs(ByteSpan Strings, uint64_t Offset, std::string_view Wanted) {
  ByteSpan Text = slice(Strings, Offset, Wanted.size() + 1);
  return !Text.empty() && Text.back() == std::byte{0} &&
         std::string_view(reinterpret_cast<const char *>(Text.data()), Wanted.size()) == Wanted;
}

} // namespace

std::optional<ElfFile> ElfFile::open(ByteSpan Bytes) {
  std::optional<Elf64_Ehdr> Header = readAt<Elf64_Ehdr>(Bytes);
  if (!Header || std::memcmp(Header->e_ident, ELFMAG, SELFMAG) != 0 ||
      Header->e_ident[EI_CLASS] != ELFCLASS64 || Header->e_ident[EI_DATA] != ELFDATA2LSB)
    return std::nullopt;
  // Sections that lie on top of each other would make a search take the square of the file's size.
  const ElfFile File(Bytes, *Header);
  uint64_t Total = 0;
  for (unsigned Index = 0; Index < Header->e_shnum; ++Index)
    Total += File.contents(File.sectionHeader(Index)).size();
  return Total / MostOverlap <= Bytes.size() ? std::optional(File) : std::nullopt;
}

Elf64_Shdr ElfFile::sectionHeader(uint64_t Index) const {
  ByteSpan Table = slice(Bytes, Header.e_shoff, Header.e_shnum * sizeof(Elf64_Shdr));
  return readAt<Elf64_Shdr>(Table, Index * sizeof(Elf64_Shdr)).value_or(Elf64_Shdr{});
}

ByteSpan ElfFile::contents(const Elf64_Shdr &Section) const {
  return Section.sh_type == SHT_NOBITS ? ByteSpan()
                                       : slice(Bytes, Section.sh_offset, Section.sh_size);
}

Elf64_Shdr ElfFile::sectionHeader(std::string_view Name) const {
  ByteSpan Names = contents(sectionHeader(Header.e_shstrndx));
  for (unsigned Index = 0; Index < Header.e_shnum; ++Index)
    if (Elf64_Shdr Section = sectionHeader(Index); stringIs(Names, Section.sh_name, Name))
      return Section;
  return {};
}

ByteSpan ElfFile::section(std::string_view Name) const { return contents(sectionHeader(Name)); }

uint64_t ElfFile::sizeOf(std::string_view Name) const { return sectionHeader(Name).sh_size; }

uint64_t ElfFile::addressOf(std::string_view Name) const { return sectionHeader(Name).sh_addr; }

template <typename Predicate>
std::optional<Elf64_Sym> ElfFile::searchSymbols(Predicate Stop) const {
  for (unsigned Index = 0; Index < Header.e_shnum; ++Index) {
    Elf64_Shdr Table = sectionHeader(Index);
    if (Table.sh_type != SHT_SYMTAB && Table.sh_type != SHT_DYNSYM)
      continue;
    ByteSpan Symbols = contents(Table), Names = contents(sectionHeader(Table.sh_link));
    for (uint64_t Offset = 0; auto Symbol = readAt<Elf64_Sym>(Symbols, Offset);
         Offset += sizeof(Elf64_Sym))
      if (Symbol->st_shndx != SHN_UNDEF && Stop(*Symbol, Names))
        return Symbol;
  }
  return std::nullopt;
}

std::optional<Elf64_Sym> ElfFile::findSymbol(std::string_view Name) const {
  return searchSymbols([&](const Elf64_Sym &Symbol, ByteSpan Names) {
    return stringIs(Names, Symbol.st_name, Name);
  });
}

void ElfFile::forEachSymbol(
    const std::function<void(std::string_view, const Elf64_Sym &)> &Visit) const {
  searchSymbols([&](const Elf64_Sym &Symbol, ByteSpan Names) {
    Visit(stringAt(Names, Symbol.st_name), Symbol);
    return false;
  });
}

std::vector<std::string_view> ElfFile::symbolsFrom(std::string_view Prefix) const {
  std::vector<std::string_view> Found;
  forEachSymbol([&](std::string_view Name, const Elf64_Sym &) {
    if (Name.starts_with(Prefix))
      Found.push_back(Name);
  });
  return Found;
}

ByteSpan ElfFile::contentsOf(std::string_view Name) const {
  std::optional<Elf64_Sym> Symbol = findSymbol(Name);
  return Symbol ? contentsOf(*Symbol) : ByteSpan();
}

ByteSpan ElfFile::contentsOf(const Elf64_Sym &Symbol) const {
  Elf64_Shdr Section = sectionHeader(Symbol.st_shndx);
  return slice(contents(Section), Symbol.st_value - Section.sh_addr, Symbol.st_size);
}

std::vector<std::string_view> ElfFile::imports() const {
  const Elf64_Shdr Table = sectionHeader(".dynsym");
  std::vector<std::string_view> Found;
  for (uint64_t Offset = 0; auto Symbol = readAt<Elf64_Sym>(contents(Table), Offset);
       Offset += sizeof(Elf64_Sym))
    if (Symbol->st_shndx == SHN_UNDEF && ELF64_ST_BIND(Symbol->st_info) == STB_GLOBAL)
      Found.push_back(stringAt(contents(sectionHeader(Table.sh_link)), Symbol->st_name));
  return Found;
}

bool ElfFile::relocatesAgainst(std::string_view Name) const {
  for (unsigned Index = 0; Index < Header.e_shnum; ++Index) {
    const Elf64_Shdr List = sectionHeader(Index), Table = sectionHeader(List.sh_link);
    // Dynamic relocations name no section. Debug information is not loaded.
    if ((List.sh_type != SHT_REL && List.sh_type != SHT_RELA) ||
        (List.sh_info != 0 && !(sectionHeader(List.sh_info).sh_flags & SHF_ALLOC)))
      continue;
    const uint64_t Step = List.sh_type == SHT_REL ? sizeof(Elf64_Rel) : sizeof(Elf64_Rela);
    for (uint64_t Offset = 0; auto Next = readAt<Elf64_Rel>(contents(List), Offset); Offset += Step)
      if (auto Symbol =
              readAt<Elf64_Sym>(contents(Table), ELF64_R_SYM(Next->r_info) * sizeof(Elf64_Sym));
          Symbol && stringIs(contents(sectionHeader(Table.sh_link)), Symbol->st_name, Name))
        return true;
  }
  return false;
}

} // namespace ferry
