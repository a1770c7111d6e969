#include "utils/compiler/passes/mending/deferred_captures.h"

#include "utils/compiler/passes/common/calls.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace ferry::passes {
namespace {

struct Address {
  Address(const Value *Pointer, const DataLayout &Layout) {
    APInt Distance(Layout.getIndexTypeSizeInBits(Pointer->getType()), 0);
    Base = Pointer->stripAndAccumulateConstantOffsets(Layout, Distance, true);
    Offset = Distance.getSExtValue();
  }

  /// The front end loads a reference anew at each use.
  bool hasBaseOf(const Address &Other, const DataLayout &Layout) const {
    const auto *Mine = dyn_cast<LoadInst>(Base), *Theirs = dyn_cast<LoadInst>(Other.Base);
    if (Base == Other.Base || !Mine || !Theirs)
      return Base == Other.Base;
    const Address From(Mine->getPointerOperand(), Layout);
    const Address OtherFrom(Theirs->getPointerOperand(), Layout);
    return From.Offset == OtherFrom.Offset && From.hasBaseOf(OtherFrom, Layout);
  }

  const Value *Base;
  int64_t Offset;
};

struct Copy {
  Address To, From;
  uint64_t Bytes;
};

/// The copy of a variable that \p I makes: by memcpy, as a number, or by a constructor.
std::optional<Copy> asCopy(const Instruction &I, const DataLayout &Layout) {
  auto Make = [&](const Value *To, const Value *From, uint64_t Bytes) {
    return Copy{{To, Layout}, {From, Layout}, Bytes};
  };
  if (const auto *Store = dyn_cast<StoreInst>(&I)) {
    const auto *Load = dyn_cast<LoadInst>(Store->getValueOperand());
    if (!Load || Load->getType()->isPointerTy())
      return std::nullopt;
    return Make(Store->getPointerOperand(), Load->getPointerOperand(),
                Layout.getTypeStoreSize(Load->getType()));
  }
  const auto *Call = dyn_cast<CallBase>(&I);
  if (!Call || Call->arg_size() < 2 || !Call->getArgOperand(0)->getType()->isPointerTy() ||
      !Call->getArgOperand(1)->getType()->isPointerTy())
    return std::nullopt;
  // For an array, a loop runs the constructor. Its end is the one constant step from its start.
  const auto *To = dyn_cast<PHINode>(Call->getArgOperand(0));
  if (const auto *From = dyn_cast<PHINode>(Call->getArgOperand(1)); To && From) {
    const Value *Start = To->getIncomingValue(0);
    for (const User *Each : Start->users())
      if (isa<GetElementPtrInst>(Each))
        return Make(Start, From->getIncomingValue(0),
                    Address(Each, Layout).Offset - Address(Start, Layout).Offset);
  }
  const auto *Length =
      isa<MemCpyInst>(Call) ? dyn_cast<ConstantInt>(Call->getArgOperand(2)) : nullptr;
  return Make(Call->getArgOperand(0), Call->getArgOperand(1),
              Length ? Length->getZExtValue() : Call->getParamDereferenceableBytes(0));
}

/// The runtime's lists are arrays of pointers that, unlike the program's own, are listed nowhere.
bool isList(const Value *Variable) {
  const auto *Slot = dyn_cast<AllocaInst>(Variable);
  const auto *Type = Slot ? dyn_cast<ArrayType>(Slot->getAllocatedType()) : nullptr;
  return Type && Type->getElementType()->isPointerTy() &&
         none_of(Slot->users(), [&](const User *U) {
           const auto *Store = dyn_cast<StoreInst>(U);
           return Store && Store->getValueOperand() == Slot;
         });
}

/// Pairs of offsets in \p Task: of an entry of a list, and of what it should point at.
SmallVector<std::pair<int64_t, int64_t>> findStaleEntries(const CallBase &Task) {
  const Function &F = *Task.getFunction();
  const DataLayout &Layout = F.getDataLayout();
  SmallVector<Copy> Lists, Variables;
  for (const Instruction &I : instructions(F))
    if (std::optional<Copy> Made = asCopy(I, Layout); Made && Made->To.Base == &Task)
      (isList(Made->From.Base) ? Lists : Variables).push_back(*Made);

  SmallVector<std::pair<int64_t, int64_t>> Stale;
  for (const Instruction &I : instructions(F)) {
    const auto *Store = dyn_cast<StoreInst>(&I);
    if (!Store || !Store->getValueOperand()->getType()->isPointerTy())
      continue;
    const Address Entry(Store->getPointerOperand(), Layout),
        Listed(Store->getValueOperand(), Layout);
    const Copy *List =
        find_if(Lists, [&](const Copy &Each) { return Each.From.Base == Entry.Base; });
    if (List == Lists.end())
      continue;
    for (const Copy &Variable : Variables)
      if (int64_t Inside = Listed.Offset - Variable.From.Offset;
          static_cast<uint64_t>(Inside) < Variable.Bytes && Listed.hasBaseOf(Variable.From, Layout))
        Stale.emplace_back(List->To.Offset + Entry.Offset, Variable.To.Offset + Inside);
  }
  return Stale;
}

} // namespace

bool listTheTasksCopies(Module &M) {
  Function *Allocate = M.getFunction("__kmpc_omp_target_task_alloc");
  if (!Allocate)
    return false;
  for (CallInst *Task : callsOf(*Allocate)) {
    const auto Stale = findStaleEntries(*Task);
    for (User *Next : to_vector(Task->users())) {
      if (!isCallOf(*Next, {"__kmpc_omp_task", "__kmpc_omp_task_with_deps"}))
        continue;
      IRBuilder<> Builder(cast<Instruction>(Next));
      auto At = [&](int64_t Offset) {
        return Builder.CreatePtrAdd(Task, Builder.getInt64(Offset));
      };
      for (auto [Entry, Wanted] : Stale)
        Builder.CreateStore(At(Wanted), At(Entry));
    }
  }
  return true;
}

} // namespace ferry::passes
