// Mapping copies bytes, so a type must be laid out alike on the host and on each device. Macros
// such as __AVX__, which only the host has, can make them differ.
#pragma once

#include "utils/compiler/frontend/builder.h"

#include <clang/AST/StmtOpenMP.h>
#include <llvm/ADT/MapVector.h>

namespace ferry::frontend {

class Layouts {
public:
  /// Remembers the structs and classes that \p Region takes from the host.
  void add(const clang::OMPExecutableDirective &Region);
  /// At a file's end: the host leaves notes, and a device compares its own with \p FromHost.
  void settle(const Builder &B, llvm::ArrayRef<std::string> FromHost) const;

private:
  llvm::MapVector<const clang::RecordDecl *, clang::SourceLocation> FirstUses;
};

/// Eigen aligns its types to the widest vectors that it sees. This gives a device the host's
/// choice.
void alignEigenAsOnHost(clang::Preprocessor &Macros, llvm::ArrayRef<std::string> FromHost);

} // namespace ferry::frontend
