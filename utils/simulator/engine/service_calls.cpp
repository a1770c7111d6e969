#include "utils/simulator/engine/service_calls.h"

#include "support/kernel_names.h"
#include "utils/simulator/engine/block.h"
#include "utils/simulator/engine/places.h"
#include "utils/simulator/engine/services.h"

#include <llvm/IR/DebugInfoMetadata.h>

using namespace llvm;

namespace ferry::sim {
namespace {

/// Tells the call of a service from a call that the program makes to some fixed address.
constexpr llvm::StringRef ServiceMark = "ferry.service";

Frame frameIn(const DILocalScope &Scope, unsigned Line) {
  const DISubprogram &Source = *Scope.getSubprogram();
  return {
      titleOfFunction(Source.getLinkageName().empty() ? Source.getName() : Source.getLinkageName()),
      Scope.getDirectory().str(), Scope.getFilename().str(), Line};
}

uint32_t placeOf(const DILocation &Location, SiteTable &Table) {
  if (const uint32_t Known = Table.Places.lookup(&Location))
    return Known;
  const uint32_t Caller = Location.getInlinedAt() ? placeOf(*Location.getInlinedAt(), Table) : 0;
  return Table.Places[&Location] =
             numberPlace(frameIn(*Location.getScope(), Location.getLine()), Caller);
}

uint32_t placeOf(const Function &F, SiteTable &Table) {
  uint32_t &Place = Table.Places[&F];
  // The function that unpacks a kernel's parameters is the simulator's own.
  if (const DISubprogram *Source = F.getSubprogram(); !Place && !F.getName().starts_with("entry."))
    Place = numberPlace(
        Source ? frameIn(*Source, Source->getLine()) : Frame{titleOfFunction(F.getName())}, 0);
  return Place;
}

} // namespace

bool isNarrowPointer(const Type *T, const DataLayout &Layout) {
  if (!T->isPointerTy())
    return false;
  unsigned Space = T->getPointerAddressSpace();
  return (Space == SharedAddressSpace || Space == LocalAddressSpace) &&
         Layout.getPointerSizeInBits(Space) == 32;
}

uint64_t serviceOf(const Instruction &I) {
  const auto *Call = dyn_cast<CallInst>(&I);
  if (!Call || !Call->hasMetadata(ServiceMark))
    return 0;
  return cast<ConstantInt>(cast<User>(Call->getCalledOperand())->getOperand(0))->getZExtValue();
}

const Site *siteOf(const Instruction &I) {
  return serviceOf(I)
             ? reinterpret_cast<const Site *>(cast<ConstantInt>(I.getOperand(0))->getZExtValue())
             : nullptr;
}

Value *addressOf(IRBuilder<> &B, const void *Object) {
  return B.CreateIntToPtr(B.getInt64(reinterpret_cast<uint64_t>(Object)), B.getPtrTy());
}

Value *loadRunningThread(IRBuilder<> &B) {
  return B.CreateLoad(B.getPtrTy(), addressOf(B, static_cast<void *>(&Running)));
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
  S.Place = Location ? placeOf(*Location, Table) : placeOf(F, Table);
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
  CallInst *Call = B.CreateCall(FunctionType::get(B.getInt64Ty(), Types, false),
                                B.CreateIntToPtr(B.getInt64(Target), B.getPtrTy()), Words);
  Call->setMetadata(ServiceMark, MDNode::get(B.getContext(), {}));
  return Call;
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
