// A function that device code calls is compiled for the device, with no `declare target`. Clang
// leaves out some of what such a function needs.
#pragma once

#include "utils/compiler/frontend/builder.h"

#include <llvm/ADT/SetVector.h>

namespace ferry::frontend {

/// A constructor or destructor has several symbols. If it is defined outside its class, clang makes
/// only the first that device code asks for.
void offerEveryVariant(clang::FunctionDecl &Function);

/// Constants such as `std::nullopt`, or a `static const` table, which clang only declares.
class DeviceConstants {
public:
  void note(clang::DeclRefExpr &Use);
  /// At the file's end, when it can no longer change what regions map. The optimizer drops those
  /// that device code does not use.
  void emit(const Builder &B) const;

private:
  llvm::SetVector<clang::VarDecl *> Used;
};

} // namespace ferry::frontend
