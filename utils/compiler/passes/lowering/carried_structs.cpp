#include "utils/compiler/passes/lowering/carried_structs.h"

#include "utils/compiler/passes/common/exports.h"
#include "utils/compiler/passes/common/notes.h"

#include <ferry/compiler_abi.h>

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace ferry::passes {
namespace {

/// Its value is the size, which the optimizer may drop from the parameter's own attributes.
constexpr const char *PrivateAttribute = "ferry-private";
/// For one kernel. Every GPU takes four times as much.
constexpr uint64_t MostCarriedBytes = 1024, WordBytes = 8;

struct Read {
  /// A load, or a memcpy.
  Instruction *By;
  uint64_t Offset, Bytes;
};

/// Nothing if \p Parameter has any use but reads at known places.
std::optional<SmallVector<Read>> readsOf(Argument &Parameter, uint64_t Size) {
  const DataLayout &Layout = Parameter.getParent()->getDataLayout();
  SmallVector<Read> Reads;
  SmallVector<std::pair<Value *, uint64_t>> Pending{{&Parameter, 0}};
  while (!Pending.empty()) {
    const auto [Pointer, Offset] = Pending.pop_back_val();
    for (const Use &Each : Pointer->uses()) {
      auto *By = cast<Instruction>(Each.getUser());
      APInt Step(Layout.getIndexTypeSizeInBits(Pointer->getType()), 0);
      const auto *Load = dyn_cast<LoadInst>(By);
      const auto *Copy = dyn_cast<MemCpyInst>(By);
      const auto *Index = dyn_cast<GetElementPtrInst>(By);
      if (isa<AddrSpaceCastInst>(By) || (Index && Index->accumulateConstantOffset(Layout, Step)))
        Pending.emplace_back(By, Offset + Step.getSExtValue());
      else if (Load && !Load->getType()->isAggregateType() &&
               Layout.typeSizeEqualsStoreSize(Load->getType()))
        Reads.push_back({By, Offset, Layout.getTypeStoreSize(Load->getType())});
      else if (Copy && Each.getOperandNo() == 1 && isa<ConstantInt>(Copy->getLength()))
        Reads.push_back({By, Offset, cast<ConstantInt>(Copy->getLength())->getZExtValue()});
      else
        return std::nullopt;
    }
  }
  if (any_of(Reads, [&](const Read &Each) {
        return Each.Offset > Size || Each.Bytes > Size - Each.Offset;
      }))
    return std::nullopt;
  return Reads;
}

/// The integer that \p Bytes bytes from \p Offset on make.
Value *extract(IRBuilder<> &Builder, Argument *Words, uint64_t Offset, uint64_t Bytes) {
  Type *Whole = Builder.getIntNTy(8 * Bytes);
  Value *Result = nullptr;
  for (uint64_t At = Offset; At < Offset + Bytes; At += WordBytes - At % WordBytes) {
    Value *Part = &Words[At / WordBytes];
    if (At % WordBytes)
      Part = Builder.CreateLShr(Part, 8 * (At % WordBytes));
    Part = Builder.CreateZExtOrTrunc(Part, Whole);
    Result = Result ? Builder.CreateOr(Result, Builder.CreateShl(Part, 8 * (At - Offset))) : Part;
  }
  return Result;
}

void readFromWords(const Read &Old, Argument *Words) {
  IRBuilder<> Builder(Old.By);
  if (auto *Copy = dyn_cast<MemCpyInst>(Old.By)) {
    for (uint64_t Done = 0, Bytes = 0; Done < Old.Bytes; Done += Bytes) {
      Bytes = bit_floor(std::min(WordBytes, Old.Bytes - Done));
      Builder.CreateAlignedStore(
          extract(Builder, Words, Old.Offset + Done, Bytes),
          Builder.CreateConstGEP1_64(Builder.getInt8Ty(), Copy->getRawDest(), Done),
          commonAlignment(Copy->getDestAlign().valueOrOne(), Done));
    }
  } else {
    Type *Wanted = Old.By->getType();
    Type *Bits =
        Wanted->isPtrOrPtrVectorTy() ? Old.By->getDataLayout().getIntPtrType(Wanted) : Wanted;
    Value *Same = Builder.CreateBitCast(extract(Builder, Words, Old.Offset, Old.Bytes), Bits);
    Old.By->replaceAllUsesWith(Bits == Wanted ? Same : Builder.CreateIntToPtr(Same, Wanted));
  }
  Old.By->eraseFromParent();
}

void addTwin(Function &Kernel, ArrayRef<abi::CarriedParameter> Carried) {
  Module &M = *Kernel.getParent();
  SmallVector<Type *> Types(Kernel.getFunctionType()->params());
  for (const abi::CarriedParameter &Each : Carried)
    Types.append(Each.words(), Type::getInt64Ty(M.getContext()));
  Function *Twin = Function::Create(FunctionType::get(Kernel.getReturnType(), Types, false),
                                    Kernel.getLinkage(), Kernel.getName() + abi::CarrierSuffix, M);
  ValueToValueMapTy Copies;
  for (auto [Old, New] : zip(Kernel.args(), Twin->args()))
    Copies[&Old] = &New;
  SmallVector<ReturnInst *> Returns;
  CloneFunctionInto(Twin, &Kernel, Copies, CloneFunctionChangeType::LocalChangesOnly, Returns);

  unsigned FirstWord = Kernel.arg_size();
  SmallVector<uint32_t> Note;
  for (const abi::CarriedParameter &Each : Carried) {
    Argument &Address = *Twin->getArg(Each.Parameter);
    for (const Read &Old : readsOf(Address, Each.Bytes).value_or(SmallVector<Read>()))
      readFromWords(Old, Twin->getArg(FirstWord));
    Twin->setAttributes(
        Twin->getAttributes().removeParamAttributes(M.getContext(), Each.Parameter));
    FirstWord += Each.words();
    Note.append({Each.Parameter, Each.Bytes});
  }
  publishNote(Kernel, abi::CarriedParametersSuffix, ConstantDataArray::get(M.getContext(), Note));
}

} // namespace

bool markPrivateParameters(Module &M) {
  for (Function &F : M)
    if (isRegionsKernel(F))
      for (Argument &Each : F.args())
        for (const StringRef Line : linesInName(F.getName()))
          // A wrong match only costs a twin that is never launched.
          if (Each.getDereferenceableBytes() &&
              M.getFunction((notes::PrivateParameter + Line + "_" + Twine(Each.getArgNo())).str()))
            Each.addAttr(Attribute::get(M.getContext(), PrivateAttribute,
                                        std::to_string(Each.getDereferenceableBytes())));
  for (Function &F : make_early_inc_range(M))
    if (F.getName().starts_with(notes::PrivateParameter))
      F.eraseFromParent();
  return true;
}

bool addCarryingKernels(Module &M) {
  for (Function *Kernel : to_vector(make_pointer_range(M))) {
    SmallVector<abi::CarriedParameter> Carried;
    uint64_t Total = 0;
    for (Argument &Each : Kernel->args()) {
      const Attribute Mark =
          Kernel->getAttributes().getParamAttr(Each.getArgNo(), PrivateAttribute);
      uint32_t Bytes = 0;
      if (!Mark.isValid() || Mark.getValueAsString().getAsInteger(10, Bytes))
        continue;
      // The JIT runs this step again.
      Kernel->removeParamAttr(Each.getArgNo(), PrivateAttribute);
      if (Total + Bytes <= MostCarriedBytes && readsOf(Each, Bytes)) {
        Carried.push_back({Each.getArgNo(), Bytes});
        Total += Bytes;
      }
    }
    if (!Carried.empty())
      addTwin(*Kernel, Carried);
  }
  return true;
}

} // namespace ferry::passes
