#include "support/imports.h"

#include "support/errors.h"
#include "support/processor.h"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <mutex>
#include <sys/mman.h>
#include <unistd.h>

namespace ferry {
namespace {

std::span<const Elf64_Dyn> dynamicSection(const LoadedFile &File) {
  const ByteSpan Table = File.segmentOfType(PT_DYNAMIC);
  return {reinterpret_cast<const Elf64_Dyn *>(Table.data()), Table.size() / sizeof(Elf64_Dyn)};
}

uint64_t dynamicValue(const LoadedFile &File, int64_t Tag) {
  for (const Elf64_Dyn &Entry : dynamicSection(File))
    if (Entry.d_tag == Tag)
      return Entry.d_un.d_val;
  return 0;
}

/// The loader has made the dynamic section's addresses absolute.
template <typename T> const T *dynamicTable(const LoadedFile &File, int64_t Tag) {
  return reinterpret_cast<const T *>(dynamicValue(File, Tag));
}

Error overwrite(const LoadedFile &File, void *&Slot, void *Value) {
  if (std::atomic_ref(Slot).load() == Value)
    return {};
  // Two threads must not take turns at the protection of one page.
  static std::mutex Mutex;
  const std::scoped_lock Lock(Mutex);
  const uintptr_t PageBytes = getpagesize();
  const auto PageOf = [&](const void *Address) {
    return reinterpret_cast<void *>(reinterpret_cast<uintptr_t>(Address) & -PageBytes);
  };
  // The loader has sealed the whole pages of this part.
  const ByteSpan Sealed = File.segmentOfType(PT_GNU_RELRO);
  void *Page = PageOf(&Slot);
  const bool IsSealed =
      Page >= PageOf(Sealed.data()) && Page < PageOf(std::to_address(Sealed.end()));
  if (IsSealed && mprotect(Page, PageBytes, PROT_READ | PROT_WRITE) != 0)
    return failure("mprotect: {}", std::strerror(errno));
  std::atomic_ref(Slot).store(Value, std::memory_order_release);
  if (IsSealed && mprotect(Page, PageBytes, PROT_READ) != 0)
    return failure("mprotect: {}", std::strerror(errno));
  return {};
}

struct Import {
  std::string_view Name;
  void **Slot;
};

std::vector<Import> importsOf(const LoadedFile &File) {
  const auto *Symbols = dynamicTable<Elf64_Sym>(File, DT_SYMTAB);
  const auto *Names = dynamicTable<char>(File, DT_STRTAB);
  std::vector<Import> Found;
  // Calls go through the first table, or with -fno-plt through the second.
  for (const auto [Start, Bytes] : {std::pair{DT_JMPREL, DT_PLTRELSZ}, {DT_RELA, DT_RELASZ}})
    for (const Elf64_Rela &Each : std::span(dynamicTable<Elf64_Rela>(File, Start),
                                            dynamicValue(File, Bytes) / sizeof(Elf64_Rela)))
      if (const uint32_t Type = ELF64_R_TYPE(Each.r_info);
          Type == processor::JumpSlot || Type == processor::GlobalData)
        Found.push_back({Names + Symbols[ELF64_R_SYM(Each.r_info)].st_name,
                         reinterpret_cast<void **>(File.Bias + Each.r_offset)});
  return Found;
}

} // namespace

Error redirectImports(const void *Inside, std::span<const Redirection> All) {
  const LoadedFile File = LoadedFile::holding(Inside);
  for (const auto [Name, Slot] : importsOf(File))
    if (const auto Found = std::ranges::find(All, Name, &Redirection::Name); Found != All.end())
      FERRY_TRY(overwrite(File, *Slot, Found->To));
  return {};
}

std::vector<std::string_view> neededLibraries(const LoadedFile &File) {
  std::vector<std::string_view> Names;
  for (const Elf64_Dyn &Entry : dynamicSection(File))
    if (Entry.d_tag == DT_NEEDED)
      Names.emplace_back(dynamicTable<char>(File, DT_STRTAB) + Entry.d_un.d_val);
  return Names;
}

bool imports(const void *Inside, std::string_view Function) {
  return std::ranges::count(importsOf(LoadedFile::holding(Inside)), Function, &Import::Name);
}

} // namespace ferry
