#include "utils/simulator/check/device/taint.h"

#include "utils/simulator/check/device/suspects.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace ferry::sim::check {
namespace {

bool isZero(const Value *V) { return isa<Constant>(V) && cast<Constant>(V)->isNullValue(); }

unsigned memberCount(const Type *Aggregate) {
  return Aggregate->isStructTy() ? Aggregate->getStructNumElements()
                                 : Aggregate->getArrayNumElements();
}

bool haveSameLanes(const Type *X, const Type *Y) {
  const auto *First = dyn_cast<VectorType>(X), *Second = dyn_cast<VectorType>(Y);
  return First && Second && First->getElementCount() == Second->getElementCount();
}

/// Whether \p I is one of the two steps by which clang puts a bit-field among its neighbours.
bool keepsOtherFields(const Instruction &I) {
  using namespace PatternMatch;
  const auto *Merge = I.getOpcode() == Instruction::And && I.hasOneUse() ? I.user_back() : &I;
  Value *Word = nullptr;
  return match(Merge, m_Or(m_And(m_Load(m_Value(Word)), m_Constant()), m_Value())) &&
         Merge->hasOneUse() && match(Merge->user_back(), m_Store(m_Value(), m_Specific(Word)));
}

/// Optimized code copies a struct by packing its members and its padding into integers.
bool mayPackMembers(const Instruction &I) {
  const APInt *Amount = nullptr;
  return !I.isShift() || (PatternMatch::match(I.getOperand(1), PatternMatch::m_APInt(Amount)) &&
                          Amount->urem(8) == 0);
}

} // namespace

Type *Taints::bitsType(Type *Of) const {
  if (auto *Vector = dyn_cast<VectorType>(Of))
    return VectorType::get(bitsType(Vector->getElementType()), Vector);
  if (Of->isArrayTy())
    return ArrayType::get(bitsType(Of->getArrayElementType()), Of->getArrayNumElements());
  if (auto *Struct = dyn_cast<StructType>(Of))
    return StructType::get(Of->getContext(),
                           map_to_vector(Struct->elements(), [&](Type *T) { return bitsType(T); }),
                           Struct->isPacked());
  return B.getIntNTy(Of->isSized() ? Layout.getTypeSizeInBits(Of) : 1);
}

Taint Taints::clean(Type *Of) const {
  return {Constant::getNullValue(bitsType(Of)), B.getInt32(0)};
}

Taint Taints::of(Value *V) const {
  auto Found = Known.find(V);
  return Found == Known.end() ? clean(V->getType()) : Found->second;
}

Value *Taints::anySet(Value *Bits) {
  Type *T = Bits->getType();
  if (auto *Spread = dyn_cast<SExtInst>(Bits); Spread && Spread->getSrcTy()->isIntegerTy(1))
    return Spread->getOperand(0);
  if (T->isIntegerTy(1))
    return Bits;
  if (!T->isAggregateType())
    return B.CreateIsNotNull(B.CreateBitCast(Bits, B.getIntNTy(T->getPrimitiveSizeInBits())));
  Value *Any = B.getFalse();
  for (unsigned Index = 0; Index < memberCount(T); ++Index)
    Any = either(Any, anySet(B.CreateExtractValue(Bits, Index)));
  return Any;
}

Value *Taints::spread(Value *Flag, Type *BitsType) {
  if (auto *Vector = dyn_cast<VectorType>(BitsType); Vector && !Flag->getType()->isVectorTy())
    Flag = B.CreateVectorSplat(Vector->getElementCount(), Flag);
  if (!BitsType->isAggregateType())
    return B.CreateSExt(Flag, BitsType);
  Value *All = Constant::getNullValue(BitsType);
  for (unsigned Index = 0; Index < memberCount(BitsType); ++Index)
    All = B.CreateInsertValue(All, spread(Flag, ExtractValueInst::getIndexedType(BitsType, Index)),
                              Index);
  return All;
}

Value *Taints::either(Value *X, Value *Y) {
  return isZero(X) ? Y : isZero(Y) ? X : B.CreateOr(X, Y);
}

Value *Taints::originIfAny(const Taint &T) {
  return T.isClean() ? B.getInt32(0) : B.CreateSelect(anySet(T.Bits), T.Origin, B.getInt32(0));
}

Value *Taints::latestOrigin(Instruction &I) {
  Value *Latest = nullptr;
  for (Value *Operand : I.operands())
    if (const Taint T = of(Operand); !T.isClean()) {
      // A field that has been masked clean must not lend its origin to those it is merged with.
      Value *Own = I.getOpcode() == Instruction::Or ? originIfAny(T) : T.Origin;
      Latest = Latest ? B.CreateSelect(B.CreateICmpUGT(Latest, Own), Latest, Own) : Own;
    }
  return Latest;
}

/// An undefined operand must not make the taint undefined.
Value *Taints::plainValue(Value *V) {
  auto *Fixed = dyn_cast<Constant>(V);
  return Fixed ? Constant::replaceUndefsWith(Fixed,
                                             Constant::getNullValue(V->getType()->getScalarType()))
               : V;
}

/// Null unless \p I only rearranges bits.
Value *Taints::movedBits(Instruction &I) {
  Value *First = of(I.getOperand(0)).Bits;
  Type *Result = bitsType(I.getType());
  auto Second = [&] { return of(I.getOperand(1)).Bits; };
  switch (I.getOpcode()) {
  case Instruction::BitCast:
    return B.CreateBitCast(First, Result);
  case Instruction::SExt:
    return B.CreateSExt(First, Result);
  case Instruction::Trunc:
  case Instruction::ZExt:
  case Instruction::PtrToInt:
  case Instruction::IntToPtr:
  case Instruction::AddrSpaceCast:
    return B.CreateZExtOrTrunc(First, Result);
  case Instruction::ExtractValue:
    return B.CreateExtractValue(First, cast<ExtractValueInst>(I).getIndices());
  case Instruction::InsertValue:
    return B.CreateInsertValue(First, Second(), cast<InsertValueInst>(I).getIndices());
  case Instruction::ExtractElement:
    return B.CreateExtractElement(First, plainValue(I.getOperand(1)));
  case Instruction::InsertElement:
    return B.CreateInsertElement(First, Second(), plainValue(I.getOperand(2)));
  case Instruction::ShuffleVector: {
    ArrayRef<int> Mask = cast<ShuffleVectorInst>(I).getShuffleMask();
    auto IsChosen =
        map_to_vector(Mask, [&](int Lane) -> Constant * { return B.getInt1(Lane >= 0); });
    auto Lanes = map_to_vector(Mask, [](int Lane) { return std::max(Lane, 0); });
    return B.CreateAnd(B.CreateShuffleVector(First, Second(), Lanes),
                       B.CreateSExt(ConstantVector::get(IsChosen), Result));
  }
  default:
    return nullptr;
  }
}

/// Null unless \p I can mask or shift suspect bits away.
Value *Taints::logicBits(Instruction &I) {
  if (!I.isShift() && I.getOpcode() != Instruction::And && I.getOpcode() != Instruction::Or)
    return nullptr;
  Value *X = plainValue(I.getOperand(0)), *Y = plainValue(I.getOperand(1));
  Value *OfX = of(I.getOperand(0)).Bits, *OfY = of(I.getOperand(1)).Bits;
  if (I.isShift())
    return either(B.CreateBinOp(cast<BinaryOperator>(I).getOpcode(), OfX, Y),
                  spread(B.CreateIsNotNull(OfY), OfY->getType()));
  // A suspect bit counts unless the other operand's is sound and decides the result.
  auto Surviving = [&](Value *Own, Value *Other, Value *OfOther) -> Value * {
    if (isZero(Own))
      return Own;
    return B.CreateAnd(
        Own, either(I.getOpcode() == Instruction::And ? Other : B.CreateNot(Other), OfOther));
  };
  return either(Surviving(OfX, Y, OfY), Surviving(OfY, X, OfX));
}

Value *Taints::computedBits(Instruction &I) {
  Type *Result = bitsType(I.getType());
  // Carries are ignored, since optimized code adds to words whose other bits are unwritten.
  if (is_contained({Instruction::Add, Instruction::Sub, Instruction::Xor}, I.getOpcode()))
    return either(of(I.getOperand(0)).Bits, of(I.getOperand(1)).Bits);
  Value *Any = B.getFalse(), *ByLane = nullptr;
  for (Value *Operand : I.operands()) {
    const Taint T = of(Operand);
    if (T.isClean())
      continue;
    if (!haveSameLanes(T.Bits->getType(), Result)) {
      Any = either(Any, anySet(T.Bits));
      continue;
    }
    Value *Lanes = spread(B.CreateIsNotNull(T.Bits), Result);
    ByLane = ByLane ? B.CreateOr(ByLane, Lanes) : Lanes;
  }
  return ByLane ? either(ByLane, spread(Any, Result)) : spread(Any, Result);
}

Taint Taints::select(SelectInst &I) {
  Value *Condition = plainValue(I.getCondition());
  const Taint Choice = of(I.getCondition()), Yes = of(I.getTrueValue()), No = of(I.getFalseValue());
  const bool IsByLane = Condition->getType()->isVectorTy();
  Taint Chosen{B.CreateSelect(Condition, Yes.Bits, No.Bits),
               IsByLane ? latestOrigin(I) : B.CreateSelect(Condition, Yes.Origin, No.Origin)};
  if (Choice.isClean())
    return Chosen;
  Value *All = spread(B.getTrue(), Chosen.Bits->getType());
  // As in `suspect && false`, a choice between equal values decides nothing.
  if (I.getType()->isIntOrIntVectorTy(1))
    All = either(B.CreateXor(plainValue(I.getTrueValue()), plainValue(I.getFalseValue())),
                 either(Yes.Bits, No.Bits));
  return {
      B.CreateSelect(Choice.Bits, All, Chosen.Bits),
      B.CreateSelect(anySet(Choice.Bits), B.CreateOr(Choice.Origin, IsComputed), Chosen.Origin)};
}

Taint Taints::propagate(Instruction &I) {
  // The optimizer freezes a value in order to branch on it where the program would not have.
  if (isa<FreezeInst>(I) || all_of(I.operands(), [&](Value *V) { return of(V).isClean(); }))
    return clean(I.getType());
  if (auto *Choice = dyn_cast<SelectInst>(&I))
    return select(*Choice);
  Value *Origin = latestOrigin(I);
  if (Value *Bits = movedBits(I))
    return {Bits, Origin};
  Value *Bits = logicBits(I);
  if (Bits && (I.getFunction()->hasOptNone() ? keepsOtherFields(I) : mayPackMembers(I)))
    return {Bits, Origin};
  return {Bits ? Bits : computedBits(I), B.CreateOr(Origin, IsComputed)};
}

} // namespace ferry::sim::check
