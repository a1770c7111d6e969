// Finds the directives of a file, and has each mended before clang makes code of it.
#pragma once

#include "utils/compiler/frontend/implicit_targets.h"
#include "utils/compiler/frontend/layouts.h"
#include "utils/compiler/frontend/list_items.h"

#include <set>

namespace ferry::frontend {

/// It leaves templates alone: clang hands over each instantiation by itself.
class Walker {
public:
  Walker(clang::Sema &Analysis, bool Optimizes) : Analysis(Analysis), Optimizes(Optimizes) {}

  void walk(clang::Decl *Declared);
  void noteDeviceCode(clang::SourceLocation Place);

  ListItems Items;
  Layouts Types;
  DeviceConstants Constants;
  /// The first region or `declare target` outside the system's headers, if there is one.
  clang::SourceLocation FirstDeviceCode;
  bool RequiresSharedMemory = false;
  /// The lines of the regions in functions that have no external linkage.
  std::set<unsigned> LocalRegionLines;
  /// The lines of regions, each with the index of a kernel's parameter that is a firstprivate
  /// object.
  std::set<std::pair<unsigned, unsigned>> PrivateParameters;

private:
  void walkFunction(clang::FunctionDecl &Function);
  /// \p Tree is the parent's own pointer, so that a directive can be replaced.
  void walk(clang::Stmt *&Tree, clang::DeclContext *Owner);
  clang::Stmt *mend(clang::OMPExecutableDirective &Directive, clang::DeclContext *Owner);
  bool isInRegion() const;
  void mendLoop(const Builder &B, clang::OMPLoopDirective &Loop) const;
  void noteRegion(const clang::OMPExecutableDirective &Region, clang::DeclContext *Owner);

  clang::Sema &Analysis;
  const bool Optimizes;
  /// The target directive that the walk is in, or null.
  const clang::OMPExecutableDirective *Kernel = nullptr;
  /// The directives of the present function that the walk is in, outermost first.
  llvm::SmallVector<const clang::OMPExecutableDirective *> Around;
  /// The functions, mappers and directives that have been mended.
  llvm::DenseSet<const void *> Seen;
};

} // namespace ferry::frontend
