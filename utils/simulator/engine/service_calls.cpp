#include "utils/simulator/engine/service_calls.h"

#include "utils/simulator/engine/places.h"
#include "utils/simulator/engine/services.h"
#include "utils/simulator/engine/settings.h"

#include <llvm/IR/DebugInfoMetadata.h>

using namespace llvm;

namespace ferry::sim {

bool isNarrowPointer(const Type *T, const DataLayout &Layout) {
  if (!T->isPointerTy())
    return false;
  unsigned Space = T->getPointerAddressSpace();
  return (Space == SharedAddressSpace || Space == LocalAddressSpace) &&
         Layout.getPointerSizeInBits(Space) == 32;
}

ServiceCalls::ServiceCalls(Function &F, SiteTable &Table)
    : F(F), Layout(F.getDataLayout()), Table(Table), B(F.getContext()),
      Name(Table.intern(F.getName())) {}

Site &ServiceCalls::newSite(const DebugLoc &Where) {
  Site &S = Table.Sites.emplace_back();
  S.Function = Name;
  // Code inlined from a library has no line of its own, but its caller has.
  const DILocation *Location = Where.get();
  while (Location && !Location->getLine())
    Location = Location->getInlinedAt();
  if (Location) {
    S.File = Table.intern(Location->getFilename());
    S.Line = Location->getLine();
  } else if (const DISubprogram *Subprogram = F.getSubprogram()) {
    S.File = Table.intern(Subprogram->getFilename());
    S.Line = Subprogram->getLine();
  }
  if (settings().Checks)
    S.Place = numberPlace(S.describe());
  return S;
}

Value *ServiceCalls::toBits(Value *V) {
  Type *T = V->getType();
  if (T->isPointerTy())
    return B.CreatePtrToInt(V, B.getInt64Ty());
  return B.CreateZExt(B.CreateBitCast(V, B.getIntNTy(T->getPrimitiveSizeInBits())), B.getInt64Ty());
}

Value *ServiceCalls::fromBits(Value *Word, Type *T) {
  if (T->isPointerTy())
    return B.CreateIntToPtr(Word, T);
  return B.CreateBitCast(B.CreateTrunc(Word, B.getIntNTy(T->getPrimitiveSizeInBits())), T);
}

Value *ServiceCalls::baseOf(const Type *Narrow) {
  return invariant(Narrow->getPointerAddressSpace() == SharedAddressSpace ? sharedBase : localBase);
}

Value *ServiceCalls::toWord(Value *V) {
  Value *Bits = toBits(V);
  if (!isNarrowPointer(V->getType(), Layout))
    return Bits;
  return B.CreateSelect(B.CreateICmpEQ(Bits, B.getInt64(UINT32_MAX)), B.getInt64(0),
                        B.CreateOr(baseOf(V->getType()), Bits));
}

Value *ServiceCalls::fromWord(Value *Word, Type *T) {
  if (!isNarrowPointer(T, Layout))
    return fromBits(Word, T);
  // Dropping the tag would make a foreign address the thread's own. It becomes one that faults.
  Value *Offset = B.CreateSub(Word, baseOf(T));
  Value *IsOwn =
      B.CreateICmpULT(B.CreateAdd(Offset, B.getInt64(1ULL << 31)), B.getInt64(1ULL << 32));
  Value *Foreign =
      B.CreateSelect(B.CreateIsNull(Word), B.getInt64(UINT32_MAX), B.getInt64(ForeignOffset));
  return fromBits(B.CreateSelect(IsOwn, Offset, Foreign), T);
}

Value *ServiceCalls::callAddress(uint64_t Target, const Site &At, ArrayRef<Value *> Operands) {
  SmallVector<Value *, 6> Words{B.getInt64(reinterpret_cast<uint64_t>(&At))};
  for (Value *Operand : Operands)
    Words.push_back(toWord(Operand));
  SmallVector<Type *, 6> Types(Words.size(), B.getInt64Ty());
  return B.CreateCall(FunctionType::get(B.getInt64Ty(), Types, false),
                      B.CreateIntToPtr(B.getInt64(Target), B.getPtrTy()), Words);
}

Value *ServiceCalls::invariant(uint64_t (*Service)(const Site &)) {
  Value *&Result = Invariants[reinterpret_cast<uint64_t>(Service)];
  if (!Result) {
    IRBuilderBase::InsertPointGuard Guard(B);
    insertAtEntry();
    Result = call(Service, newSite({}));
  }
  return Result;
}

void ServiceCalls::replace(Instruction &I, Value *Word) {
  if (!I.getType()->isVoidTy())
    I.replaceAllUsesWith(Word ? fromWord(Word, I.getType()) : PoisonValue::get(I.getType()));
  I.eraseFromParent();
}

} // namespace ferry::sim
