// What a mapped closure has captured.
#pragma once

#include "utils/compiler/frontend/clauses.h"

namespace ferry::frontend {

/// OpenMP maps what a closure has captured by reference along with it, and `this[:1]`, and takes a
/// captured pointer for an empty section. Clang only translates the addresses, only in a region,
/// and not for closures within closures. This makes the items that it lacks.
class CapturedItems {
public:
  /// \p Listed are the variables that the directive's own clauses name. They keep their map types.
  CapturedItems(const Builder &B, llvm::ArrayRef<const clang::ValueDecl *> Listed)
      : B(B), Listed(Listed) {}

  /// Adds the items for the closures in \p Object. Referents get the map type \p Type.
  /// \p IsTranslated says that clang sees to the addresses in \p Object itself.
  void add(clang::Expr *Object, clang::OpenMPMapClauseKind Type, bool IsTranslated);

  std::vector<ItemClause> Clauses;

private:
  void addCapture(const clang::LambdaCapture &Capture, const clang::FieldDecl &Field,
                  clang::Expr *Address, clang::OpenMPMapClauseKind Type, bool IsTranslated);
  /// Maps \p Length elements behind the pointer to \p Pointee at \p Address, and attaches that.
  void addBehind(llvm::StringRef Name, clang::Expr *Address, clang::QualType Pointee,
                 uint64_t Length, clang::OpenMPMapClauseKind Type);

  const Builder &B;
  llvm::ArrayRef<const clang::ValueDecl *> Listed;
};

} // namespace ferry::frontend
