// The entry points through which a binary hands over its device code.
#include "runtime/abi/host_abi.h"
#include "runtime/abi/task_hooks.h"
#include "runtime/deferred/waits.h"
#include "runtime/image/program_images.h"
#include "runtime/process/runtime.h"
#include "support/errors.h"

#include <ferry/compiler_abi.h>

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

} // namespace

FERRY_EXPORT void __tgt_register_lib(const BinaryDescriptor *Binary) {
  Runtime &Process = Runtime::get();
  auto Added = std::make_shared<Library>(Process.liveDeviceCount());
  Added->File = LoadedFile::holding(Binary);
  for (const DeviceImage &Image : std::span(Binary->Images, Binary->ImageCount))
    Added->Images.push_back(
        registeredImage({Image.Begin, Image.End}, Added->File.segmentWith(Image.Begin)));
  readEntries({Binary->EntriesBegin, Binary->EntriesEnd}, *Added);
  loadDriversEarly(Added->Images);
  if (Error Failure = takeOverTasks(Binary))
    fatal(std::move(Failure).context("taking over a binary's nowait constructs"));
  Process.add(Binary, Added);
}

FERRY_EXPORT void __tgt_unregister_lib(const BinaryDescriptor *Binary) {
  // The executable goes only when the process does, and other threads may offload until then.
  if (const LoadedFile File = LoadedFile::holding(Binary); !File.IsExecutable) {
    deferred::releaseLibrary(File);
    Runtime::get().remove(Binary);
  } else if (std::shared_ptr<Library> Program = Runtime::get().library(Binary)) {
    Program->runDestructors();
  }
}

// The runtime starts on first use and lasts as long as the process, so it keeps no use count.
FERRY_EXPORT void __tgt_rtl_init() { Runtime::get(); }
FERRY_EXPORT void __tgt_rtl_deinit() {}
FERRY_EXPORT void __tgt_init_all_rtls() { Runtime::get().deviceCount(); }

} // namespace ferry::abi
