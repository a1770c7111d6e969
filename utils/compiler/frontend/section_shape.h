// An array section, taken apart.
#pragma once

#include "utils/compiler/frontend/builder.h"

namespace ferry::frontend {

/// One pair of brackets. The expressions give words.
struct Axis {
  /// What the brackets apply to: an array or a pointer.
  clang::QualType Indexed;
  clang::QualType Element;
  clang::Expr *Lower, *Length, *Step;
  /// The array's own length. Null for a pointer.
  clang::Expr *Extent;

  /// These are true only where that is known at compile time.
  bool IsSingle, IsWhole, HasNoStep;
};

struct SectionShape {
  /// \p Item is any list item.
  SectionShape(const Builder &B, clang::Expr *Item);

  /// What the first section is a section of, or else the item itself.
  clang::Expr *Root;
  /// Outermost first.
  llvm::SmallVector<Axis> Axes;
};

/// Where an object is reached from. Both expressions give words.
struct Origin {
  Origin(const Builder &B, clang::Expr *Object);
  /// For the elements that the pointer \p Through points at.
  static Origin behind(const Builder &B, clang::Expr *Through);

  /// The address of the last pointer or reference on the way, or zero.
  clang::Expr *Pointer;
  /// Its value, or else the address of the variable that holds the object.
  clang::Expr *Base;
  bool IsThroughReferenceMember = false;

private:
  Origin(clang::Expr *Pointer, clang::Expr *Base) : Pointer(Pointer), Base(Base) {}
};

} // namespace ferry::frontend
