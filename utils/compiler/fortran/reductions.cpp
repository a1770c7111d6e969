#include "utils/compiler/fortran/reductions.h"

#include "utils/compiler/fortran/builder.h"

#include <ferry/flang_abi.h>

#include <llvm/ADT/StringSwitch.h>

using namespace mlir;

namespace ferry::fortran {
namespace {

/// A larger copy is not on the thread's stack.
constexpr int64_t StackBytes = 256;

/// Flang names a reduction after its operator. Nothing for one that the program has declared.
std::optional<abi::Combiner> combinerOf(StringRef Name) {
  using enum abi::Combiner;
  return llvm::StringSwitch<std::optional<abi::Combiner>>(Name.split("_byref").first)
      .Case("add_reduction", Add)
      .Case("multiply_reduction", Multiply)
      .Case("max", Max)
      .Case("min", Min)
      .Case("iand", BitAnd)
      .Cases({"ior", "or_reduction"}, BitOr)
      .Cases({"ieor", "neqv_reduction"}, BitXor)
      .Case("and_reduction", And)
      .Case("eqv_reduction", Equivalent)
      .Default(std::nullopt);
}

abi::NumberKind kindOf(Type Descriptor) {
  const Type Element = fir::getFortranElementType(fir::unwrapRefType(Descriptor));
  return isa<ComplexType>(Element) ? abi::NumberKind::Complex
         : isa<FloatType>(Element) ? abi::NumberKind::Real
                                   : abi::NumberKind::Integer;
}

bool hasUnusualKind(Value Variable) {
  Type Part = fir::getFortranElementType(fir::unwrapRefType(Variable.getType()));
  if (const auto Complex = dyn_cast<ComplexType>(Part))
    Part = Complex.getElementType();
  return fir::isBoxAddress(Variable.getType()) &&
         (isa<FloatType>(Part) ? !Part.isF32() && !Part.isF64() : Part.isInteger(128));
}

/// In a combined construct, every thread runs the code of `teams`, and has a copy from `do`; a
/// flush marks one that is not (see loops.h). The lanes of `simd` take turns.
bool needsCopy(Operation *Construct) {
  if (isa<omp::TeamsOp>(Construct))
    return !Construct->getRegion(0).getOps<omp::FlushOp>().empty() ||
           llvm::none_of(Construct->getRegion(0).getOps<omp::ParallelOp>(),
                         [](omp::ParallelOp Inner) { return Inner.isComposite(); });
  return !isa<omp::SimdOp>(Construct);
}

Value counterOfBytesInUse(Builder &B) {
  unsigned Number = 0;
  const auto Name = [&] { return "__ferry_reduction_bytes_" + std::to_string(Number); };
  while (B.getNamedGlobal(Name()))
    ++Number;
  const Type Word = B.getI64Type();
  fir::GlobalOp Counter =
      B.createGlobal(B.Place, Word, Name(), B.createInternalLinkage(), B.getI64IntegerAttr(0));
  return B.make<fir::AddrOfOp>(B.getRefType(Word), Counter.getSymbol());
}

/// Gives the copy's descriptor.
Value surroundWithCopy(Operation *Construct, Value Original, abi::Combiner How) {
  Region &Body = Construct->getRegion(0);
  Operation *Outermost = outermostWrapperOf(Construct);
  const bool HasOwnThreads = isa<omp::TeamsOp, omp::ParallelOp>(Construct);
  Builder B(HasOwnThreads ? &Body.front().front() : Outermost);
  const Value Copy = B.variable(fir::unwrapRefType(Original.getType()));
  const Value OnStack = B.variable(fir::SequenceType::get({StackBytes / 8}, B.getI64Type()));
  const Value InUse = counterOfBytesInUse(B);
  const Value Combiner = B.number(int(How)), Kind = B.number(int(kindOf(Original.getType())));
  const Value Bytes = B.call("__ferry_fortran_bytes", {Original}, B.getI64Type());
  const Value Storage = B.call("__ferry_take_reduction_array",
                               {Bytes, OnStack, B.number(StackBytes), InUse}, B.pointerType());
  B.call("__ferry_fortran_start_copy", {Copy, Original, Storage, Combiner, Kind});

  const auto Finish = [&] {
    B.call("__ferry_fortran_add_copy", {Copy, Original, Combiner, Kind});
    B.call("__ferry_free_reduction_array", {Storage, Bytes, OnStack, InUse});
  };
  if (HasOwnThreads) {
    for (const omp::TerminatorOp End : Body.getOps<omp::TerminatorOp>()) {
      B.setInsertionPoint(End);
      Finish();
    }
  } else {
    B.setInsertionPointAfter(Outermost);
    Finish();
    if (Outermost == Construct && !Construct->hasAttr("nowait"))
      B.make<omp::BarrierOp>();
  }
  return Copy;
}

template <typename Op> void mend(Op Construct) {
  if (Construct.getReductionVars().empty() || !isDeviceCode(Construct))
    return;
  SmallVector<bool> ByReference(Construct.getReductionByref().value_or(ArrayRef<bool>()));
  SmallVector<Attribute> Names(Construct.getReductionSymsAttr().getValue());
  for (size_t Index = ByReference.size(); Index-- > 0;) {
    const Value Original = Construct.getReductionVars()[Index];
    const auto How = combinerOf(cast<SymbolRefAttr>(Names[Index]).getLeafReference());
    if (!fir::isBoxAddress(Original.getType()) || !How)
      continue;
    BlockArgument Own =
        cast<omp::BlockArgOpenMPOpInterface>(*Construct).getReductionBlockArgs()[Index];
    Own.replaceAllUsesWith(needsCopy(Construct) ? surroundWithCopy(Construct, Original, *How)
                                                : Original);
    Construct.getRegion().eraseArgument(Own.getArgNumber());
    Construct.getReductionVarsMutable().erase(Index);
    ByReference.erase(&ByReference[Index]);
    Names.erase(&Names[Index]);
  }
  if (Names.empty()) {
    Construct.removeReductionByrefAttr();
    Construct.removeReductionSymsAttr();
  } else if (!ByReference.empty()) {
    Construct.setReductionByref(ByReference);
    Construct.setReductionSymsAttr(ArrayAttr::get(Construct.getContext(), Names));
  }
}

template <typename... Ops> void mendAll(ModuleOp Module) {
  (llvm::for_each(findAll<Ops>(Module), mend<Ops>), ...);
}

void hoist(Value Needed, omp::TeamsOp Teams) {
  Operation *Maker = Needed.getDefiningOp();
  if (!Maker || !Teams->isProperAncestor(Maker))
    return;
  for (const Value Each : Maker->getOperands())
    hoist(Each, Teams);
  Maker->moveBefore(Teams);
  for (Operation *User : SmallVector<Operation *>(Needed.getUsers()))
    if (auto Store = dyn_cast<fir::StoreOp>(User); Store && Store.getMemref() == Needed) {
      hoist(Store.getValue(), Teams);
      Store->moveBefore(Teams);
    }
}

} // namespace

void hoistDescriptorsOfReductions(ModuleOp Module) {
  for (omp::LoopOp Loop : findAll<omp::LoopOp>(Module))
    if (auto Teams = dyn_cast<omp::TeamsOp>(Loop->getParentOp()))
      for (const Value Each : Loop.getReductionVars())
        if (Each.getDefiningOp<fir::AllocaOp>())
          hoist(Each, Teams);
}

LogicalResult refuseUnusualKinds(ModuleOp Module) {
  for (auto Construct : findAll<omp::BlockArgOpenMPOpInterface>(Module))
    if (isDeviceCode(Construct) && llvm::any_of(Construct.getReductionVars(), hasUnusualKind))
      return Construct.emitError("a GPU cannot reduce an array or allocatable of this kind; use "
                                 "kind 4 or 8");
  return success();
}

void reduceArraysAtomically(ModuleOp Module) {
  mendAll<omp::TeamsOp, omp::ParallelOp, omp::WsloopOp, omp::SimdOp>(Module);
}

} // namespace ferry::fortran
