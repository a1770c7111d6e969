#include "utils/compiler/frontend/atomic_compare.h"

using namespace clang;

namespace ferry::frontend {

Stmt *mendCompareCapture(const Builder &B, OMPAtomicDirective &Atomic) {
  Expr *Captured = Atomic.getV(), *Outcome = Atomic.getR();
  if (!Atomic.hasClausesOfKind<OMPCompareClause>() || (!Captured && !Outcome))
    return &Atomic;
  const BinaryOperatorKind Comparison = cast<BinaryOperator>(Atomic.getCondExpr())->getOpcode();
  const QualType Type = Atomic.getX()->getType();

  SmallVector<Stmt *> Block;
  Expr *Operand = B.local(Block, Type, Atomic.getExpr()), *Old = B.local(Block, Type);
  Atomic.setExpr(B.convert(Operand, Type));
  Atomic.setV(Old);
  Expr *Stored = Operand, *DidStore = nullptr;
  if (Comparison == BO_EQ) {
    Stored = B.local(Block, Type, Atomic.getD());
    DidStore = B.local(Block, B.Context.UnsignedIntTy);
    Atomic.setD(B.convert(Stored, Type));
    Atomic.setR(DidStore);
  } else {
    DidStore = Atomic.isXLHSInRHSPart() ? B.test(Old, Comparison, Operand)
                                        : B.test(Operand, Comparison, Old);
  }
  const bool WantsOld = Atomic.isPostfixUpdate(), OnlyOnFailure = Atomic.isFailOnly();
  Atomic.Flags.IsPostfixUpdate = true;
  Atomic.Flags.IsFailOnly = false;
  Block.push_back(&Atomic);

  if (Outcome)
    Block.push_back(B.assign(Outcome, DidStore));
  if (Captured && OnlyOnFailure)
    Block.push_back(B.when(B.negate(DidStore), B.assign(Captured, Old)));
  else if (Captured)
    Block.push_back(B.assign(Captured, WantsOld ? Old : B.choose(DidStore, Stored, Old)));
  return B.block(Block);
}

} // namespace ferry::frontend
