// Forms of `target update` that OpenMP allows, and that clang refuses because it could not make
// code for them.
#pragma once

#include <clang/Sema/Sema.h>

namespace ferry::frontend {

/// Lets clang accept an outermost section without a length, and a `declare target` variable that is
/// static or hidden.
///
/// Clang checks only the first `to` or `from` clause for such variables. So a directive that names
/// one gets a first clause with a placeholder, which is taken out again before code is made.
class UpdateLimits {
public:
  /// This must outlive the parsing.
  void lift(clang::Sema &Analysis);
  static bool isPlaceholder(const clang::ValueDecl *Variable);
  void noteDeclareTarget(const clang::Decl *Marked);

private:
  bool namesUnexported(const clang::Token &Word) const;
  /// The parser has just read the first token of a directive.
  void inspectDirective(clang::Sema &Analysis);
  void declarePlaceholder(clang::Sema &Analysis);

  llvm::DenseMap<const clang::IdentifierInfo *, llvm::SmallVector<const clang::VarDecl *, 1>>
      OnDevices;
  bool HasPlaceholder = false;
};

} // namespace ferry::frontend
