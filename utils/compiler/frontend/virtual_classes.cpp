#include "utils/compiler/frontend/virtual_classes.h"

#include "utils/compiler/passes/common/notes.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/Attr.h>
#include <clang/AST/Mangle.h>
#include <clang/Basic/SourceManager.h>

using namespace clang;

namespace ferry::frontend {
namespace {

bool isDeclareTarget(const CXXRecordDecl &Class) {
  return any_of(Class.methods(),
                [](const CXXMethodDecl *Each) {
                  return Each->isVirtual() &&
                         OMPDeclareTargetDeclAttr::isDeclareTargetDeclaration(Each);
                }) ||
         any_of(Class.bases(), [](const CXXBaseSpecifier &Base) {
           return isDeclareTarget(*Base.getType()->getAsCXXRecordDecl());
         });
}

/// A class with a virtual function that is not inline has its table where the first such is.
bool hasTableHere(ASTContext &Context, const CXXRecordDecl &Class, bool IsWanted) {
  if (Class.isAbstract() ||
      Class.getTemplateSpecializationKind() == TSK_ExplicitInstantiationDeclaration)
    return false;
  if (const CXXMethodDecl *Key = Context.getCurrentKeyFunction(&Class))
    return Key->hasBody();
  return IsWanted || Class.getTemplateSpecializationKind() == TSK_ExplicitInstantiationDefinition;
}

std::string tableName(ASTContext &Context, const CXXRecordDecl &Class) {
  std::string Name;
  llvm::raw_string_ostream Out(Name);
  std::unique_ptr<MangleContext>(Context.createMangleContext())->mangleCXXVTable(&Class, Out);
  return Name;
}

} // namespace

void VirtualClasses::noteDefined(CXXRecordDecl &Class) {
  if (!Class.isDependentContext() && !Class.isInvalidDecl() && Class.isDynamicClass())
    Defined.push_back(&Class);
}

void VirtualClasses::noteMapped(const ASTContext &Context, QualType Type) {
  CXXRecordDecl *Class =
      Context.getBaseElementType(Type.getNonReferenceType())->getAsCXXRecordDecl();
  if (!Class || !Class->hasDefinition() || !Mapped.insert(Class->getDefinition()))
    return;
  for (const FieldDecl *Field : Class->getDefinition()->fields())
    noteMapped(Context, Field->getType());
  for (const CXXBaseSpecifier &Base : Class->bases())
    noteMapped(Context, Base.getType());
}

void VirtualClasses::hideFromClang(const Builder &B, Item &Listed) {
  if (!B.Context.getLangOpts().CPlusPlus || !isa<DeclRefExpr, MemberExpr>(Listed.Written))
    return;
  const Builder AtItem(B.Analysis, B.Owner, Listed.Written->getExprLoc());
  Listed.Written = AtItem.refer(AtItem.variable(B.textOf(*Listed.Written), B.Context.CharTy));
}

void VirtualClasses::emitTables(const Builder &B) {
  llvm::SetVector<CXXRecordDecl *> Wanted;
  const auto IsOwn = [&](const CXXRecordDecl *Class) {
    return !B.Context.getSourceManager().isInSystemHeader(Class->getLocation());
  };
  for (CXXRecordDecl *Class : Mapped)
    if (Class->isDynamicClass() && IsOwn(Class) && hasTableHere(B.Context, *Class, true))
      Wanted.insert(Class);
  for (CXXRecordDecl *Class : Defined) {
    const bool IsBuilt = any_of(Class->ctors(), [](const Decl *Each) { return Each->isUsed(); }) ||
                         any_of(Class->decls(), llvm::IsaPred<FunctionTemplateDecl>);
    if (IsOwn(Class) && isDeclareTarget(*Class) && hasTableHere(B.Context, *Class, IsBuilt))
      Wanted.insert(Class);
  }
  if (Wanted.empty())
    return;

  for (CXXRecordDecl *Class : Wanted) {
    if (CXXDestructorDecl *Destructor = Class->getDestructor();
        Destructor && Destructor->isVirtual() && !Destructor->isDeleted())
      B.Analysis.CheckDestructor(Destructor);
    B.Analysis.MarkVirtualMemberExceptionSpecsNeeded(Class->getLocation(), Class);
    B.Analysis.MarkVirtualMembersReferenced(Class->getLocation(), Class);
  }
  B.Analysis.PerformPendingInstantiations();
  for (CXXRecordDecl *Class : Wanted) {
    B.Analysis.Consumer.HandleVTable(Class);
    B.leaveNote(notes::VirtualTable + tableName(B.Context, *Class));
  }
}

} // namespace ferry::frontend
