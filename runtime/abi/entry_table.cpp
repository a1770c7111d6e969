#include "runtime/abi/entry_table.h"

#include "support/errors.h"
#include "support/imports.h"

#include <ferry/compiler_abi.h>

namespace ferry::abi {
namespace {

/// A short entry has its name where a long one has small numbers.
bool hasShortEntries(const BinaryDescriptor &Binary, const LoadedFile &File) {
  return Binary.EntriesBegin != Binary.EntriesEnd &&
         !File.segmentWith(reinterpret_cast<const ShortEntry *>(Binary.EntriesBegin)->Name).empty();
}

void add(const OffloadEntry &Entry, Library &Into) {
  if (Entry.Kind == FerryEntryKind && Entry.Flags == KernelEntry)
    Into.Helpers.push_back({Entry.Address, Entry.Name});
  if (Entry.Kind == FerryEntryKind && Entry.Flags == VirtualTableEntry)
    Into.VirtualTables.push_back({Entry.Address, Entry.Name, Entry.Bytes});
  if (Entry.Kind != OffloadEntry::OpenMpKind)
    return;
  if (Entry.Flags & OffloadEntry::Requirements)
    Into.Requirements |= Entry.Data;
  else if (Entry.Flags & OffloadEntry::VirtualTable)
    Into.VirtualTables.push_back(
        {.Host = Entry.Address, .Name = Entry.Name, .Bytes = Entry.Bytes, .IsBehindPointer = true});
  else
    (Entry.Bytes ? Into.Variables : Into.Kernels)
        .push_back(
            {Entry.Address, Entry.Name, Entry.Bytes, (Entry.Flags & OffloadEntry::Indirect) != 0});
}

Error addAll(const BinaryDescriptor &Binary, Library &Into) {
  if (hasShortEntries(Binary, Into.File)) {
    for (const ShortEntry &Each :
         std::span(reinterpret_cast<const ShortEntry *>(Binary.EntriesBegin),
                   reinterpret_cast<const ShortEntry *>(Binary.EntriesEnd)))
      add({0, OffloadEntry::CurrentVersion, OffloadEntry::OpenMpKind, Each.Flags, Each.Address,
           Each.Name, Each.Bytes, Each.Data, nullptr},
          Into);
    return {};
  }
  for (const OffloadEntry &Each : std::span(Binary.EntriesBegin, Binary.EntriesEnd)) {
    if (Each.Reserved || Each.Version != OffloadEntry::CurrentVersion)
      return failure(
          "its table of offload entries is in format {}, which is not that of {}; rebuild "
          "it with ferry-cc",
          Each.Version, nameCompilers());
    add(Each, Into);
  }
  return {};
}

} // namespace

Error readEntryTable(const BinaryDescriptor &Binary, Library &Into) {
  // An unknown compiler's name says more than its table's format does.
  Error Unread = addAll(Binary, Into);
  Expected<const CompilerAbi *> Compiler =
      compilerOf(neededLibraries(Into.File), Into.Images,
                 Into.Kernels.empty() ? "" : Into.Kernels.front().Name);
  if (!Compiler)
    return Compiler.takeError();
  FERRY_TRY(std::move(Unread));
  // Only the oldest has such a table, whichever name of the runtime it was linked with.
  Into.Compiler = hasShortEntries(Binary, Into.File) ? &Compilers.front() : *Compiler;
  if (!Into.Compiler->TranslatesVirtualTables)
    std::erase_if(Into.VirtualTables, std::mem_fn(&Symbol::IsBehindPointer));
  // With shared memory, kernels reach each of the host's variables through a pointer of this name.
  if (Into.Requirements & OffloadEntry::UnifiedSharedMemory)
    for (Symbol &Variable : Into.Variables)
      Variable.StartsAsOnHost = Variable.Name.ends_with("_decl_tgt_ref_ptr");
  if (Into.Requirements & OffloadEntry::ReverseOffload)
    Into.Refusal = "the program requires reverse_offload, which Ferry does not provide; remove the "
                   "directive";
  return {};
}

} // namespace ferry::abi
