#include "utils/compiler/passes/flang/fixes.h"

#include "utils/compiler/passes/common/calls.h"
#include "utils/compiler/passes/common/notes.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace ferry::passes {
namespace {

/// Flang lets all lanes of a wavefront into `critical` at once, where they would wait for each
/// other for ever. As a simple lock, it gets the remedy of lock_step.cpp.
void lockInsteadOf(Module &M, StringRef Critical, StringRef Routine) {
  Function *Old = M.getFunction(Critical);
  if (!Old)
    return;
  for (User *Use : make_early_inc_range(Old->users())) {
    auto *Call = cast<CallInst>(Use);
    IRBuilder<> Builder(Call);
    Builder.CreateCall(M.getOrInsertFunction(Routine, Builder.getVoidTy(), Builder.getPtrTy()),
                       Call->getArgOperand(2));
    Call->eraseFromParent();
  }
}

/// PTX has no dots in names. This gives the lock of each `critical` the name that clang would.
void renameLocks(Module &M) {
  for (GlobalVariable &Lock : M.globals())
    if (StringRef Name = Lock.getName();
        Name.consume_front(".gomp_critical_user_") && Name.consume_back(".var"))
      Lock.setName(("_gomp_critical_user_" + Name + "$var").str());
}

/// Flang copies a kernel's attributes to the functions that it outlines. And any function may reach
/// a barrier, so the optimizer must not copy a call into both arms of a branch.
void mendAttributes(Module &M) {
  for (Function &F : M) {
    if (F.isIntrinsic())
      continue;
    F.setConvergent();
    // Flang promises that no procedure hands an address on, but a region's threads get them.
    if (!F.getName().starts_with("__") && !F.getName().starts_with("_Fortran"))
      for (Argument &Each : F.args())
        Each.removeAttr(Attribute::Captures);
    if (!F.hasKernelCallingConv())
      for (const StringRef Name :
           {"amdgpu-flat-work-group-size", "amdgpu-max-num-workgroups", "nvvm.maxntid",
            "nvvm.maxclusterrank", "omp_target_num_teams", "omp_target_thread_limit"})
        F.removeFnAttr(Name);
  }
}

/// An AMD image would keep every procedure, and with it calls that no kernel makes.
void hideProcedures(Module &M) {
  for (Function &F : M)
    if (!F.isDeclaration() && !F.hasLocalLinkage() && !F.hasKernelCallingConv())
      F.setVisibility(GlobalValue::HiddenVisibility);
}

/// The back end reports the calls that are left when the program is linked.
/// Flang's code for these would give wrong results, whatever the runtime did.
void refuseMiscompiledConstructs(Module &M) {
  const auto IsDescriptor = [](const Instruction &I) {
    const auto *Variable = dyn_cast<AllocaInst>(&I);
    const auto *Fields = Variable ? dyn_cast<StructType>(Variable->getAllocatedType()) : nullptr;
    // An address and the size of an element; a derived type's fields would have a name.
    return Fields && Fields->isLiteral() && Fields->getNumElements() > 2 &&
           Fields->getElementType(0)->isPointerTy();
  };
  const auto ShufflesDescriptor = [&](const Function &F) {
    return F.getName().starts_with("_omp_reduction_shuffle") &&
           any_of(instructions(F), IsDescriptor);
  };
  if (any_of(M, ShufflesDescriptor))
    M.getContext().emitError(
        "flang 22 miscompiles a declared reduction of an array, allocatable or pointer "
        "on a GPU; use an intrinsic operator, or reduce into plain scalars");
  if (M.getFunction("__kmpc_ordered"))
    M.getContext().emitError("flang 22 does not schedule a loop with `ordered` on a GPU; move the "
                             "ordered part to a serial loop");
}

/// Some of flang's calls to the runtime have no line. A region's body that is inlined through one
/// would keep lines of the wrong function, which stops the link.
void giveCallsLines(Module &M) {
  for (Function &F : M)
    for (Instruction &I : instructions(F))
      if (F.getSubprogram() && isa<CallInst>(I) && !I.getDebugLoc())
        I.setDebugLoc(DILocation::get(M.getContext(), 0, 0, F.getSubprogram()));
}

/// Flang passes that of a pointer. The true one is that of the value in its temporary.
uint64_t sizeOfAtomic(const CallInst &Call) {
  for (const User *Each : Call.getArgOperand(2)->users())
    if (isa<LoadInst, StoreInst>(Each) && getLoadStorePointerOperand(Each) == Call.getArgOperand(2))
      return Call.getDataLayout().getTypeStoreSize(getLoadStoreType(Each));
  return cast<ConstantInt>(Call.getArgOperand(0))->getZExtValue();
}

/// \p Temporary is a parameter of a call of libatomic's.
void makeOwn(Use &Temporary, uint64_t Bytes) {
  Function &F = *cast<Instruction>(Temporary.getUser())->getFunction();
  IRBuilder<> Builder(&*F.getEntryBlock().getFirstInsertionPt());
  Value *Given = Temporary;
  if (isa<LoadInst>(Given)) {
    AllocaInst *Own = Builder.CreateAlloca(ArrayType::get(Builder.getInt8Ty(), Bytes));
    Own->setAlignment(Align(16));
    Given->replaceAllUsesWith(Builder.CreateAddrSpaceCast(Own, Given->getType()));
  }
}

} // namespace

bool mendMappers(Module &M) {
  for (Function &F : M) {
    StringRef Name = F.getName();
    if (!Name.starts_with(".omp_mapper."))
      continue;
    for (Instruction &I : make_early_inc_range(instructions(F)))
      if (auto *Variable = dyn_cast<AllocaInst>(&I);
          Variable && isa<Constant>(Variable->getArraySize()))
        Variable->moveBefore(F.getEntryBlock().begin());
    if (Function *Whole = Name.consume_back(notes::MapperStandIn) ? M.getFunction(Name) : nullptr)
      F.replaceAllUsesWith(Whole);
  }
  return true;
}

bool mendAtomicCalls(Module &M) {
  for (const StringRef Name :
       {"__atomic_load", "__atomic_store", "__atomic_exchange", "__atomic_compare_exchange"}) {
    Function *Old = M.getFunction(Name);
    if (!Old)
      continue;
    Old->setName("");
    for (CallInst *Call : callsOf(*Old)) {
      IRBuilder<> Builder(Call);
      const uint64_t Bytes = sizeOfAtomic(*Call);
      Call->setArgOperand(0, Builder.getInt64(Bytes));
      SmallVector<Value *> Arguments;
      for (Use &Each : Call->args()) {
        const bool IsPointer = Each->getType()->isPointerTy();
        if (IsPointer && Each.getOperandNo() > 1)
          makeOwn(Each, Bytes);
        Arguments.push_back(IsPointer ? Builder.CreateAddrSpaceCast(Each, Builder.getPtrTy())
                                      : Each.get());
      }
      Call->replaceAllUsesWith(callRuntime(Builder, Name, Call->getType(), Arguments));
      Call->eraseFromParent();
    }
    Old->eraseFromParent();
  }
  return true;
}

bool mendFlangCalls(Module &M) {
  refuseMiscompiledConstructs(M);
  // Flang's code does not look whether the heap had room, or whether a block is from there.
  for (const auto &[Name, Checked] :
       {std::pair("malloc", "__ferry_fortran_allocate"), std::pair("free", "__ferry_fortran_free")})
    if (Function *Plain = M.getFunction(Name); Plain && Plain->isDeclaration())
      Plain->replaceAllUsesWith(
          M.getOrInsertFunction(Checked, Plain->getFunctionType()).getCallee());
  if (M.getTargetTriple().isAMDGCN()) {
    lockInsteadOf(M, "__kmpc_critical", "omp_set_lock");
    lockInsteadOf(M, "__kmpc_critical_with_hint", "omp_set_lock");
    lockInsteadOf(M, "__kmpc_end_critical", "omp_unset_lock");
  } else {
    renameLocks(M);
  }
  return true;
}

bool mendFlangFunctions(Module &M) {
  mendAttributes(M);
  hideProcedures(M);
  giveCallsLines(M);
  return true;
}

} // namespace ferry::passes
