#include "utils/compiler/fortran/sharing.h"

#include <flang/Semantics/scope.h>
#include <llvm/Support/Regex.h>

using namespace Fortran::semantics;

namespace ferry::fortran {
namespace {

/// The source has no continuation lines or capitals any more.
bool isCombinedParallel(const Scope &Construct) {
  const llvm::StringRef Text(Construct.sourceRange().begin(), Construct.sourceRange().size());
  return Construct.kind() == Scope::Kind::OtherConstruct &&
         llvm::Regex("^[!$ ]*(omp)? *target *(teams *distribute *)?parallel")
             .match(Text.split('\n').first);
}

void shareWithin(Scope &Inner, const Scope &Combined) {
  using Flag = Symbol::Flag;
  for (auto &Entry : Inner) {
    Symbol &Own = *Entry.second;
    const auto *Outer = Own.detailsIf<HostAssocDetails>();
    if (Outer && Own.test(Flag::OmpImplicit) && Own.test(Flag::OmpFirstPrivate) &&
        (Outer->symbol().test(Flag::OmpShared) || !Combined.Contains(Outer->symbol().owner()))) {
      Own.set(Flag::OmpFirstPrivate, false);
      Own.set(Flag::OmpImplicit, false);
      Own.set(Flag::OmpShared);
    }
  }
  for (Scope &Each : Inner.children())
    shareWithin(Each, Combined);
}

} // namespace

void shareWithTasks(Scope &Root) {
  const bool Shares = isCombinedParallel(Root);
  for (Scope &Each : Root.children())
    Shares ? shareWithin(Each, Root) : shareWithTasks(Each);
}

} // namespace ferry::fortran
