// Classes whose objects may come to a device with the host's virtual table.
#pragma once

#include "utils/compiler/frontend/clauses.h"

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

  /// Clang lists the tables of a mapped variable too. No code uses that list, and the build fails
  /// if a device comes to another one than the host. This keeps clang from seeing the item's type.
  static void hideFromClang(const Builder &B, Item &Listed);

private:
  std::vector<clang::CXXRecordDecl *> Defined;
  llvm::SetVector<clang::CXXRecordDecl *> Mapped;
};

} // namespace ferry::frontend
