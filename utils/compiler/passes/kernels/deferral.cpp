#include "utils/compiler/passes/kernels/deferral.h"

#include "utils/compiler/passes/kernels/reduction_call.h"
#include "utils/compiler/passes/kernels/steps.h"
#include "utils/compiler/passes/kernels/team_variables.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/FunctionComparator.h>

using namespace llvm;

namespace ferry::passes {
namespace {

using Variables = SmallSetVector<AllocaInst *, 4>;

struct TeamsReduction {
  ReductionCall Call;
  Variables Copies;
  SmallVector<BasicBlock *> Finish;
};

std::optional<TeamsReduction> teamsReductionOf(Draft &Kernel) {
  const SmallVector<CallInst *> Calls = teamsReductionsIn(Kernel.F);
  std::optional<ReductionCall> Call =
      Calls.size() == 1 ? ReductionCall::of(*Calls.front()) : std::nullopt;
  if (!Call)
    return std::nullopt;
  TeamsReduction Found{*Call, {}, Call->finish(DominatorTree(Kernel.F))};
  for (const auto &Each : Call->Items) {
    auto *Copy = dyn_cast<AllocaInst>(getUnderlyingObject(Each.Private));
    if (!Copy || !Found.Copies.insert(Copy))
      return std::nullopt;
  }
  return Found;
}

/// The accesses of \p Copy that are neither the teams reduction's nor \p Deferred.
SmallVector<Instruction *> otherAccesses(const Draft &Kernel, AllocaInst &Copy,
                                         const TeamsReduction &Teams,
                                         const InstructionSet &Deferred) {
  SmallVector<Instruction *> Others = usageOf(Kernel, Copy).All;
  erase_if(Others, [&](Instruction *Each) {
    return Deferred.contains(Each) || is_contained(Teams.Finish, Each->getParent()) ||
           any_of(Teams.Call.Items, [&](const auto &Item) { return Item.Listing == Each; });
  });
  return Others;
}

/// The compiler's initialization writes each byte once, so a second write is the program's.
bool onlyInitialize(ArrayRef<Instruction *> Accesses, const AllocaInst &Copy) {
  SmallVector<std::pair<int64_t, int64_t>> Written;
  for (Instruction *Each : Accesses) {
    if (!isa<StoreInst, MemIntrinsic>(Each) ||
        is_contained(objectsBehind(*Each->getOperand(!isa<StoreInst>(Each))), &Copy))
      return false;
    auto *Store = dyn_cast<StoreInst>(Each);
    int64_t Offset = 0;
    const DataLayout &Layout = Copy.getDataLayout();
    if (Store && GetPointerBaseWithConstantOffset(Store->getPointerOperand(), Offset, Layout)
                         ->stripPointerCasts() == &Copy)
      Written.emplace_back(Offset,
                           Offset + Layout.getTypeStoreSize(Store->getValueOperand()->getType()));
    else
      Written.emplace_back(0, INT64_MAX);
  }
  sort(Written);
  return std::ranges::adjacent_find(
             Written, [](auto Low, auto High) { return Low.second > High.first; }) == Written.end();
}

/// The variables that \p Blocks write, in order. Null stands for any other memory.
Variables targetsOf(ArrayRef<BasicBlock *> Blocks, Function &F) {
  Variables Targets;
  for (Instruction &I : instructions(F)) {
    if (!I.mayWriteToMemory() || isa<LifetimeIntrinsic, NoAliasScopeDeclInst>(I) ||
        !is_contained(Blocks, I.getParent()))
      continue;
    if (!isa<StoreInst, MemIntrinsic>(I))
      return {};
    for (const Value *Object : objectsBehind(*I.getOperand(isa<StoreInst>(I))))
      Targets.insert(const_cast<AllocaInst *>(dyn_cast<AllocaInst>(Object)));
  }
  return Targets;
}

bool combineAlike(Function &A, Function &B) {
  // What a file's optimizer has inferred of the parameters depends on the callers.
  for (Function *Each : {&A, &B})
    Each->setAttributes(
        AttributeList::get(A.getContext(), Each->getAttributes().getFnAttrs(), {}, {}));
  GlobalNumberState Numbers;
  return FunctionComparator(&A, &B, &Numbers).compare() == 0;
}

void giveEachThreadACopy(Draft &Kernel, const TeamsReduction &Teams) {
  for (AllocaInst *Copy : Teams.Copies)
    unpin(*Copy);
  Kernel.AllHoldParts = true;
}

} // namespace

void deferReductions(Draft &Kernel) {
  const std::optional<TeamsReduction> Teams = teamsReductionOf(Kernel);
  if (!Teams)
    return;
  const DominatorTree Tree(Kernel.F);
  SmallVector<ReductionCall> Feeders;
  InstructionSet Deferred;
  for (CallInst *Call : callsIn(Kernel.F, ReduceInRegion)) {
    const std::optional<ReductionCall> Inner = ReductionCall::of(*Call);
    if (!Inner || Kernel.scopeOf(*Call).Level != 1 ||
        targetsOf(Inner->finish(Tree), Kernel.F) != Teams->Copies ||
        !combineAlike(*Inner->Combine, *Teams->Call.Combine))
      continue;
    Feeders.push_back(*Inner);
    for (BasicBlock *Block : Inner->finish(Tree))
      Deferred.insert_range(make_pointer_range(*Block));
  }
  const Scope &Own = Kernel.scopeOf(*Teams->Call.Call);
  if (Feeders.empty() || !all_of(Teams->Copies, [&](AllocaInst *Copy) {
        const SmallVector<Instruction *> Others = otherAccesses(Kernel, *Copy, *Teams, Deferred);
        return onlyInitialize(Others, *Copy) && all_of(Others, [&](const Instruction *Each) {
                 return &Kernel.scopeOf(*Each) == &Own;
               });
      }))
    return;
  for (ReductionCall &Each : Feeders)
    Each.replace(ConstantInt::getTrue(Kernel.F.getContext()));
  giveEachThreadACopy(Kernel, *Teams);
}

bool deferToTeams(Draft &Kernel, ArrayRef<PHINode *> Parts, ArrayRef<unsigned> Opcodes) {
  using namespace PatternMatch;
  const std::optional<TeamsReduction> Teams = teamsReductionOf(Kernel);
  if (!Teams || Teams->Copies.size() != Parts.size())
    return false;
  Variables Fed;
  for (const auto [Part, Opcode] : zip(Parts, Opcodes)) {
    // What follows the loop must be `copy = copy op part`, and the finish must have that op too.
    Instruction *Old = nullptr;
    Value *Address = nullptr;
    if (!Part->hasOneUse() ||
        !match(Part->user_back(),
               m_OneUse(m_c_BinOp(
                   Opcode, m_Specific(Part),
                   m_CombineAnd(m_Instruction(Old), m_OneUse(m_Load(m_Value(Address))))))))
      return false;
    auto *Store = cast<Instruction>(Part->user_back()->user_back());
    auto *Copy = dyn_cast<AllocaInst>(Address->stripPointerCasts());
    if (!match(Store, m_Store(m_Value(), m_Specific(Address))) || !Teams->Copies.contains(Copy) ||
        !Fed.insert(Copy))
      return false;
    const SmallVector<Instruction *> Others = otherAccesses(Kernel, *Copy, *Teams, {Old, Store});
    const Value *Initial = Others.size() == 1 && isa<StoreInst>(Others.front())
                               ? Others.front()->getOperand(0)
                               : nullptr;
    const bool FinishesAlike = any_of(usageOf(Kernel, *Copy).Reads, [&](Instruction *Each) {
      return Each != Old && isa<LoadInst>(Each) && Each->hasOneUse() &&
             match(Each->user_back(), m_BinOp(Opcode, m_Value(), m_Value()));
    });
    if (!FinishesAlike ||
        Initial != ConstantExpr::getBinOpIdentity(Opcode, Part->getType(), false, /*NSZ=*/true))
      return false;
  }
  giveEachThreadACopy(Kernel, *Teams);
  return true;
}

} // namespace ferry::passes
