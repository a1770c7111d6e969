#include "utils/compiler/passes/common/parallel_calls.h"

using namespace llvm;

namespace ferry::passes {
namespace {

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
  loadCaptures(Builder, Body, Captures, Arguments);
  Builder.CreateCall(&Body, Arguments);
  Builder.CreateRetVoid();
  return Wrapper;
}

} // namespace

Value *allocateShared(IRBuilder<> &Builder, Value *Bytes) {
  CallInst *Block = callRuntime(Builder, "__kmpc_alloc_shared", Builder.getPtrTy(), Bytes);
  Block->addRetAttr(Attribute::getWithAlignment(Builder.getContext(), Align(16)));
  return Block;
}

void freeShared(IRBuilder<> &Builder, Value *Block, Value *Bytes) {
  callRuntime(Builder, "__kmpc_free_shared", Builder.getVoidTy(), {Block, Bytes});
}

void loadCaptures(IRBuilder<> &Builder, const Function &Body, Value *Captures,
                  SmallVectorImpl<Value *> &Arguments) {
  for (const Argument &Each : drop_begin(Body.args(), 2))
    Arguments.push_back(
        Builder.CreateLoad(Each.getType(), Builder.CreateConstGEP1_32(Builder.getPtrTy(), Captures,
                                                                      Each.getArgNo() - 2)));
}

void openToWorkers(CallInst &Start, uint64_t Bytes) {
  Start.setArgOperand(RegionArgument::Wrapper,
                      wrapperOf(*cast<Function>(Start.getArgOperand(RegionArgument::Body))));
  if (Bytes == 0)
    return;
  IRBuilder<> Builder(&Start);
  Value *Captures = Start.getArgOperand(RegionArgument::Captures);
  Value *Copy = allocateShared(Builder, Builder.getInt64(Bytes));
  Builder.CreateMemCpy(Copy, {}, Builder.CreateLoad(Builder.getPtrTy(), Captures), {}, Bytes);
  Builder.CreateStore(Copy, Captures);
  Builder.SetInsertPoint(Start.getNextNode());
  freeShared(Builder, Copy, Builder.getInt64(Bytes));
}

} // namespace ferry::passes
