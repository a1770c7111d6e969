// Classes whose objects may come to a device with the host's virtual table.
#pragma once

#include "utils/compiler/frontend/builder.h"

#include <llvm/ADT/SetVector.h>

namespace ferry::frontend {

/// A device needs such a class's table even if it builds no object of the class. The host's
/// compilation and each device's come to the same classes.
class VirtualClasses {
public:
  void noteDefined(clang::CXXRecordDecl &Class);
  /// Also notes the types of the members.
  void noteMapped(const clang::ASTContext &Context, clang::QualType Type);
  /// At the end of the file: has clang emit the tables, and leaves a note of each for the passes.
  void emitTables(const Builder &B);

private:
  std::vector<clang::CXXRecordDecl *> Defined;
  llvm::SetVector<clang::CXXRecordDecl *> Mapped;
};

} // namespace ferry::frontend
