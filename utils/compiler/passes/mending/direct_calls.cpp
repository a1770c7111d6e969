#include "utils/compiler/passes/mending/direct_calls.h"

#include "utils/compiler/passes/common/calls.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/CallPromotionUtils.h>

using namespace llvm;

namespace ferry::passes {
namespace {

/// With up to this many threads on a multiprocessor, each can have all 255 registers.
constexpr uint64_t UnconstrainedThreads = 256;

bool limitsRegisters(const Function &Kernel) {
  uint64_t Threads = Kernel.getFnAttributeAsParsedInteger("nvvm.minctasm", 1);
  for (const StringRef Bound : {"nvvm.maxntid", "nvvm.reqntid"})
    for (const StringRef Extent : split(Kernel.getFnAttribute(Bound).getValueAsString(), ','))
      if (uint64_t Along = 0; to_integer(Extent, Along))
        Threads *= Along;
  return Threads > UnconstrainedThreads || Kernel.hasFnAttribute("nvvm.maxnreg");
}

/// Leaves \p Original as an address that nothing calls, and gives a function with its code.
Function *separateCode(Function &Original) {
  Function *Code = Function::Create(Original.getFunctionType(), GlobalValue::InternalLinkage,
                                    Original.getName() + "_code", Original.getParent());
  Code->setAttributes(Original.getAttributes());
  Code->setCallingConv(Original.getCallingConv());
  Code->setSubprogram(Original.getSubprogram());
  Original.setSubprogram(nullptr);
  Code->splice(Code->end(), &Original);
  for (auto [Old, New] : zip(Original.args(), Code->args()))
    Old.replaceAllUsesWith(&New);
  for (CallInst *Call : callsOf(Original))
    Call->setCalledFunction(Code);
  IRBuilder<> Builder(BasicBlock::Create(Original.getContext(), "", &Original));
  Builder.CreateIntrinsic(Intrinsic::trap, {});
  Builder.CreateUnreachable();
  return Code;
}

/// From a function's address to its code.
using Targets = MapVector<Function *, Function *>;

/// Defines a function with the parameters of \p Model and then a pointer, which it calls.
Function *defineDispatch(const CallInst &Model, const Targets &Known) {
  FunctionType *Type = Model.getFunctionType();
  SmallVector<llvm::Type *> Parameters;
  for (const Value *Each : Model.args())
    Parameters.push_back(Each->getType());
  Parameters.push_back(Model.getCalledOperand()->getType());
  const Function &Caller = *Model.getFunction();
  Function *Dispatch = Function::Create(FunctionType::get(Type->getReturnType(), Parameters, false),
                                        GlobalValue::InternalLinkage, "__ferry_dispatch",
                                        const_cast<Module *>(Caller.getParent()));
  Dispatch->setAttributes(Model.getAttributes().removeFnAttributes(Caller.getContext()));
  Dispatch->setConvergent();
  for (const StringRef Name : {"target-cpu", "target-features"})
    if (Caller.hasFnAttribute(Name))
      Dispatch->addFnAttr(Caller.getFnAttribute(Name));
  SmallVector<Value *> Arguments(make_pointer_range(Dispatch->args()));
  Value *Pointer = Arguments.pop_back_val();
  IRBuilder<> Builder(BasicBlock::Create(Caller.getContext(), "", Dispatch));
  for (const auto &[Address, Code] : Known) {
    if (!isLegalToPromote(Model, Code))
      continue;
    auto *Match = BasicBlock::Create(Caller.getContext(), "", Dispatch);
    auto *Next = BasicBlock::Create(Caller.getContext(), "", Dispatch);
    Builder.CreateCondBr(Builder.CreateICmpEQ(Pointer, Address), Match, Next);
    Builder.SetInsertPoint(Match);
    CallInst *Call = Builder.CreateCall(Type, Pointer, Arguments);
    Call->setAttributes(Model.getAttributes());
    Builder.CreateRet(Type->getReturnType()->isVoidTy() ? nullptr : Call);
    promoteCall(*Call, Code);
    Builder.SetInsertPoint(Next);
  }
  Builder.CreateIntrinsic(Intrinsic::trap, {});
  Builder.CreateUnreachable();
  return Dispatch;
}

} // namespace

bool matchCallsToCallees(Module &M) {
  bool Changed = false;
  for (Function &F : M)
    for (Use &Each : make_early_inc_range(F.uses()))
      if (auto *Call = dyn_cast<CallInst>(Each.getUser());
          Call && Call->isCallee(&Each) && Call->getFunctionType() != F.getFunctionType() &&
          isLegalToPromote(*Call, &F)) {
        promoteCall(*Call, &F);
        Changed = true;
      }
  return Changed;
}

bool callDirectlyInLargeBlocks(Module &M) {
  FunctionSet Callers;
  SmallVector<CallInst *> Calls;
  for (Function &F : M)
    for (Instruction &I : instructions(F))
      if (auto *Call = dyn_cast<CallInst>(&I); Call && Call->isIndirectCall()) {
        Calls.push_back(Call);
        Callers.insert(&F);
      }
  for (size_t Next = 0; Next < Callers.size(); ++Next)
    addUsers(*Callers[Next], Callers);
  if (none_of(make_pointee_range(Callers), limitsRegisters))
    return false;

  Targets Known;
  for (Function &F : M)
    if (!F.hasKernelCallingConv() && !F.isIntrinsic() && F.hasAddressTaken())
      Known[&F] = &F;
  for (auto &[Address, Code] : Known)
    if (!Address->isDeclaration())
      Code = separateCode(*Address);
  // Calls of one type may differ in how they pass their arguments.
  DenseMap<std::pair<FunctionType *, AttributeList>, Function *> Dispatches;
  for (CallInst *Call : Calls) {
    Function *&Dispatch = Dispatches[{Call->getFunctionType(), Call->getAttributes()}];
    if (!Dispatch)
      Dispatch = defineDispatch(*Call, Known);
    SmallVector<Value *> Arguments(Call->args());
    Arguments.push_back(Call->getCalledOperand());
    CallInst *Direct = IRBuilder<>(Call).CreateCall(Dispatch, Arguments);
    Direct->setAttributes(Call->getAttributes());
    Call->replaceAllUsesWith(Direct);
    Call->eraseFromParent();
  }
  return true;
}

} // namespace ferry::passes
