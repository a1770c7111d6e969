// The list items of constructs and mappers.
#pragma once

#include "utils/compiler/frontend/mappers.h"
#include "utils/compiler/frontend/sections.h"
#include "utils/compiler/frontend/virtual_classes.h"

namespace ferry::frontend {

/// Rewrites `map`, `to` and `from` clauses so that the runtime hears of all that they name.
class ListItems {
public:
  void mend(const Builder &B, clang::OMPExecutableDirective &Directive);
  void mend(const Builder &B, clang::OMPDeclareMapperDecl &Mapper);

  Mappers DefaultMappers;
  VirtualClasses Classes;
  /// Whether the file needs the kernel that copies strided sections.
  bool CopiesSections = false;

private:
  llvm::SmallVector<clang::OMPClause *> mendClauses(const Builder &B,
                                                    llvm::ArrayRef<clang::OMPClause *> Clauses,
                                                    const SectionSite &Site);

  /// Counts the clauses that carry lists of sections.
  size_t MadeLists = 0;
};

} // namespace ferry::frontend
