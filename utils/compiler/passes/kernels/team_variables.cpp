#include "utils/compiler/passes/kernels/team_variables.h"

#include "utils/compiler/passes/common/shared_limit.h"
#include "utils/compiler/passes/kernels/stack_variables.h"
#include "utils/compiler/passes/kernels/steps.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace ferry::passes {
namespace {

/// A larger array is better filled once for the team than on each thread's stack.
constexpr uint64_t MostReplicatedBytes = 256;

uint64_t sizeOf(const AllocaInst &Variable) {
  return Variable.getAllocationSize(Variable.getDataLayout()).value_or(TypeSize::getZero());
}

SmallVector<AllocaInst *> pinnedVariables(Draft &Kernel) {
  SmallVector<AllocaInst *> Variables;
  for (const CallInst *Pin : callsIn(Kernel.F, markers::Pin))
    Variables.push_back(cast<AllocaInst>(Pin->getArgOperand(0)));
  return Variables;
}

/// The addresses through which \p I writes. Nothing if it may write elsewhere too.
std::optional<SmallVector<const Value *>> writtenBy(const Instruction &I) {
  SmallVector<const Value *> Addresses;
  const auto *Call = dyn_cast<CallInst>(&I);
  if (const auto *Store = dyn_cast<StoreInst>(&I))
    Addresses.push_back(Store->getPointerOperand());
  else if (!I.mayWriteToMemory())
    return Addresses;
  else if (!Call ||
           !Call->getMemoryEffects().getWithoutLoc(IRMemLocation::ArgMem).onlyReadsMemory())
    return std::nullopt;
  else
    for (const Use &Each : Call->args())
      if (Each->getType()->isPointerTy() && !Call->onlyReadsMemory(Each.getOperandNo()))
        Addresses.push_back(Each);
  return Addresses;
}

/// So the write can be repeated if the variable is replicated, whatever becomes of the others.
bool writesOnly(const Draft &Kernel, const Instruction &I, const AllocaInst &Variable) {
  const auto Addresses = writtenBy(I);
  return Addresses && isRepeatable(Kernel, I) && all_of(*Addresses, [&](const Value *Address) {
           return all_of(objectsBehind(*Address),
                         [&](const Value *Each) { return Each == &Variable; });
         });
}

bool onlyReads(const Use &Address) {
  const auto *Call = dyn_cast<CallInst>(Address.getUser());
  if (!Call)
    return isa<LoadInst>(Address.getUser()) && cast<LoadInst>(Address.getUser())->isSimple();
  const unsigned Index = Address.getOperandNo();
  return Call->isArgOperand(&Address) &&
         (isCallOf(*Call, {"vprintf"}) || Call->isByValArgument(Index) ||
          (Call->doesNotCapture(Index) && Call->onlyReadsMemory(Index)));
}

bool mayWriteWithoutCapture(const Use &Address) {
  const auto *Call = dyn_cast<CallInst>(Address.getUser());
  if (!Call)
    return isa<StoreInst>(Address.getUser()) &&
           Address.getOperandNo() == StoreInst::getPointerOperandIndex();
  return Call->isArgOperand(&Address) && Call->doesNotCapture(Address.getOperandNo());
}

bool canReplicate(const Draft &Kernel, const Usage &Uses) {
  return !Uses.Escapes &&
         (Uses.Reads.empty() || none_of(Uses.Writes, [&](const Instruction *Write) {
            return Kernel.scopeOf(*Write).Level > 0;
          }));
}

/// On AMD GPUs the stack has an address space of its own, which some uses insist on.
bool canMove(const AllocaInst &Variable) {
  return Variable.getAddressSpace() == 0 || all_of(Variable.users(), [](const User *Each) {
           return isa<AddrSpaceCastInst, LifetimeIntrinsic>(Each) || isCallOf(*Each, markers::Pin);
         });
}

void moveToSharedMemory(AllocaInst &Variable, bool Escapes) {
  Constant *Shared =
      addSharedVariable(*Variable.getModule(),
                        ArrayType::get(Type::getInt8Ty(Variable.getContext()), sizeOf(Variable)),
                        Variable.getAlign(), /*IsScratch=*/!Escapes);
  for (User *Each : make_early_inc_range(Variable.users())) {
    if (isa<AddrSpaceCastInst>(Each) && Each->getType() == Shared->getType())
      Each->replaceAllUsesWith(Shared);
    if (isa<AddrSpaceCastInst, LifetimeIntrinsic>(Each) && Each->use_empty())
      cast<Instruction>(Each)->eraseFromParent();
  }
  if (Variable.getType() == Shared->getType())
    Variable.replaceAllUsesWith(Shared);
  Variable.eraseFromParent();
}

} // namespace

void pin(AllocaInst &Variable) {
  IRBuilder<> Builder(Variable.getNextNode());
  if (!isPinned(Variable))
    Draft::call(Builder, markers::Pin, Builder.getVoidTy(), &Variable);
}

void unpin(AllocaInst &Variable) {
  for (User *Each : make_early_inc_range(Variable.users()))
    if (isCallOf(*Each, markers::Pin))
      cast<Instruction>(Each)->eraseFromParent();
}

bool isPinned(const Value &Object) {
  return isa<AllocaInst>(Object) &&
         any_of(Object.users(), [](const User *Each) { return isCallOf(*Each, markers::Pin); });
}

void pinVariables(Draft &Kernel) {
  // What does not fit stays with the general runtime's allocator.
  uint64_t Room = TeamVariableBytes;
  for (CallInst *Allocation : callsIn(Kernel.F, AllocateShared))
    if (const auto Bytes = fixedSizeOf(*Allocation); Bytes && *Bytes <= Room) {
      Room -= *Bytes;
      moveToStack(*Allocation);
    }
  for (Instruction &I : instructions(Kernel.F))
    if (auto *Variable = dyn_cast<AllocaInst>(&I); Variable && Variable->isStaticAlloca())
      pin(*Variable);
    else if (Variable)
      Kernel.refuse(I, "an array of run-time length is declared outside the parallel regions");
}

SmallVector<const Value *> objectsBehind(const Value &Address) {
  SmallVector<const Value *> Objects;
  getUnderlyingObjects(&Address, Objects, /*LI=*/nullptr, /*MaxLookup=*/0);
  return Objects;
}

bool isOnStack(const Value &Address) { return all_of(objectsBehind(Address), IsaPred<AllocaInst>); }

bool isRepeatable(const Draft &Kernel, const Instruction &I) {
  if (isa<AssumeInst, NoAliasScopeDeclInst, LifetimeIntrinsic>(I) || roleOf(I) != Role::None)
    return true;
  const auto *Call = dyn_cast<CallInst>(&I);
  if (I.isAtomic() || I.isVolatile() ||
      (Call && (Kernel.Reaches.Lanes.from(*Call) || Kernel.Reaches.Atomics.from(*Call) ||
                (Call->isInlineAsm() && Call->mayHaveSideEffects()))))
    return false;
  const auto Addresses = writtenBy(I);
  return Addresses && all_of(*Addresses, [](const Value *Each) { return isOnStack(*Each); });
}

Usage usageOf(const Draft &Kernel, AllocaInst &Variable) {
  Usage Found;
  SetVector<Value *> Addresses;
  Addresses.insert(&Variable);
  for (size_t Next = 0; Next < Addresses.size(); ++Next)
    for (const Use &Each : Addresses[Next]->uses()) {
      auto *By = cast<Instruction>(Each.getUser());
      const auto *Index = dyn_cast<GetElementPtrInst>(By);
      if (isa<LifetimeIntrinsic, ICmpInst>(By) || isCallOf(*By, markers::Pin))
        continue;
      Found.IsIndexed |= (Index && !Index->hasAllConstantIndices()) || isa<PHINode>(By) ||
                         (isa<CallInst>(By) && !isa<IntrinsicInst>(By));
      if (Index || isa<AddrSpaceCastInst, PHINode, SelectInst>(By)) {
        Addresses.insert(By);
        continue;
      }
      Found.All.push_back(By);
      if (onlyReads(Each)) {
        Found.Reads.push_back(By);
      } else if (mayWriteWithoutCapture(Each) && writesOnly(Kernel, *By, Variable)) {
        Found.Writes.push_back(By);
        if (!isa<StoreInst, MemIntrinsic>(By))
          Found.Reads.push_back(By);
      } else {
        Found.Escapes = true;
      }
    }
  return Found;
}

// A variable that holds another's address must go to registers before the other one can.
void replicateVariables(Draft &Kernel) {
  for (bool Changed = true; Changed;) {
    Kernel.simplify();
    Changed = false;
    for (CallInst *Allocation : callsIn(Kernel.F, AllocateShared))
      if (Kernel.scopeOf(*Allocation).By == Runner::Threads && staysInThread(*Allocation)) {
        moveToStack(*Allocation);
        Changed = true;
      }
    for (AllocaInst *Variable : pinnedVariables(Kernel))
      if (const Usage Uses = usageOf(Kernel, *Variable);
          Kernel.team().By == Runner::Threads ||
          (canReplicate(Kernel, Uses) &&
           (!Uses.IsIndexed || sizeOf(*Variable) <= MostReplicatedBytes))) {
        unpin(*Variable);
        Changed = true;
      }
  }
}

void shareVariables(Draft &Kernel) {
  const bool IsAlone = !Kernel.repeatsCode();
  for (AllocaInst *Variable : pinnedVariables(Kernel)) {
    const Usage Uses = usageOf(Kernel, *Variable);
    const uint64_t Bytes = sizeOf(*Variable);
    const bool Fits = Kernel.SharedBytes + Bytes <= MostSharedBytes;
    unpin(*Variable);
    if (Fits && canMove(*Variable) && (!IsAlone || Bytes > MostReplicatedBytes)) {
      Kernel.SharedBytes += alignTo(Bytes, Align(16));
      moveToSharedMemory(*Variable, Uses.Escapes);
    } else if (!IsAlone && !canReplicate(Kernel, Uses)) {
      Kernel.refuse(Uses.Writes.empty() ? *Variable : *Uses.Writes.front(),
                    Fits ? "a call writes a variable that must stay on the stack"
                         : "the team's variables do not fit its shared memory");
    }
  }
}

} // namespace ferry::passes
