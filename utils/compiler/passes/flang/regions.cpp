// Flang compiles every parallel region as if all threads ran the code around it: the region has no
// wrapper for workers to call, and its shared variables are on the stack of the thread that starts
// it. Where that code has effects of its own, this gives it to one main thread, as clang does.
#include "utils/compiler/passes/flang/regions.h"

#include "utils/compiler/passes/common/calls.h"

#include <ferry/device_abi.h>

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace ferry::passes {
namespace {

using Functions = SmallSetVector<Function *, 8>;

constexpr StringRef StartRegion = "__kmpc_parallel_60";
enum RegionArgument : uint8_t { BodyArgument = 5, WrapperArgument, CapturesArgument };
/// The fields of abi::KernelEnvironment's first member.
enum EnvironmentField : uint8_t { ModeField = 2, MaxThreadsField = 4 };
constexpr int64_t MaxBlockSize = 1024;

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

class Kernel {
public:
  explicit Kernel(Function &F)
      : F(F),
        Environment(F.getParent()->getNamedGlobal(F.getName().str() + "_kernel_environment")) {}

  bool isSpmd() const { return !Environment || !(field(ModeField) & ferry::abi::Generic); }

  /// Flang's generic-SPMD mode would have every thread repeat the code outside regions.
  void makeGeneric() {
    setField(ModeField, ferry::abi::Generic);
    if (GlobalVariable *Mode = F.getParent()->getNamedGlobal(F.getName().str() + "_exec_mode"))
      Mode->setInitializer(ConstantInt::get(Mode->getValueType(), ferry::abi::Generic));
  }

  /// Flang caps the block at the size of the largest region.
  void addMainWarp() {
    if (field(MaxThreadsField) <= 0)
      return;
    const bool IsWide =
        F.getFnAttribute("target-features").getValueAsString().contains("+wavefrontsize64");
    const int64_t Threads = std::min(field(MaxThreadsField) + (IsWide ? 64 : 32), MaxBlockSize);
    setField(MaxThreadsField, Threads);
    const std::string Count = std::to_string(Threads);
    F.addFnAttr("omp_target_thread_limit", Count);
    if (F.getParent()->getTargetTriple().isNVPTX())
      F.addFnAttr("nvvm.maxntid", Count);
    else
      F.addFnAttr("amdgpu-flat-work-group-size", "1," + Count);
  }

private:
  Constant *configuration() const { return Environment->getInitializer()->getAggregateElement(0U); }

  int64_t field(EnvironmentField Index) const {
    return cast<ConstantInt>(configuration()->getAggregateElement(Index))->getSExtValue();
  }

  void setField(EnvironmentField Index, int64_t New) {
    Type *Integer = configuration()->getAggregateElement(Index)->getType();
    Environment->setInitializer(cast<Constant>(ConstantFolder().FoldInsertValue(
        Environment->getInitializer(), ConstantInt::get(Integer, New), {0, Index})));
  }

  Function &F;
  GlobalVariable *Environment;
};

Value *allocateShared(IRBuilder<> &Builder, Value *Bytes) {
  CallInst *Block = callRuntime(Builder, "__kmpc_alloc_shared", Builder.getPtrTy(), Bytes);
  Block->addRetAttr(Attribute::getWithAlignment(Builder.getContext(), Align(16)));
  return Block;
}

void freeShared(IRBuilder<> &Builder, Value *Block, Value *Bytes) {
  callRuntime(Builder, "__kmpc_free_shared", Builder.getVoidTy(), {Block, Bytes});
}

/// What a worker calls: it fetches the captures, and passes them to \p Body.
Function *wrapperOf(Function &Body) {
  Module &M = *Body.getParent();
  IRBuilder<> Builder(M.getContext());
  Type *Pointer = Builder.getPtrTy();
  Function *Wrapper = Function::Create(
      FunctionType::get(Builder.getVoidTy(), {Builder.getInt16Ty(), Builder.getInt32Ty()}, false),
      GlobalValue::InternalLinkage, Body.getName() + "_wrapper", M);
  Wrapper->addFnAttrs(AttrBuilder(M.getContext(), Body.getAttributes().getFnAttrs()));
  Builder.SetInsertPoint(BasicBlock::Create(M.getContext(), "", Wrapper));
  const auto Local = [&](Value *Initial) {
    Value *Slot = Builder.CreateAddrSpaceCast(Builder.CreateAlloca(Initial->getType()), Pointer);
    Builder.CreateStore(Initial, Slot);
    return Slot;
  };
  SmallVector<Value *> Arguments = {Local(Wrapper->getArg(1)), Local(Builder.getInt32(0))};
  Value *Slot = Local(Constant::getNullValue(Pointer));
  Builder.CreateCall(
      M.getOrInsertFunction("__kmpc_get_shared_variables", Builder.getVoidTy(), Pointer), Slot);
  Value *Captures = Builder.CreateLoad(Pointer, Slot);
  for (unsigned I = 0; Arguments.size() < Body.arg_size(); ++I)
    Arguments.push_back(
        Builder.CreateLoad(Pointer, Builder.CreateConstGEP1_32(Pointer, Captures, I)));
  Builder.CreateCall(&Body, Arguments);
  Builder.CreateRetVoid();
  return Wrapper;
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

void openToWorkers(CallInst &Start) {
  auto &Body = *cast<Function>(Start.getArgOperand(BodyArgument));
  Start.setArgOperand(WrapperArgument, wrapperOf(Body));
  IRBuilder<> Builder(&Start);
  ConstantInt *Bytes = Builder.getInt64(capturedBytes(Body));
  if (Bytes->isZero())
    return;
  Value *Captures = Start.getArgOperand(CapturesArgument);
  Value *Copy = allocateShared(Builder, Bytes);
  Builder.CreateMemCpy(Copy, {}, Builder.CreateLoad(Builder.getPtrTy(), Captures), {}, Bytes);
  Builder.CreateStore(Copy, Captures);
  Builder.SetInsertPoint(Start.getNextNode());
  freeShared(Builder, Copy, Bytes);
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
             !Callee.contains("..omp_par");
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
        (F.hasKernelCallingConv() && Kernel(F).isSpmd()))
      continue;
    const Functions Code = sequentialCode(F);
    const bool IsKernel = F.hasKernelCallingConv();
    if (IsKernel)
      Kernel(F).makeGeneric();
    if (none_of(Code, isRegionStart) && (!IsKernel || none_of(Code, isForeignProcedure)))
      continue;
    if (IsKernel)
      Kernel(F).addMainWarp();
    for (Function *Part : Code)
      if (Part == &F || Part->getName().contains("..omp_par"))
        OnMainThread.insert(Part);
  }
  for (Function *F : OnMainThread) {
    shareVariables(*F);
    for (Instruction &I : instructions(*F))
      if (isCallOf(I, {StartRegion}))
        openToWorkers(cast<CallInst>(I));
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
    InRegions.insert_range(sequentialCode(*cast<Function>(Call->getOperand(BodyArgument))));
  Reduce->replaceUsesWithIf(
      M.getOrInsertFunction("__ferry_teams_reduce_in_region", Reduce->getFunctionType())
          .getCallee(),
      [&](Use &U) { return InRegions.contains(cast<CallInst>(U.getUser())->getFunction()); });
  return true;
}

bool exposeRegionsInLoops(Module &M) {
  for (Function &Loop : M) {
    StringRef Name = Loop.getName();
    if (!Name.consume_front("__kmpc_") || !Name.contains("_static_loop_"))
      continue;
    for (User *Use : make_early_inc_range(Loop.users())) {
      auto *Call = cast<CallInst>(Use);
      const Functions Body = sequentialCode(*cast<Function>(Call->getArgOperand(1)));
      if (any_of(Body, isRegionStart) || any_of(Body, isForeignProcedure))
        Call->setCalledFunction(
            M.getOrInsertFunction(("__ferry_" + Name).str(), Loop.getFunctionType()));
    }
  }
  return true;
}

} // namespace ferry::passes
