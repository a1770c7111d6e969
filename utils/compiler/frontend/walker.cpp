#include "utils/compiler/frontend/walker.h"

#include "utils/compiler/frontend/atomic_compare.h"
#include "utils/compiler/frontend/branching_bounds.h"
#include "utils/compiler/frontend/collapsed_loops.h"
#include "utils/compiler/frontend/device_and_nowait.h"
#include "utils/compiler/frontend/local_variables.h"
#include "utils/compiler/frontend/loop_traits.h"
#include "utils/compiler/frontend/nonrectangular_loops.h"
#include "utils/compiler/frontend/reductions.h"
#include "utils/compiler/frontend/team_variables.h"
#include "utils/compiler/passes/common/notes.h"

#include <clang/AST/DeclFriend.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/Support/SaveAndRestore.h>

using namespace clang;

namespace ferry::frontend {
namespace {

/// The link refuses the mark if a kernel gets there. The C++ library has its own uses of `typeid`,
/// in virtual functions that kernels keep and never call.
Stmt *markTypeid(const Builder &B, CXXTypeidExpr &Query) {
  if (!B.isForGpu() || B.Analysis.SourceMgr.isInSystemHeader(B.Place))
    return &Query;
  return BinaryOperator::Create(B.Context, B.call(notes::TypeidCall, B.Context.VoidTy, {}), &Query,
                                BO_Comma, Query.getType(), VK_LValue, OK_Ordinary, B.Place, {});
}

} // namespace

void Walker::walk(Decl *Declared) {
  if (!Declared || Declared->isTemplated() || Declared->isInvalidDecl())
    return;
  if (auto *Function = dyn_cast<FunctionDecl>(Declared)) {
    walkFunction(*Function);
  } else if (auto *Mapper = dyn_cast<OMPDeclareMapperDecl>(Declared)) {
    if (Mapper->getLocation().isValid() && !Mapper->isFromASTFile() && Seen.insert(Mapper).second)
      Items.mend(Builder(Analysis, Mapper, Mapper->getLocation()), *Mapper);
  } else if (auto *Requires = dyn_cast<OMPRequiresDecl>(Declared)) {
    RequiresSharedMemory |=
        any_of(Requires->clauselists(), llvm::IsaPred<OMPUnifiedSharedMemoryClause>);
  } else if (auto *Friend = dyn_cast<FriendDecl>(Declared)) {
    walk(Friend->getFriendDecl());
  } else if (isa<VarDecl, FieldDecl>(Declared)) {
    // The initializer may have a lambda.
    Stmt *Value = isa<VarDecl>(Declared) ? cast<VarDecl>(Declared)->getInit()
                                         : cast<FieldDecl>(Declared)->getInClassInitializer();
    walk(Value, Declared->getDeclContext());
  } else if (auto *Scope = dyn_cast<DeclContext>(Declared)) {
    for (Decl *Each : Scope->noload_decls())
      walk(Each);
  }
}

void Walker::noteDeviceCode(SourceLocation Place) {
  if (FirstDeviceCode.isInvalid() && !Analysis.SourceMgr.isInSystemHeader(Place))
    FirstDeviceCode = Place;
}

void Walker::walkFunction(FunctionDecl &Function) {
  // A body that is still in a precompiled header was mended when that was made.
  if (Function.isFromASTFile() && !Function.isTemplateInstantiation())
    return;
  Stmt *Body = Function.doesThisDeclarationHaveABody() ? Function.getBody() : nullptr;
  if (!Body || !Seen.insert(&Function).second)
    return;
  offerEveryVariant(Function);
  // A lambda may be called from anywhere.
  const llvm::SaveAndRestore InFunction(Around, {});
  if (auto *Constructor = dyn_cast<CXXConstructorDecl>(&Function))
    for (CXXCtorInitializer *Each : Constructor->inits()) {
      Stmt *Value = Each->getInit();
      walk(Value, &Function);
    }
  walk(Body, &Function);
}

void Walker::walk(Stmt *&Tree, DeclContext *Owner) {
  if (!Tree)
    return;
  if (auto *Directive = dyn_cast<OMPExecutableDirective>(Tree)) {
    const bool IsKernel = isOpenMPTargetExecutionDirective(Directive->getDirectiveKind());
    const llvm::SaveAndRestore InKernel(Kernel, IsKernel ? Directive : Kernel);
    Around.push_back(Directive);
    // An atomic's statement is not what code is made from.
    if (Directive->hasAssociatedStmt() && !isa<OMPAtomicDirective>(Directive))
      for (Stmt *&Body : Directive->children())
        walk(Body, Owner);
    Around.pop_back();
    Tree = mend(*Directive, Owner);
  } else if (auto *Captured = dyn_cast<CapturedStmt>(Tree)) {
    Stmt *&Body = Captured->getStoredStmts()[Captured->capture_size()];
    walk(Body, Captured->getCapturedDecl());
    Captured->getCapturedDecl()->setBody(Body);
  } else if (auto *Lambda = dyn_cast<LambdaExpr>(Tree)) {
    for (Stmt *Value : Lambda->capture_inits())
      walk(Value, Owner);
    walk(Lambda->getCallOperator());
  } else if (auto *Named = dyn_cast<DeclRefExpr>(Tree)) {
    Constants.note(*Named);
  } else if (auto *Default = dyn_cast<CXXDefaultArgExpr>(Tree)) {
    Stmt *Value = Default->getExpr();
    walk(Value, Owner);
  } else if (auto *Query = dyn_cast<CXXTypeidExpr>(Tree)) {
    Tree = markTypeid(Builder(Analysis, Owner, Query->getBeginLoc()), *Query);
  } else if (auto *Declarations = dyn_cast<DeclStmt>(Tree)) {
    for (Decl *Each : Declarations->decls()) {
      walk(Each);
      if (auto *Local = dyn_cast<VarDecl>(Each))
        mendLocalVariable(Builder(Analysis, Owner, Local->getLocation()), *Local,
                          Around.empty() ? nullptr : Around.back());
      if (auto *Mapper = dyn_cast<OMPDeclareMapperDecl>(Each))
        Items.DefaultMappers.InBlocks.push_back(Mapper);
    }
  } else {
    const size_t OuterMappers = Items.DefaultMappers.InBlocks.size();
    for (Stmt *&Part : Tree->children())
      walk(Part, Owner);
    Items.DefaultMappers.InBlocks.resize(OuterMappers);
  }
}

void Walker::noteRegion(const OMPExecutableDirective &Region, DeclContext *Owner) {
  noteDeviceCode(Region.getBeginLoc());
  Types.add(Region);
  llvm::SmallPtrSet<const Decl *, 8> Private;
  for (const auto *Clause : Region.getClausesOfKind<OMPFirstprivateClause>())
    for (const Expr *Item : Clause->varlist())
      if (const auto *Named = dyn_cast<DeclRefExpr>(Item->IgnoreParenImpCasts()))
        Private.insert(Named->getDecl()->getCanonicalDecl());
  const auto *Function = dyn_cast_or_null<FunctionDecl>(Owner->getNonClosureAncestor());
  // A kernel's name has the line that #line gives, unless the file that it names is missing.
  for (const bool FollowsLine : {true, false}) {
    const unsigned Line =
        Analysis.SourceMgr.getPresumedLoc(Region.getBeginLoc(), FollowsLine).getLine();
    if (!Function || !Function->isExternallyVisible())
      LocalRegionLines.insert(Line);
    // The launch environment comes before the captures.
    for (const auto &[Index, Capture] :
         llvm::enumerate(Region.getCapturedStmt(llvm::omp::OMPD_target)->captures()))
      if (Capture.capturesVariable() &&
          Private.contains(Capture.getCapturedVar()->getCanonicalDecl()))
        PrivateParameters.emplace(Line, Index + 1);
  }
}

bool Walker::isInRegion() const {
  for (const OMPExecutableDirective *Each : reverse(Around)) {
    if (isOpenMPParallelDirective(Each->getDirectiveKind()))
      return true;
    if (Each == Kernel)
      break;
  }
  return false;
}

void Walker::mendLoop(const Builder &B, OMPLoopDirective &Loop) const {
  splitCollapsedIndex(B, Loop);
  mendNonrectangularNest(B, Loop);
  if (!B.isForGpu())
    return;
  noteLoopTraits(B, Loop, Kernel);
  if (isa<OMPTeamsGenericLoopDirective, OMPTargetTeamsGenericLoopDirective>(Loop))
    revealLoopVariables(Loop);
  // The link chooses how the iterations map to threads.
  if (auto *OverTeams = dyn_cast<OMPTargetTeamsGenericLoopDirective>(&Loop); OverTeams && Optimizes)
    OverTeams->setCanBeParallelFor(false);
}

Stmt *Walker::mend(OMPExecutableDirective &Directive, DeclContext *Owner) {
  // A directive may be reached twice: in a statement expression, or in a transformed loop.
  if (!Seen.insert(&Directive).second)
    return &Directive;
  const Builder B(Analysis, Owner, Directive.getBeginLoc());
  if (auto *Atomic = dyn_cast<OMPAtomicDirective>(&Directive))
    return mendCompareCapture(B, *Atomic);
  if (auto *Loop = dyn_cast<OMPLoopDirective>(&Directive))
    mendLoop(B, *Loop);
  mendPrivateCopies(B, Directive, isInRegion());
  mendReductions(B, Directive);
  if (Kernel)
    refuseLongDoubleReductions(B, Directive);
  keepTeamVariablesShared(B, Directive);
  keepTeamsLoopGeneric(B, Directive);
  Items.mend(B, Directive);
  mendDeviceClause(B, Directive);
  if (auto *Data = dyn_cast<OMPTargetDataDirective>(&Directive))
    return hoistBounds(B, *Data);
  if (!isOpenMPTargetExecutionDirective(Directive.getDirectiveKind()))
    return mendNowait(B, Directive);
  noteRegion(Directive, Owner);
  SmallVector<Stmt *> Block = shareImplicitScalars(B, Directive);
  Block.push_back(mendNowait(B, Directive));
  return Block.size() == 1 ? Block.front() : B.block(Block);
}

} // namespace ferry::frontend
