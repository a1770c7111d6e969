#include "utils/compiler/passes/mending/local_kernels.h"

#include "utils/compiler/passes/common/exports.h"
#include "utils/compiler/passes/common/notes.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/IR/Constants.h>

using namespace llvm;

namespace ferry::passes {
namespace {

/// A kernel's name goes on with the disk's number, the file's, the function, and "_l" and the line.
/// The names of its entry, its environment and its id contain the kernel's.
constexpr StringRef Prefix = "__omp_offloading_", EntryPrefix = ".offloading.entry.";

/// An entry points at its kernel's name.
void renameInEntry(GlobalVariable &Entry) {
  constexpr unsigned NameField = 5;
  auto *Text = cast<GlobalVariable>(
      Entry.getInitializer()->getAggregateElement(NameField)->stripPointerCasts());
  Text->replaceInitializer(ConstantDataArray::getString(
      Entry.getContext(), Entry.getName().drop_front(EntryPrefix.size())));
}

} // namespace

bool renameLocalKernels(Module &M) {
  StringSet<> Lines;
  for (const Function &Each : M)
    if (StringRef Name = Each.getName(); Name.consume_front(notes::LocalRegion))
      Lines.insert(Name);
  if (Lines.empty())
    return false;
  const StringRef Unit = unitOf(M);
  for (GlobalObject &Each : M.global_objects()) {
    const auto [Before, After] = Each.getName().split(Prefix);
    if (none_of(linesInName(After), [&](StringRef Line) { return Lines.contains(Line); }))
      continue;
    Each.setName((Before + Prefix + Unit + "_" + After.split('_').second).str());
    Each.setComdat(nullptr);
    if (Each.getName().starts_with(EntryPrefix))
      renameInEntry(cast<GlobalVariable>(Each));
  }
  return true;
}

} // namespace ferry::passes
