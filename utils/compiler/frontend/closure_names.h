// The names of closure types, which are part of the names of kernels.
#pragma once

#include <clang/AST/DeclCXX.h>

namespace ferry::frontend {

/// Clang numbers the closures of a function that is not inline as it first needs their names. A
/// device's compilation needs them in another order than the host's, so `forall(First)` could
/// launch the kernel of `forall(Second)`. This numbers them in the order of the source.
class ClosureNames {
public:
  void number(const clang::TagDecl &Completed) {
    const auto *Closure = llvm::dyn_cast<clang::CXXRecordDecl>(&Completed);
    if (!Closure || !Closure->isLambda() || Closure->getLambdaManglingNumber() ||
        Closure->isDependentContext())
      return;
    const clang::DeclContext *Scope = Closure->getParent();
    while (llvm::isa<clang::CapturedDecl>(Scope))
      Scope = Scope->getParent();
    auto &Data = Closure->getLambdaData();
    Data.ManglingNumber = ++Counts[Scope->getRedeclContext()->getPrimaryContext()];
    // A number alone would make other files share the name.
    Data.HasKnownInternalLinkage = true;
  }

private:
  llvm::DenseMap<const clang::DeclContext *, unsigned> Counts;
};

} // namespace ferry::frontend
