#include "utils/compiler/frontend/device_and_nowait.h"

#include "utils/compiler/frontend/clauses.h"

using namespace clang;

namespace ferry::frontend {
namespace {

/// A group holds just the construct's task, so its end waits for no other.
Stmt *callTaskGroup(const Builder &B, StringRef Routine) {
  Expr *Nowhere = B.convert(B.number(0), B.Context.VoidPtrTy);
  return B.call(Routine, B.Context.VoidTy,
                {Nowhere, B.call("__kmpc_global_thread_num", B.Context.IntTy, Nowhere)});
}

void removeClause(const Builder &B, OMPExecutableDirective &Directive, const OMPClause *Unwanted) {
  SmallVector<OMPClause *> Others(Directive.clauses());
  erase(Others, Unwanted);
  replaceClauses(B.Context, Directive.Data, Others);
}

} // namespace

void mendDeviceClause(const Builder &B, OMPExecutableDirective &Directive) {
  auto *Clause = const_cast<OMPDeviceClause *>(Directive.getSingleClause<OMPDeviceClause>());
  if (!Clause || Clause->getModifier() == OMPC_DEVICE_ancestor ||
      B.Context.getLangOpts().OpenMPIsTargetDevice)
    return;
  if (Expr::EvalResult Known;
      Clause->getDevice()->EvaluateAsInt(Known, B.Context) && Known.Val.getInt() != -1)
    return;
  // `((n + 1) ?: (omp_get_num_devices() + 1)) - 1` evaluates n once, and needs no variable.
  const QualType Word = B.Context.UnsignedLongTy;
  Expr *Next = B.compute(Clause->getDevice(), BO_Add, B.number(1));
  auto *Known = new (B.Context) OpaqueValueExpr(B.Place, Word, VK_PRValue, OK_Ordinary, Next);
  Expr *AfterHost =
      B.compute(B.call("omp_get_num_devices", B.Context.IntTy, {}), BO_Add, B.number(1));
  Expr *Either = new (B.Context) BinaryConditionalOperator(
      Next, Known, Known, Known, AfterHost, B.Place, B.Place, Word, VK_PRValue, OK_Ordinary);
  Clause->setDevice(
      B.convert(B.compute(Either, BO_Sub, B.number(1)), Clause->getDevice()->getType()));
}

Stmt *mendNowait(const Builder &B, OMPExecutableDirective &Directive) {
  const auto *Clause = Directive.getSingleClause<OMPNowaitClause>();
  Expr *Condition = Clause ? Clause->getCondition() : nullptr;
  if (!Condition)
    return &Directive;
  const OpenMPDirectiveKind Kind = Directive.getDirectiveKind();
  const bool IsOffload =
      isOpenMPTargetExecutionDirective(Kind) || isOpenMPTargetDataManagementDirective(Kind);
  const bool HasBarrier = !IsOffload && isOpenMPWorksharingDirective(Kind);
  bool IsOn = false;
  const bool IsKnown = Condition->EvaluateAsBooleanCondition(IsOn, B.Context) &&
                       !Condition->HasSideEffects(B.Context);
  // The other directives, such as taskwait, may always wait.
  if (IsKnown ? !IsOn : !IsOffload && !HasBarrier)
    removeClause(B, Directive, Clause);
  if (IsKnown)
    return &Directive;

  SmallVector<Stmt *> Block;
  Expr *Waits = B.local(Block, B.Context.IntTy, B.negate(Condition));
  if (IsOffload)
    Block.push_back(B.when(Waits, callTaskGroup(B, "__kmpc_taskgroup")));
  Block.push_back(&Directive);
  if (IsOffload)
    Block.push_back(B.when(Waits, callTaskGroup(B, "__kmpc_end_taskgroup")));
  if (HasBarrier)
    Block.push_back(B.when(Waits, OMPBarrierDirective::Create(B.Context, B.Place, B.Place)));
  return B.block(Block);
}

} // namespace ferry::frontend
