#include "utils/compiler/frontend/section_shape.h"

#include <clang/AST/ExprOpenMP.h>

using namespace clang;

namespace ferry::frontend {
namespace {

bool equals(const Builder &B, const Expr *Value, const Expr *Other) {
  Expr::EvalResult First, Second;
  return Value->EvaluateAsInt(First, B.Context) && Other->EvaluateAsInt(Second, B.Context) &&
         First.Val.getInt() == Second.Val.getInt();
}

/// \p Declared differs from \p Indexed for a parameter that is written as an array.
Axis axisOf(const Builder &B, ArraySectionExpr &Section, QualType Indexed, QualType Declared) {
  Axis Made{};
  Made.Indexed = Indexed;
  Made.Element = Indexed->isPointerType() ? Indexed->getPointeeType()
                                          : B.Context.getAsArrayType(Indexed)->getElementType();
  if (const auto *Fixed = B.Context.getAsConstantArrayType(Declared))
    Made.Extent = B.number(Fixed->getZExtSize());
  else if (B.Context.getAsVariableArrayType(Declared))
    Made.Extent = B.compute(B.sizeOf(Declared), BO_Div, B.sizeOf(Made.Element));
  Made.Lower = B.word(Section.getLowerBound() ? Section.getLowerBound() : B.number(0));
  Made.Step = B.word(Section.getStride() ? Section.getStride() : B.number(1));
  Made.HasNoStep = equals(B, Made.Step, B.number(1));

  // Among sections, a plain subscript is a section without a colon.
  const bool RunsToEnd = !Section.getLength() && Section.getColonLocFirst().isValid();
  if (RunsToEnd && Made.Extent) {
    Expr *Rest = B.compute(Made.Extent, BO_Sub, Made.Lower);
    Expr *Rounding = B.compute(Made.Step, BO_Sub, B.number(1));
    // The runtime refuses a step of zero, so it must get that far.
    Expr *Divisor = B.compute(Made.Step, BO_Add, B.negate(Made.Step));
    Made.Length = B.compute(B.compute(Rest, BO_Add, Rounding), BO_Div, Divisor);
  } else {
    Made.Length = B.word(Section.getLength() ? Section.getLength() : B.number(1));
  }
  Made.IsSingle = equals(B, Made.Length, B.number(1));
  Made.IsWhole = Made.HasNoStep && Made.Extent && equals(B, Made.Lower, B.number(0)) &&
                 (RunsToEnd || equals(B, Made.Length, Made.Extent));
  return Made;
}

/// `([n][m])p` is `p[0 : n * m]`.
Axis axisOf(const Builder &B, OMPArrayShapingExpr &Shaped) {
  Expr *Length = B.number(1);
  for (Expr *Each : Shaped.getDimensions())
    Length = B.compute(Length, BO_Mul, Each);
  const QualType Pointer = Shaped.getBase()->getType();
  return {
      Pointer, Pointer->getPointeeType(), B.number(0), Length, B.number(1), nullptr, false, false,
      true};
}

} // namespace

SectionShape::SectionShape(const Builder &B, Expr *Item) : Root(Item->IgnoreParenImpCasts()) {
  if (auto *Shaped = dyn_cast<OMPArrayShapingExpr>(Root)) {
    Axes.push_back(axisOf(B, *Shaped));
    Root = Shaped->getBase()->IgnoreParenImpCasts();
    return;
  }
  SmallVector<ArraySectionExpr *> Sections;
  for (; isa<ArraySectionExpr>(Root); Root = Sections.back()->getBase()->IgnoreParenImpCasts())
    Sections.push_back(cast<ArraySectionExpr>(Root));
  for (ArraySectionExpr *Each : reverse(Sections))
    Axes.push_back(Axes.empty() ? axisOf(B, *Each, Root->getType(),
                                         ArraySectionExpr::getBaseOriginalType(Root))
                                : axisOf(B, *Each, Axes.back().Element, Axes.back().Element));
}

Origin Origin::behind(const Builder &B, Expr *Through) {
  Through = Through->IgnoreParenImpCasts();
  if (auto *Sum = dyn_cast<BinaryOperator>(Through); Sum && Sum->isAdditiveOp())
    return behind(B, Sum->getLHS()->getType()->isPointerType() ? Sum->getLHS() : Sum->getRHS());
  if (Through->getType()->isArrayType())
    return {B, Through};
  return {Through->isGLValue() ? B.addressOf(Through) : B.number(0), B.word(Through)};
}

Origin::Origin(const Builder &B, Expr *Object) : Origin(B.number(0), B.addressOf(Object)) {
  Object = Object->IgnoreParenImpCasts();
  auto *Member = dyn_cast<MemberExpr>(Object);
  auto *Field = Member ? dyn_cast<FieldDecl>(Member->getMemberDecl()) : nullptr;
  if (Field && Field->getType()->isReferenceType()) {
    Expr *Holder = Member->isArrow() ? Member->getBase() : B.addressOf(Member->getBase());
    Pointer = B.compute(Holder, BO_Add, B.number(B.Context.getFieldOffset(Field) / 8));
    IsThroughReferenceMember = true;
  } else if (Field) {
    *this = Member->isArrow() ? behind(B, Member->getBase()) : Origin(B, Member->getBase());
  } else if (auto *Subscript = dyn_cast<ArraySubscriptExpr>(Object)) {
    *this = behind(B, Subscript->getBase());
  } else if (auto *Unary = dyn_cast<UnaryOperator>(Object);
             Unary && Unary->getOpcode() == UO_Deref) {
    *this = behind(B, Unary->getSubExpr());
  }
}

} // namespace ferry::frontend
