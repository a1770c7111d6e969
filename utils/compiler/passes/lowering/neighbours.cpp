#include "utils/compiler/passes/lowering/neighbours.h"

#include <llvm/Analysis/InstSimplifyFolder.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Local.h>
#include <map>

using namespace llvm;

namespace ferry::passes {
namespace {

using namespace PatternMatch;

/// A value, and whether it is widened with its sign.
using Factor = PointerIntPair<Value *, 1, bool>;
/// Sorted numbers of the factors.
using Product = SmallVector<unsigned, 3>;
/// Products with their coefficients. It is exact modulo 2^64, so no overflow matters.
using Polynomial = std::map<Product, uint64_t>;

/// Past these, a value is taken as it is.
constexpr unsigned DeepestExpression = 10, MostTerms = 16;

void add(Polynomial &Sum, const Product &Term, uint64_t Coefficient) {
  Sum[Term] += Coefficient;
  if (Sum[Term] == 0)
    Sum.erase(Term);
}

void addTimes(Polynomial &Sum, const Polynomial &Left, const Polynomial &Right) {
  for (const auto &[One, ItsCoefficient] : Left)
    for (const auto &[Other, Coefficient] : Right) {
      Product Both = One;
      Both.append(Other);
      sort(Both);
      add(Sum, Both, ItsCoefficient * Coefficient);
    }
}

using Builder = IRBuilder<InstSimplifyFolder>;

Builder builderAt(Instruction *Next) {
  return {Next->getParent(), Next->getIterator(), InstSimplifyFolder(Next->getDataLayout())};
}

Polynomial constant(uint64_t Number) { return {{{}, Number}}; }

/// Base + Moving + Step + Constant, in bytes. Only Moving changes in the loop.
struct Address {
  Use *Pointer;
  Value *Base;
  Polynomial Moving, Step;
  uint64_t Constant = 0;
};

class Stepper {
public:
  Stepper(Loop &Blocks, const DominatorTree &Dominators)
      : Blocks(Blocks), Dominators(Dominators),
        Before(builderAt(Blocks.getLoopPredecessor()->getTerminator())) {}

  void note(Use &Pointer) {
    Address Next{&Pointer, Pointer, {}, {}};
    Polynomial Offset;
    while (auto *Part = dyn_cast<GetElementPtrInst>(Next.Base)) {
      SmallMapVector<Value *, APInt, 4> Indices;
      APInt Fixed(64, 0);
      if (!Blocks.contains(Part) || !Part->collectOffset(Part->getDataLayout(), 64, Indices, Fixed))
        break;
      add(Offset, {}, Fixed.getZExtValue());
      for (const auto &[Index, Scale] : Indices)
        addTimes(Offset, expand(Index), constant(Scale.getZExtValue()));
      Next.Base = Part->getPointerOperand();
    }
    for (const auto &[Term, Coefficient] : Offset)
      if (Term.empty())
        Next.Constant = Coefficient;
      else
        (all_of(Term, [&](unsigned Each) { return isFixed(Each); }) ? Next.Step
                                                                    : Next.Moving)[Term] =
            Coefficient;
    if (Blocks.isLoopInvariant(Next.Base) &&
        any_of(Next.Moving, [](const auto &Term) { return Term.first.size() > 1; }))
      Groups[Next.Moving].push_back(std::move(Next));
  }

  bool rewrite() {
    SmallVector<WeakTrackingVH> Replaced;
    for (const auto &[Moving, Group] : Groups) {
      if (all_equal(map_range(Group, [](const Address &Each) { return Each.Step; })))
        continue;
      Instruction *Top = cast<Instruction>(Group.front().Pointer->getUser());
      for (const Address &Each : Group)
        Top =
            Dominators.findNearestCommonDominator(Top, cast<Instruction>(Each.Pointer->getUser()));
      Builder Inside = builderAt(Top);
      Value *Offset = emit(Inside, Moving);
      const Polynomial &Origin = Group.front().Step;
      DenseMap<Value *, Value *> Centres;
      for (const Address &Each : Group) {
        Value *&Centre = Centres[Each.Base];
        if (!Centre)
          Centre = Inside.CreatePtrAdd(Before.CreatePtrAdd(Each.Base, hoist(Origin)), Offset);
        Polynomial Step = Each.Step;
        addTimes(Step, Origin, constant(-1));
        Builder Here = builderAt(cast<Instruction>(Each.Pointer->getUser()));
        Replaced.push_back(Each.Pointer->get());
        Each.Pointer->set(Here.CreatePtrAdd(Here.CreatePtrAdd(Centre, hoist(Step)),
                                            Here.getInt64(Each.Constant)));
      }
    }
    return RecursivelyDeleteTriviallyDeadInstructionsPermissive(Replaced);
  }

private:
  bool isFixed(unsigned Number) const {
    return Blocks.isLoopInvariant(Factors[Number].getPointer());
  }

  /// \p IsSigned says how a narrow value is widened.
  Polynomial expand(Value *V, bool IsSigned = true, unsigned Depth = 0) {
    if (const auto *Number = dyn_cast<ConstantInt>(V))
      return constant(IsSigned ? Number->getSExtValue() : Number->getZExtValue());
    if (const Polynomial Sum =
            Depth < DeepestExpression ? expandOperation(V, IsSigned, Depth + 1) : Polynomial();
        !Sum.empty() && Sum.size() <= MostTerms)
      return Sum;
    Factors.insert({V, IsSigned});
    return {{{unsigned(find(Factors, Factor(V, IsSigned)) - Factors.begin())}, 1}};
  }

  /// Nothing if \p V is better taken as it is.
  Polynomial expandOperation(Value *V, bool IsSigned, unsigned Depth) {
    Value *Left = nullptr, *Right = nullptr;
    uint64_t Shift = 0;
    const bool IsWide = V->getType()->isIntegerTy(64), Moves = !Blocks.isLoopInvariant(V);
    if (IsWide && match(V, m_ZExtOrSExt(m_Value(Left))))
      return expand(Left, isa<SExtInst>(V), Depth);
    const auto Inner = [&](Value *Operand) { return expand(Operand, IsSigned, Depth); };
    Polynomial Sum;
    if (IsWide && match(V, m_Mul(m_Value(Left), m_Value(Right)))) {
      addTimes(Sum, Inner(Left), Inner(Right));
    } else if (IsWide && match(V, m_Shl(m_Value(Left), m_ConstantInt(Shift))) && Shift < 64) {
      addTimes(Sum, Inner(Left), constant(uint64_t{1} << Shift));
    } else if (Moves && IsWide && match(V, m_Sub(m_Value(Left), m_Value(Right)))) {
      Sum = Inner(Left);
      addTimes(Sum, Inner(Right), constant(-1));
    } else if (Moves && match(V, m_AddLike(m_Value(Left), m_Value(Right))) &&
               (IsWide || (IsSigned ? match(V, m_NSWAddLike(m_Value(), m_Value()))
                                    : match(V, m_NUWAddLike(m_Value(), m_Value()))))) {
      Sum = Inner(Left);
      addTimes(Sum, Inner(Right), constant(1));
    }
    return Sum;
  }

  /// By Horner's rule, which takes few products.
  Value *emit(Builder &At, const Polynomial &Sum) const {
    uint64_t Bits = 0;
    SmallVector<unsigned> Counts(Factors.size());
    for (const auto &[Term, Coefficient] : Sum) {
      Bits |= Coefficient;
      for (const unsigned Each : Term)
        Counts[Each] += 2 + isFixed(Each);
    }
    const unsigned Commonest = max_element(Counts) - Counts.begin(), Shift = countr_zero(Bits);
    if (Counts[Commonest] == 0)
      return At.getInt64(Bits);
    Polynomial Quotient, Rest;
    for (const auto &[Term, Coefficient] : Sum) {
      Product Others = Term;
      const auto *Found = find(Others, Commonest);
      Polynomial &Part = Found == Others.end() ? Rest : Quotient;
      if (Found != Others.end())
        Others.erase(Found);
      Part[Others] = int64_t(Coefficient) >> Shift;
    }
    const auto [Narrow, IsSigned] = Factors[Commonest];
    Value *Wide = At.CreateIntCast(Narrow, At.getInt64Ty(), IsSigned);
    return At.CreateShl(At.CreateAdd(At.CreateMul(emit(At, Quotient), Wide), emit(At, Rest)),
                        Shift);
  }

  Value *hoist(const Polynomial &Sum) {
    Value *&Known = Hoisted[Sum];
    Polynomial Opposite;
    addTimes(Opposite, Sum, constant(-1));
    // A step back shares its products with the step forward.
    if (!Known)
      Known = !Sum.empty() && int64_t(Opposite.begin()->second) > 0
                  ? Before.CreateNeg(hoist(Opposite))
                  : emit(Before, Sum);
    return Known;
  }

  Loop &Blocks;
  const DominatorTree &Dominators;
  Builder Before;
  SetVector<Factor> Factors;
  std::map<Polynomial, SmallVector<Address, 1>> Groups;
  std::map<Polynomial, Value *> Hoisted;
};

bool stepInFunction(Function &F, FunctionAnalysisManager &Analyses) {
  const LoopInfo &Loops = Analyses.getResult<LoopAnalysis>(F);
  bool Changed = false;
  for (Loop *Each : Loops.getLoopsInPreorder()) {
    if (!Each->getLoopPredecessor())
      continue;
    Stepper Steps(*Each, Analyses.getResult<DominatorTreeAnalysis>(F));
    ScalarEvolution &Evolution = Analyses.getResult<ScalarEvolutionAnalysis>(F);
    for (BasicBlock *Block : Each->blocks())
      for (Instruction &I : *Block)
        if (Value *Pointer = getLoadStorePointerOperand(&I);
            Pointer && Loops.getLoopFor(Block) == Each &&
            F.getDataLayout().getIndexTypeSizeInBits(Pointer->getType()) == 64 &&
            !isa<SCEVAddRecExpr>(Evolution.getSCEV(Pointer)))
          Steps.note(I.getOperandUse(isa<StoreInst>(I)));
    Changed |= Steps.rewrite();
  }
  return Changed;
}

} // namespace

bool stepToNeighbours(Module &M, FunctionAnalysisManager &Analyses) {
  bool Changed = false;
  for (Function &F : M)
    Changed |= !F.isDeclaration() && !F.hasOptNone() && stepInFunction(F, Analyses);
  return Changed;
}

} // namespace ferry::passes
