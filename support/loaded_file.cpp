#include "support/loaded_file.h"

#include <algorithm>
#include <dlfcn.h>
#include <link.h>
#include <utility>

namespace ferry {
namespace {

ByteSpan bytesOf(const LoadedFile &File, const Elf64_Phdr &Segment) {
  return {reinterpret_cast<const std::byte *>(File.Bias + Segment.p_vaddr), Segment.p_memsz};
}

} // namespace

LoadedFile LoadedFile::holding(const void *Address) {
  struct Search {
    const void *Wanted;
    LoadedFile Found = {};
    bool IsFirst = true;
  } State{Address};
  // The first object is the executable, and a non-zero result ends the walk.
  dl_iterate_phdr(
      [](dl_phdr_info *Object, size_t, void *Context) {
        auto &[Wanted, Found, IsFirst] = *static_cast<Search *>(Context);
        const LoadedFile Next{Object->dlpi_addr,
                              {Object->dlpi_phdr, Object->dlpi_phdr + Object->dlpi_phnum},
                              std::exchange(IsFirst, false),
                              Object->dlpi_name};
        if (Next.segmentWith(Wanted).empty())
          return 0;
        Found = Next;
        return 1;
      },
      &State);
  return State.Found;
}

ByteSpan LoadedFile::segmentWith(const void *Address) const {
  for (const Elf64_Phdr &Each : Headers)
    if (Each.p_type == PT_LOAD &&
        reinterpret_cast<uintptr_t>(Address) - (Bias + Each.p_vaddr) < Each.p_memsz)
      return bytesOf(*this, Each);
  return {};
}

ByteSpan LoadedFile::segmentOfType(uint32_t Type) const {
  for (const Elf64_Phdr &Each : Headers)
    if (Each.p_type == Type)
      return bytesOf(*this, Each);
  return {};
}

bool isReadOnly(uintptr_t Address) {
  dl_find_object File;
  if (_dl_find_object(reinterpret_cast<void *>(Address), &File) != 0)
    return false;
  const Elf64_Phdr *Headers = nullptr;
  const int Count = dlinfo(File.dlfo_link_map, RTLD_DI_PHDR, static_cast<void *>(&Headers));
  return std::any_of(Headers, Headers + Count, [&](const Elf64_Phdr &Each) {
    return (Each.p_type == PT_GNU_RELRO || (Each.p_type == PT_LOAD && !(Each.p_flags & PF_W))) &&
           Address - (File.dlfo_link_map->l_addr + Each.p_vaddr) < Each.p_memsz;
  });
}

} // namespace ferry
