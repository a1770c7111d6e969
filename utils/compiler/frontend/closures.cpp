#include "utils/compiler/frontend/closures.h"

using namespace clang;

namespace ferry::frontend {
namespace {

bool isDataPointer(QualType Type) {
  return Type->isPointerType() && !Type->isFunctionPointerType();
}

/// \p Type without its copy back to the host.
OpenMPMapClauseKind withoutFrom(OpenMPMapClauseKind Type) {
  return Type == OMPC_MAP_tofrom ? OMPC_MAP_to : Type == OMPC_MAP_from ? OMPC_MAP_release : Type;
}

bool holdsClosure(QualType Type) {
  const CXXRecordDecl *Class = Type->getAsCXXRecordDecl();
  if (!Class || !Class->hasDefinition() || Class->isUnion())
    return false;
  return Class->isLambda() || any_of(Class->fields(), [](const FieldDecl *Each) {
           return holdsClosure(Each->getType());
         });
}

} // namespace

void CapturedItems::addBehind(StringRef Name, Expr *Address, QualType Pointee, uint64_t Length,
                              OpenMPMapClauseKind Type) {
  auto Clause = llvm::find_if(Clauses, [&](const ItemClause &Each) { return Each.Type == Type; });
  ItemClause &Into =
      Clause == Clauses.end() ? Clauses.emplace_back(ItemClause::implicitMap(Type)) : *Clause;
  Expr *Pointer = B.objectAt(Address, B.Context.getPointerType(Pointee));
  Into.Items.push_back(
      sectionFor(B, Name, Pointer, B.convert(Pointer, Pointer->getType()), Length));
}

void CapturedItems::addCapture(const LambdaCapture &Capture, const FieldDecl &Field, Expr *Address,
                               OpenMPMapClauseKind Type, bool IsTranslated) {
  const ValueDecl *Variable = Capture.capturesVariable() ? Capture.getCapturedVar() : nullptr;
  const StringRef Name = Variable ? Variable->getName() : "this";
  const QualType Held = Field.getType(), Byte = B.Context.CharTy;
  if (!Held->isReferenceType() && Capture.getCaptureKind() != LCK_This) {
    if (isDataPointer(Held) && !IsTranslated)
      addBehind(Name, Address, Byte, 0, withoutFrom(Type));
    return add(B.objectAt(Address, Held), Type, /*IsTranslated=*/false);
  }

  const QualType Referent = Held->getPointeeType();
  if (Referent->isFunctionType() || Referent->isIncompleteType() ||
      Referent->isVariablyModifiedType()) {
    if (!Referent->isFunctionType() && !IsTranslated)
      addBehind(Name, Address, Byte, 0, withoutFrom(Type));
    return;
  }
  const bool IsListed = is_contained(Listed, Variable ? Variable->getCanonicalDecl() : nullptr);
  // A constant may lie in memory that the host cannot write.
  const bool IsReadOnly = isDataPointer(Referent) || Referent.isConstant(B.Context);
  addBehind(Name, Address, Referent, IsListed ? 0 : 1,
            IsListed || IsReadOnly ? withoutFrom(Type) : Type);
  Expr *Inner = B.objectAt(Address, B.Context.UnsignedLongTy);
  if (isDataPointer(Referent))
    addBehind(Name, Inner, Byte, 0, withoutFrom(Type));
  else
    add(B.objectAt(Inner, Referent), Type, /*IsTranslated=*/false);
}

void CapturedItems::add(Expr *Object, OpenMPMapClauseKind Type, bool IsTranslated) {
  if (!holdsClosure(Object->getType()))
    return;
  const CXXRecordDecl *Class = Object->getType()->getAsCXXRecordDecl();
  // The fields of a closure are in the order of its captures.
  const LambdaCapture *Capture = Class->isLambda() ? Class->captures_begin() : nullptr;
  for (const FieldDecl *Field : Class->fields()) {
    Expr *Address =
        B.compute(B.addressOf(Object), BO_Add, B.number(B.Context.getFieldOffset(Field) / 8));
    if (!Capture)
      add(B.objectAt(Address, Field->getType()), Type, /*IsTranslated=*/false);
    else if (const LambdaCapture &Next = *Capture++; !Next.capturesVLAType())
      addCapture(Next, *Field, Address, Type, IsTranslated);
  }
}

} // namespace ferry::frontend
