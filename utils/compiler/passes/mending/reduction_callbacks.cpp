#include "utils/compiler/passes/mending/reduction_callbacks.h"

#include "utils/compiler/passes/common/calls.h"
#include "utils/compiler/passes/common/reduction_list.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace ferry::passes {
namespace {

void adoptTemporaries(Function &Combine) {
  IRBuilder<> Builder(&Combine.getEntryBlock(), Combine.getEntryBlock().begin());
  Builder.SetCurrentDebugLocation({});
  DenseMap<const AllocaInst *, AllocaInst *> Adopted;
  for (Instruction &I : instructions(Combine))
    for (Use &Operand : I.operands()) {
      const auto *Foreign = dyn_cast<AllocaInst>(Operand->stripPointerCasts());
      if (!Foreign || Foreign->getFunction() == &Combine)
        continue;
      AllocaInst *&Own = Adopted[Foreign];
      if (!Own)
        Own = Builder.Insert(cast<AllocaInst>(Foreign->clone()));
      Operand.set(Builder.CreateAddrSpaceCast(Own, Operand->getType()));
    }
}

/// The optimizer raises them again where it can.
void capAlignments(Function &Callback, Align Most) {
  for (Instruction &I : instructions(Callback)) {
    // The pointers are the list's own: items are moved as integers.
    if (auto *Load = dyn_cast<LoadInst>(&I);
        Load && !Load->isVolatile() && !Load->getType()->isPointerTy()) {
      Load->setAlignment(std::min(Load->getAlign(), Most));
    } else if (auto *Store = dyn_cast<StoreInst>(&I);
               Store && !Store->isVolatile() &&
               !Store->getValueOperand()->getType()->isPointerTy()) {
      Store->setAlignment(std::min(Store->getAlign(), Most));
    } else if (auto *Copy = dyn_cast<MemTransferInst>(&I)) {
      Copy->setDestAlignment(Most);
      Copy->setSourceAlignment(Most);
    }
  }
}

void mendAlignments(const ReductionList &List) {
  const DataLayout &Layout = List.Call->getDataLayout();
  std::optional<Align> Weakest;
  for (const ReductionList::Item &Each : List.Items) {
    Type *Held = Each.Fetched->getAllocatedType();
    const Align Certain = std::min(Each.alignment(), Layout.getABITypeAlign(Held));
    if (Certain < Layout.getPrefTypeAlign(Held) || (Held->isAggregateType() && Certain < 8))
      Weakest = std::min(Weakest.value_or(Certain), Certain);
    Each.Fetched->setAlignment(std::max(Each.Fetched->getAlign(), Each.alignment()));
  }
  if (!Weakest)
    return;
  capAlignments(*List.Shuffle, *Weakest);
  capAlignments(*List.GatherWarps, *Weakest);
  for (Function *Each : List.RecordAccess)
    capAlignments(*Each, *Weakest);
}

/// The callbacks know neither the items' alignments, nor the size that clang has told the host.
void layOutRecords(const ReductionList &List) {
  Type *Byte = Type::getInt8Ty(List.Call->getContext());
  Align Strictest;
  for (const ReductionList::Item &Each : List.Items)
    Strictest = std::max(Strictest, Each.alignment());
  SmallVector<Type *> Fields;
  uint64_t Offset = 0;
  for (const auto [Index, Each] : enumerate(List.Items)) {
    const Align OfNext =
        Index + 1 < List.Items.size() ? List.Items[Index + 1].alignment() : Strictest;
    const uint64_t End = alignTo(Offset + Each.fetchedBytes(), OfNext);
    Fields.push_back(ArrayType::get(Byte, End - std::exchange(Offset, End)));
  }
  StructType *Record = StructType::get(Byte->getContext(), Fields);
  for (Function *Callback : List.RecordAccess)
    for (Instruction &I : instructions(*Callback)) {
      auto *Address = dyn_cast<GetElementPtrInst>(&I);
      const auto *Old = Address ? dyn_cast<StructType>(Address->getSourceElementType()) : nullptr;
      if (Old && Old->hasName() && Old->getName().starts_with("struct._globalized_locals_ty")) {
        Address->setSourceElementType(Record);
        Address->setResultElementType(
            GetElementPtrInst::getIndexedType(Record, SmallVector<Value *>(Address->indices())));
      }
    }
  List.requestRecords(Offset);
}

/// The callback shuffles an item's last bytes in a word, and then stores all of that word.
void narrowShuffledTails(Function &Shuffle) {
  for (CallInst *Word : callsIn(Shuffle, "__kmpc_shuffle_int32")) {
    const auto *Widened = dyn_cast<CastInst>(Word->getArgOperand(0));
    auto *Store = dyn_cast<StoreInst>(Word->user_back());
    if (Widened && Store)
      Store->setOperand(0, IRBuilder<>(Store).CreateTrunc(Word, Widened->getSrcTy()));
  }
}

void advance(Use &Address, uint64_t Bytes) {
  IRBuilder<> Builder(cast<Instruction>(Address.getUser()));
  Address.set(Builder.CreatePtrAdd(Address, Builder.getInt64(Bytes)));
}

/// The callback moves an item's whole words, then two bytes, then one, each with a volatile store
/// and a volatile load. It takes all three from the item's start.
void offsetGatheredTails(const ReductionList &List) {
  SmallVector<uint64_t> Offsets;
  for (const ReductionList::Item &Each : List.Items) {
    const uint64_t Bytes = Each.fetchedBytes();
    if (Bytes >= 4)
      Offsets.push_back(0);
    for (const uint64_t Piece : {2, 1})
      if (Bytes & Piece)
        Offsets.push_back(alignDown(Bytes, 2 * Piece));
  }
  SmallVector<Use *> Sources, Destinations;
  for (Instruction &I : instructions(*List.GatherWarps)) {
    if (auto *Store = dyn_cast<StoreInst>(&I); Store && Store->isVolatile())
      Sources.push_back(&cast<LoadInst>(Store->getValueOperand())->getOperandUse(0));
    else if (I.isVolatile())
      Destinations.push_back(&cast<StoreInst>(I.user_back())->getOperandUse(1));
  }
  if (Sources.size() != Offsets.size() || Destinations.size() != Offsets.size())
    return List.Call->getContext().emitError(
        List.Call, "Ferry cannot follow how this reduction moves its variables; this is a fault in "
                   "Ferry, so please report it");
  for (const auto [Offset, Source, Destination] : zip(Offsets, Sources, Destinations))
    if (Offset != 0) {
      advance(*Source, Offset);
      advance(*Destination, Offset);
    }
}

} // namespace

bool mendReductionCallbacks(Function &F) {
  const SmallVector<ReductionList, 1> Lists = reductionsIn(F);
  for (const ReductionList &Each : Lists) {
    // Clang runs the plugin twice on AMD's code.
    constexpr StringRef Mended = "ferry-mended";
    if (Each.Shuffle->hasFnAttribute(Mended))
      continue;
    Each.Shuffle->addFnAttr(Mended);
    adoptTemporaries(*Each.Combine);
    mendAlignments(Each);
    narrowShuffledTails(*Each.Shuffle);
    offsetGatheredTails(Each);
    if (Each.isOverTeams())
      layOutRecords(Each);
  }
  return !Lists.empty();
}

} // namespace ferry::passes
