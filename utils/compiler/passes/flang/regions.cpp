// Flang compiles every parallel region as if all threads ran the code around it: the region has no
// wrapper for workers to call, and its shared variables are on the stack of the thread that starts
// it. Where that code has effects of its own, this gives it to one main thread, as clang does.
#include "utils/compiler/passes/flang/regions.h"

#include "utils/compiler/passes/common/environment.h"
#include "utils/compiler/passes/common/parallel_calls.h"

#include <ferry/device_abi.h>

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace ferry::passes {
namespace {

using Functions = SmallSetVector<Function *, 8>;

/// \p Root and what it runs outside parallel regions, the bodies of loops included.
Functions sequentialCode(Function &Root) {
  Functions Found;
  Found.insert(&Root);
  for (size_t Next = 0; Next < Found.size(); ++Next)
    for (Instruction &I : instructions(*Found[Next])) {
      if (isCallOf(I, {StartRegion}))
        Found.insert(cast<CallInst>(I).getCalledFunction());
      else if (isa<CallInst>(I))
        for (Value *Operand : I.operands())
          if (auto *Callee = dyn_cast<Function>(Operand))
            Found.insert(Callee);
    }
  return Found;
}

bool isRegionStart(const Function *F) { return F->getName() == StartRegion; }

/// A procedure of another file may start a region.
bool isForeignProcedure(const Function *F) {
  const StringRef Name = F->getName();
  return F->isDeclaration() && !F->isIntrinsic() && !Name.starts_with("__") &&
         !Name.starts_with("omp_") && !Name.starts_with("_Fortran") && Name != "malloc" &&
         Name != "free";
}

bool isSpmd(Function &Kernel) {
  return !Environment::isOfRegion(Kernel) ||
         !(Environment(Kernel).get(Environment::Mode) & abi::Generic);
}

/// Flang's generic-SPMD mode would have every thread repeat the code outside regions.
void makeGeneric(Function &Kernel) {
  Environment(Kernel).set(Environment::Mode, abi::Generic);
  if (GlobalVariable *Mode =
          Kernel.getParent()->getNamedGlobal(Kernel.getName().str() + "_exec_mode"))
    Mode->setInitializer(ConstantInt::get(Mode->getValueType(), abi::Generic));
}

/// A body's only capture is a struct, whose fields it loads when it starts.
uint64_t capturedBytes(const Function &Body) {
  constexpr unsigned CaptureIndex = 2;
  if (Body.arg_size() > CaptureIndex)
    for (const User *Use : Body.getArg(CaptureIndex)->users())
      if (const auto *Field = dyn_cast<GetElementPtrInst>(Use))
        return Body.getDataLayout().getTypeAllocSize(Field->getSourceElementType());
  return 0;
}

/// Whether the address may reach a region. What flang passes to the runtime and to the functions
/// that it outlines are lists of addresses, which only the caller's thread reads.
bool mayBeShared(const Value &Address) {
  return any_of(Address.users(), [&](const User *Use) {
    if (isa<AddrSpaceCastInst, GetElementPtrInst>(Use))
      return mayBeShared(*Use);
    if (const auto *Store = dyn_cast<StoreInst>(Use))
      return Store->getValueOperand() == &Address;
    if (const auto *Call = dyn_cast<CallInst>(Use)) {
      const StringRef Callee = Call->getCalledOperand()->getName();
      return !Callee.starts_with("llvm.") && !Callee.starts_with("__kmpc_") &&
             !Callee.starts_with("_Fortran") && !Callee.contains("..omp_par");
    }
    return !isa<LoadInst>(Use);
  });
}

/// On AMD GPUs the stack has its own address space, out of which flang casts each of the program's
/// variables. What it does not cast is its own scaffolding.
bool isProgramsVariable(const AllocaInst &Variable) {
  return Variable.getAddressSpace() == 0 || all_of(Variable.users(), IsaPred<AddrSpaceCastInst>);
}

/// Returns the first block of a kernel that only its main thread runs, and moves there what flang
/// does before the prologue: it stores the parameters in variables.
BasicBlock *startOfMainThread(Function &Kernel) {
  BasicBlock &Entry = Kernel.getEntryBlock();
  BasicBlock *Start = Entry.getTerminator()->getSuccessor(0);
  const BasicBlock::iterator First = Start->begin();
  for (Instruction &I : make_early_inc_range(Entry)) {
    if (isCallOf(I, {"__kmpc_target_init"}))
      break;
    if (!isa<AllocaInst, AddrSpaceCastInst>(I))
      I.moveBefore(*Start, First);
  }
  return Start;
}

void shareVariables(Function &F) {
  const bool IsKernel = F.hasKernelCallingConv();
  BasicBlock *Start = IsKernel ? startOfMainThread(F) : &F.getEntryBlock();
  SmallVector<AllocaInst *> Variables;
  SmallVector<Instruction *> Exits;
  for (Instruction &I : instructions(F)) {
    auto *Variable = dyn_cast<AllocaInst>(&I);
    if (Variable && (isa<ConstantInt>(Variable->getArraySize()) || I.getParent() == Start) &&
        isProgramsVariable(*Variable) && mayBeShared(*Variable))
      Variables.push_back(Variable);
    if (IsKernel ? isCallOf(I, {"__kmpc_target_deinit"}) : isa<ReturnInst>(I))
      Exits.push_back(&I);
  }

  for (AllocaInst *Variable : Variables) {
    IRBuilder<> Builder(Start,
                        Variable->getParent() == Start ? Variable->getIterator() : Start->begin());
    Value *Bytes = Builder.CreateMul(
        Builder.getInt64(F.getDataLayout().getTypeAllocSize(Variable->getAllocatedType())),
        Builder.CreateZExt(Variable->getArraySize(), Builder.getInt64Ty()));
    Value *Block = allocateShared(Builder, Bytes);
    if (Variable->getAddressSpace() == 0)
      Variable->replaceAllUsesWith(Block);
    for (User *Cast : make_early_inc_range(Variable->users())) {
      Cast->replaceAllUsesWith(Block);
      cast<Instruction>(Cast)->eraseFromParent();
    }
    Variable->eraseFromParent();
    for (Instruction *Exit : Exits) {
      Builder.SetInsertPoint(Exit);
      freeShared(Builder, Block, Bytes);
    }
  }
}

} // namespace

bool mendGenericKernels(Module &M) {
  Functions OnMainThread;
  for (Function &F : M) {
    if (F.isDeclaration() || F.getName().contains("..omp_par") ||
        (F.hasKernelCallingConv() && isSpmd(F)))
      continue;
    const Functions Code = sequentialCode(F);
    const bool IsKernel = F.hasKernelCallingConv();
    if (IsKernel)
      makeGeneric(F);
    if (none_of(Code, isRegionStart) && none_of(Code, isForeignProcedure))
      continue;
    for (Function *Part : Code)
      if (Part == &F || Part->getName().contains("..omp_par"))
        OnMainThread.insert(Part);
  }
  for (Function *F : OnMainThread) {
    shareVariables(*F);
    for (Instruction &I : instructions(*F))
      if (isCallOf(I, {StartRegion}))
        openToWorkers(cast<CallInst>(I),
                      capturedBytes(*cast<Function>(I.getOperand(RegionArgument::Body))));
  }
  return true;
}

bool markReductionsInRegions(Module &M) {
  Function *Start = M.getFunction(StartRegion);
  Function *Reduce = M.getFunction("__kmpc_nvptx_teams_reduce_nowait_v2");
  if (!Start || !Reduce)
    return false;
  Functions InRegions;
  for (User *Call : Start->users())
    InRegions.insert_range(sequentialCode(*cast<Function>(Call->getOperand(RegionArgument::Body))));
  Reduce->replaceUsesWithIf(
      M.getOrInsertFunction("__ferry_teams_reduce_in_region", Reduce->getFunctionType())
          .getCallee(),
      [&](Use &U) { return InRegions.contains(cast<CallInst>(U.getUser())->getFunction()); });
  return true;
}

} // namespace ferry::passes
