#include "utils/compiler/frontend/implicit_targets.h"

#include <clang/AST/Attr.h>

using namespace clang;

namespace ferry::frontend {
namespace {

/// Another address would bring more of the host's code and data with it.
bool pointsOnlyToText(const APValue &Value) {
  const auto All = [](unsigned Count, auto Part) {
    return llvm::all_of(llvm::seq(Count),
                        [&](unsigned Index) { return pointsOnlyToText(Part(Index)); });
  };
  switch (Value.getKind()) {
  case APValue::LValue:
    return !Value.getLValueBase() ||
           isa_and_nonnull<StringLiteral>(Value.getLValueBase().dyn_cast<const Expr *>());
  case APValue::Array:
    return All(Value.getArrayInitializedElts(),
               [&](unsigned At) -> auto & { return Value.getArrayInitializedElt(At); }) &&
           (!Value.hasArrayFiller() || pointsOnlyToText(Value.getArrayFiller()));
  case APValue::Struct:
    return All(Value.getStructNumBases(),
               [&](unsigned At) -> auto & { return Value.getStructBase(At); }) &&
           All(Value.getStructNumFields(),
               [&](unsigned At) -> auto & { return Value.getStructField(At); });
  case APValue::Union:
    return pointsOnlyToText(Value.getUnionValue());
  default:
    return !Value.isMemberPointer() && !Value.isAddrLabelDiff();
  }
}

/// It has no data, so whatever its constructor does need not happen on the device.
bool isTag(const VarDecl &Definition) {
  const CXXRecordDecl *Class = Definition.getType()->getAsCXXRecordDecl();
  return Definition.getType().isConstQualified() && Class && Class->isEmpty() &&
         Class->hasTrivialDestructor();
}

/// Whether the device can have a copy that stays equal to the host's.
bool isSelfContained(VarDecl &Definition) {
  ASTContext &Context = Definition.getASTContext();
  const CXXRecordDecl *Class =
      Definition.getType()->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  return Definition.getType().isConstantStorage(Context, /*ExcludeCtor=*/true,
                                                /*ExcludeDtor=*/false) &&
         !Definition.getType()->isReferenceType() && !(Class && Class->isDynamicClass()) &&
         Definition.hasInit() &&
         (!Context.getLangOpts().CPlusPlus || Definition.hasConstantInitialization()) &&
         (Definition.evaluateValue()
              ? pointsOnlyToText(*Definition.evaluateValue())
              : Definition.getType()->getBaseElementTypeUnsafe()->isArithmeticType());
}

} // namespace

void offerEveryVariant(FunctionDecl &Function) {
  if (!Function.getLangOpts().OpenMPIsTargetDevice ||
      !isa<CXXConstructorDecl, CXXDestructorDecl>(Function) || !Function.isOutOfLine())
    return;
  // This settles which file has the virtual table, which the next line would change.
  Function.getASTContext().getCurrentKeyFunction(cast<CXXMethodDecl>(Function).getParent());
  Function.setLexicalDeclContext(Function.getDeclContext());
}

void DeviceConstants::note(DeclRefExpr &Use) {
  if (auto *Variable = dyn_cast<VarDecl>(Use.getDecl()); Variable && Variable->isFileVarDecl() &&
                                                         !Use.isNonOdrUse() &&
                                                         !Use.refersToEnclosingVariableOrCapture())
    Used.insert(Variable);
}

void DeviceConstants::emit(const Builder &B) const {
  for (VarDecl *Each : Used) {
    VarDecl *Definition = Each->getDefinition();
    if (!Definition || OMPDeclareTargetDeclAttr::isDeclareTargetDeclaration(Definition) ||
        !isDiscardableGVALinkage(B.Context.GetGVALinkageForVariable(Definition)))
      continue;
    if (isTag(*Definition))
      Definition->setInit(nullptr);
    else if (!isSelfContained(*Definition))
      continue;
    Definition->getMostRecentDecl()->addAttr(OMPDeclareTargetDeclAttr::CreateImplicit(
        B.Context, OMPDeclareTargetDeclAttr::MT_To, OMPDeclareTargetDeclAttr::DT_Any,
        /*IndirectExpr=*/nullptr, /*Indirect=*/false, /*Level=*/0));
    B.Analysis.Consumer.HandleTopLevelDecl(DeclGroupRef(Definition));
  }
}

} // namespace ferry::frontend
