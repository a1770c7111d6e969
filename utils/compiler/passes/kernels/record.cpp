#include "utils/compiler/passes/kernels/record.h"

#include <llvm/ADT/SmallVectorExtras.h>

using namespace llvm;

namespace ferry::passes {
namespace {

Value *shuffled(IRBuilder<> &Builder, Value *Own, Value *Offset) {
  Type *Shape = Own->getType();
  if (Shape->isAggregateType()) {
    const uint64_t Count =
        Shape->isArrayTy() ? Shape->getArrayNumElements() : Shape->getStructNumElements();
    Value *All = PoisonValue::get(Shape);
    for (unsigned Index = 0; Index < Count; ++Index)
      All = Builder.CreateInsertValue(
          All, shuffled(Builder, Builder.CreateExtractValue(Own, Index), Offset), Index);
    return All;
  }
  constexpr unsigned Word = 32;
  const unsigned Bits = Builder.GetInsertBlock()->getDataLayout().getTypeSizeInBits(Shape);
  const unsigned Count = divideCeil(Bits, Word);
  Type *Exact = Builder.getIntNTy(Bits), *Padded = Builder.getIntNTy(Count * Word);
  Value *Words =
      Builder.CreateBitCast(Builder.CreateZExt(Builder.CreateBitOrPointerCast(Own, Exact), Padded),
                            FixedVectorType::get(Builder.getInt32Ty(), Count));
  for (uint64_t Index = 0; Index < Count; ++Index)
    Words = Builder.CreateInsertElement(
        Words,
        callRuntime(Builder, "__ferry_shuffle_down", Builder.getInt32Ty(),
                    {Builder.CreateExtractElement(Words, Index), Offset}),
        Index);
  return Builder.CreateBitOrPointerCast(
      Builder.CreateTrunc(Builder.CreateBitCast(Words, Padded), Exact), Shape);
}

} // namespace

Record::Record(Draft &Kernel, StructType *Fields, Combiner Combined)
    : Kernel(Kernel), Fields(Fields),
      Partials(Kernel.addScratch(
          ArrayType::get(Fields, divideCeil(Kernel.BlockLimit, warpSizeOf(Kernel.F))))) {
  IRBuilder<> Body(Kernel.F.getContext());
  Type *Void = Body.getVoidTy(), *Pointer = Body.getPtrTy();
  const auto Load = [&](Function *In, unsigned Index) {
    return Body.CreateLoad(Fields, In->getArg(Index));
  };
  const auto Finish = [&](Function *In, Value *Result) {
    Body.CreateStore(Result, In->getArg(0));
    Body.CreateRetVoid();
  };
  Copy = define(Body, Void, {Pointer, Pointer});
  Finish(Copy, Load(Copy, 1));
  Combine = define(Body, Void, {Pointer, Pointer});
  Value *Left = Load(Combine, 0);
  Finish(Combine, Combined(Body, Left, Load(Combine, 1)));
  Shuffle = define(Body, Void, {Pointer, Pointer, Body.getInt32Ty()});
  Finish(Shuffle, shuffled(Body, Load(Shuffle, 1), Shuffle->getArg(2)));
}

Function *Record::define(IRBuilder<> &Body, Type *Result, ArrayRef<Type *> Parameters) const {
  Function *Made =
      Function::Create(FunctionType::get(Result, Parameters, /*isVarArg=*/false),
                       GlobalValue::InternalLinkage, "ferry_record", Kernel.F.getParent());
  Made->addFnAttr(Attribute::AlwaysInline);
  Made->setConvergent();
  copyTarget(Kernel.F, *Made);
  Body.SetInsertPoint(BasicBlock::Create(Made->getContext(), "", Made));
  return Made;
}

CallInst *Record::callThrough(IRBuilder<> &Builder, StringRef Name, Type *Result, Value *Own,
                              ArrayRef<Value *> Others) const {
  SmallVector<Value *> Outer{Partials, Own};
  append_range(Outer, Others);
  IRBuilder<> Body(Builder.getContext());
  auto *Both = StructType::get(Fields, Builder.getInt1Ty());
  Function *Wrapper =
      define(Body, Both, map_to_vector(Outer, [](Value *Each) { return Each->getType(); }));
  Value *Slot = addLocal(*Wrapper, Fields);
  Body.CreateStore(Wrapper->getArg(1), Slot);
  SmallVector<Value *> Inner{Slot,
                             addLocal(*Wrapper, Fields),
                             Wrapper->getArg(0),
                             Body.getInt32(Wrapper->getDataLayout().getTypeAllocSize(Fields)),
                             Copy,
                             Combine,
                             Shuffle};
  append_range(Inner, make_pointer_range(drop_begin(Wrapper->args(), 2)));
  Value *Said = callRuntime(Body, Name, Result, Inner);
  Value *const Results[] = {Body.CreateLoad(Fields, Slot),
                            Result->isVoidTy() ? Body.getTrue() : Said};
  Body.CreateAggregateRet(Results, std::size(Results));
  return Builder.CreateCall(Wrapper, Outer);
}

void Record::publish(IRBuilder<> &Builder, Value *Own) const {
  giveRole(
      callThrough(Builder, "__ferry_publish", Builder.getVoidTy(), Own, Draft::threads(Builder)),
      Role::Publish);
}

Value *Record::fold(IRBuilder<> &Builder) const {
  CallInst *Call = callThrough(Builder, "__ferry_fold", Builder.getVoidTy(),
                               PoisonValue::get(Fields), Draft::threads(Builder));
  return Builder.CreateExtractValue(giveRole(Call, Role::Fold), 0);
}

std::pair<Value *, Value *> Record::reduceTeams(IRBuilder<> &Builder, Value *Own,
                                                Value *CompiledCapacity) const {
  Kernel.RecordBytes =
      std::max<uint64_t>(Kernel.RecordBytes, Kernel.F.getDataLayout().getTypeAllocSize(Fields));
  Value *Threads = Draft::threads(Builder);
  CallInst *Call = callThrough(Builder, "__ferry_reduce_teams", Builder.getInt1Ty(), Own,
                               {Kernel.AllHoldParts ? Threads : Builder.getInt32(1), Threads,
                                Builder.CreateAddrSpaceCast(Kernel.F.getArg(0), Builder.getPtrTy()),
                                CompiledCapacity});
  giveRole(Call, Role::Publish);
  Value *Total = Builder.CreateExtractValue(Call, 0);
  return {Total, Builder.CreateExtractValue(Call, 1)};
}

} // namespace ferry::passes
