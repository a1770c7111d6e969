#include "support/loaded_file.h"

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

} // namespace ferry
