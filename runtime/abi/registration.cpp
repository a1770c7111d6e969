// The entry points through which a binary hands over its device code.
#include "runtime/abi/host_abi.h"
#include "runtime/image/program_images.h"
#include "runtime/process/runtime.h"
#include "support/errors.h"

#include <ferry/compiler_abi.h>

#include <link.h>

namespace ferry::abi {
namespace {

std::string refusalFor(uint64_t Requirements) {
  if (Requirements & OffloadEntry::ReverseOffload)
    return "the program requires reverse_offload, which Ferry does not provide; remove the "
           "directive";
  return {};
}

void readEntries(std::span<const OffloadEntry> Entries, Library &Into) {
  for (const OffloadEntry &Entry : Entries) {
    if (Entry.Reserved || Entry.Version != OffloadEntry::CurrentVersion)
      fatal(failure("a binary's table of offload entries is not in clang 22's format; rebuild it "
                    "with ferry-cc or clang 22"));
    if (Entry.Kind == FerryEntryKind && Entry.Flags == KernelEntry)
      Into.Helpers.push_back({Entry.Address, Entry.Name});
    if (Entry.Kind == FerryEntryKind && Entry.Flags == VirtualTableEntry)
      Into.VirtualTables.push_back({Entry.Address, Entry.Name, Entry.Bytes});
    // Clang lists some virtual tables, but its device code never asks for them.
    if (Entry.Kind != OffloadEntry::OpenMpKind || (Entry.Flags & OffloadEntry::VirtualTable))
      continue;
    if (Entry.Flags & OffloadEntry::Requirements)
      Into.Requirements |= Entry.Data;
    else
      (Entry.Bytes ? Into.Variables : Into.Kernels)
          .push_back({Entry.Address, Entry.Name, Entry.Bytes,
                      (Entry.Flags & OffloadEntry::Indirect) != 0});
  }
  // With shared memory, kernels reach each of the host's variables through a pointer of this name.
  if (Into.Requirements & OffloadEntry::UnifiedSharedMemory)
    for (Symbol &Variable : Into.Variables)
      Variable.StartsAsOnHost = Variable.Name.ends_with("_decl_tgt_ref_ptr");
  Into.Refusal = refusalFor(Into.Requirements);
}

struct Segment {
  /// Empty if no loaded file has the address.
  ByteSpan Bytes;
  bool IsOfExecutable = true;
};

Segment segmentWith(const void *Address) {
  using Search = std::pair<uintptr_t, Segment>;
  // The first object is the executable, and a non-zero result ends the walk.
  auto Check = [](dl_phdr_info *Object, size_t, void *Context) {
    auto &[Wanted, Found] = *static_cast<Search *>(Context);
    for (const Elf64_Phdr &Each : std::span(Object->dlpi_phdr, Object->dlpi_phnum))
      if (const uintptr_t Start = Object->dlpi_addr + Each.p_vaddr;
          Each.p_type == PT_LOAD && Wanted - Start < Each.p_memsz) {
        Found.Bytes = {reinterpret_cast<const std::byte *>(Start), Each.p_memsz};
        return 1;
      }
    Found.IsOfExecutable = false;
    return 0;
  };
  Search State{reinterpret_cast<uintptr_t>(Address), {}};
  dl_iterate_phdr(Check, &State);
  return State.second;
}

} // namespace

FERRY_EXPORT void __tgt_register_lib(const BinaryDescriptor *Binary) {
  Runtime &Process = Runtime::get();
  auto Added = std::make_shared<Library>(Process.liveDeviceCount());
  for (const DeviceImage &Image : std::span(Binary->Images, Binary->ImageCount))
    Added->Images.push_back(
        registeredImage({Image.Begin, Image.End}, segmentWith(Image.Begin).Bytes));
  readEntries({Binary->EntriesBegin, Binary->EntriesEnd}, *Added);
  startDriversEarly(Added->Images);
  Process.add(Binary, Added);
}

FERRY_EXPORT void __tgt_unregister_lib(const BinaryDescriptor *Binary) {
  // The executable goes only when the process does, and other threads may offload until then.
  if (!segmentWith(Binary).IsOfExecutable)
    Runtime::get().remove(Binary);
  else if (std::shared_ptr<Library> Program = Runtime::get().library(Binary))
    Program->runDestructors();
}

// The runtime starts on first use and lasts as long as the process, so it keeps no use count.
FERRY_EXPORT void __tgt_rtl_init() { Runtime::get(); }
FERRY_EXPORT void __tgt_rtl_deinit() {}
FERRY_EXPORT void __tgt_init_all_rtls() { Runtime::get().deviceCount(); }

} // namespace ferry::abi
