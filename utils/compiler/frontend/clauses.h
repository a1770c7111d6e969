// Clauses in a form that can be changed.
#pragma once

#include "utils/compiler/frontend/builder.h"

#include <clang/AST/StmtOpenMP.h>

namespace ferry::frontend {

struct Item {
  /// As the program has it. The runtime's messages quote this.
  clang::Expr *Written;
  /// What code is made from: the whole item first, and its variable last.
  clang::OMPClauseMappableExprCommon::MappableExprComponentList Parts;
  clang::ValueDecl *Variable;
  clang::OMPDeclareMapperDecl *Mapper = nullptr;
};

/// A `map`, `to` or `from` clause.
struct ItemClause {
  /// Nothing for a clause of another kind.
  static std::optional<ItemClause> read(clang::OMPClause *Clause);
  /// Such a clause lets the runtime take the part of an item that is present.
  static ItemClause implicitMap(clang::OpenMPMapClauseKind Type);
  /// The same kind, map type and modifiers, but for `present` and `iterator`, and no items.
  ItemClause emptyCopy() const;
  /// Adds a clause for each variable, since clang mixes up the mappers of a clause that has
  /// several.
  void write(const Builder &B, llvm::SmallVectorImpl<clang::OMPClause *> &To) const;

  bool isPresent() const;

  llvm::omp::Clause Kind = llvm::omp::OMPC_map;
  clang::OpenMPMapClauseKind Type = clang::OMPC_MAP_tofrom;
  llvm::SmallVector<clang::OpenMPMapModifierKind> MapModifiers;
  llvm::SmallVector<clang::OpenMPMotionModifierKind> MotionModifiers;
  /// Invalid if the clause is implicit.
  clang::SourceLocation Place;
  /// write() leaves it out.
  clang::OMPIteratorExpr *Iterators = nullptr;
  std::vector<Item> Items;

private:
  clang::OMPClause *clauseOf(const Builder &B, llvm::ArrayRef<const Item *> OfOneVariable) const;
};

/// An item for the storage that \p Object names, which need not be a variable's.
Item itemFor(const Builder &B, llvm::StringRef Name, clang::Expr *Object);
/// An item for `Start[0:Length]`, with \p Base as its variable. If that is a pointer, it is
/// attached.
Item sectionFor(const Builder &B, llvm::StringRef Name, clang::Expr *Base, clang::Expr *Start,
                uint64_t Length);

/// The type of an item, or of its elements if it is a section or an array.
clang::QualType elementTypeOf(const clang::ASTContext &Context, const Item &Listed);

/// Gives the directive or mapper whose parts are \p Parts these clauses instead of its own.
void replaceClauses(const clang::ASTContext &Context, clang::OMPChildren *&Parts,
                    llvm::ArrayRef<clang::OMPClause *> Clauses);

} // namespace ferry::frontend
