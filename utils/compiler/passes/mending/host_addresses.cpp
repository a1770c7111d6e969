#include "utils/compiler/passes/mending/host_addresses.h"

#include "utils/compiler/passes/common/calls.h"
#include "utils/compiler/passes/mending/virtual_tables.h"

#include <ferry/compiler_abi.h>

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace ferry::passes {
namespace {

/// The load that gave the start of what \p Read reads, unless that was of a local variable. Before
/// optimization, only code of clang's own follows a pointer in an object so directly.
LoadInst *tableReadBy(LoadInst &Read) {
  Value *Address = Read.getPointerOperand();
  while (auto *Offset = dyn_cast<GetElementPtrInst>(Address))
    Address = Offset->getPointerOperand();
  auto *Table = dyn_cast<LoadInst>(Address);
  if (!Table)
    return nullptr;
  const auto *Local = dyn_cast<AllocaInst>(Table->getPointerOperand()->stripPointerCasts());
  return Local && Local->getAllocatedType()->isPointerTy() ? nullptr : Table;
}

/// The offsets of virtual bases lie before the address that an object holds.
bool readsBaseOffset(const LoadInst &Read) {
  const auto *Slot = dyn_cast<GetElementPtrInst>(Read.getPointerOperand());
  if (!Slot || !Read.getType()->isIntegerTy(64) || !Slot->getSourceElementType()->isIntegerTy(8))
    return false;
  const auto *Offset = dyn_cast<ConstantInt>(Slot->getOperand(1));
  return Offset && Offset->isNegative();
}

/// A table of C function pointers looks the same. Its look-up finds nothing, and does no harm.
void addTablesBehind(Value &Callee, SetVector<LoadInst *> &Tables) {
  // A call through a pointer to a member chooses between a virtual function and a plain one.
  const auto *Choice = dyn_cast<PHINode>(&Callee);
  for (Value *Source :
       Choice ? SmallVector<Value *>(Choice->incoming_values()) : SmallVector<Value *>{&Callee})
    if (auto *Read = dyn_cast<LoadInst>(Source->stripPointerCasts()))
      if (LoadInst *Table = tableReadBy(*Read))
        Tables.insert(Table);
}

Constant *twinTable(Module &M) {
  GlobalVariable *Table = M.getNamedGlobal(abi::TwinTableName);
  if (!Table) {
    Type *Layout = ArrayType::get(Type::getInt64Ty(M.getContext()), sizeof(abi::TwinTable) / 8);
    Table = new GlobalVariable(M, Layout, /*isConstant=*/false, GlobalValue::WeakAnyLinkage,
                               Constant::getNullValue(Layout), abi::TwinTableName);
    Table->setVisibility(GlobalValue::ProtectedVisibility);
    Table->setExternallyInitialized(true);
  }
  return ConstantExpr::getPointerCast(Table, PointerType::getUnqual(M.getContext()));
}

Value *lookUp(IRBuilder<> &Builder, const char *Routine, Value *Address) {
  Type *Generic = Builder.getPtrTy();
  CallInst *Call = callRuntime(Builder, Routine, Generic,
                               {Builder.CreateAddrSpaceCast(Address, Generic),
                                twinTable(*Builder.GetInsertBlock()->getModule())});
  // The table never changes while a kernel runs.
  Call->setDoesNotAccessMemory();
  Call->setDoesNotThrow();
  Call->addFnAttr(Attribute::WillReturn);
  return Builder.CreateAddrSpaceCast(Call, Address->getType());
}

bool translateIn(Function &F) {
  SetVector<LoadInst *> Tables;
  SmallVector<CallBase *> Calls;
  for (Instruction &I : instructions(F)) {
    if (auto *Call = dyn_cast<CallBase>(&I); Call && Call->isIndirectCall()) {
      Calls.push_back(Call);
      addTablesBehind(*Call->getCalledOperand(), Tables);
    } else if (auto *Read = dyn_cast<LoadInst>(&I); Read && readsBaseOffset(*Read)) {
      if (LoadInst *Table = tableReadBy(*Read))
        Tables.insert(Table);
    }
  }
  for (LoadInst *Table : Tables) {
    const SmallVector<Use *> Uses(make_pointer_range(Table->uses()));
    IRBuilder<> Builder(Table->getNextNode());
    Value *OnDevice = lookUp(Builder, FindDeviceTable, Table);
    for (Use *Each : Uses)
      Each->set(OnDevice);
  }
  for (CallBase *Call : Calls) {
    IRBuilder<> Builder(Call);
    Call->setCalledOperand(lookUp(Builder, FindDeviceFunction, Call->getCalledOperand()));
  }
  return !Tables.empty() || !Calls.empty();
}

void drop(CallInst &LookUp) {
  LookUp.replaceAllUsesWith(LookUp.getArgOperand(0));
  LookUp.eraseFromParent();
}

/// Clang gives each function of an `indirect` clause a variable that holds its address.
bool hasIndirectFunctions(const Module &M) {
  return any_of(M.globals(), [](const GlobalVariable &Each) {
    return Each.getName().starts_with("__omp_offloading_") && Each.hasInitializer() &&
           isa<Function>(Each.getInitializer()->stripPointerCasts());
  });
}

} // namespace

bool translateHostAddresses(Module &M) {
  bool Changed = false;
  for (Function &F : M)
    Changed |= translateIn(F);
  return Changed;
}

bool foldKnownAddresses(Function &F) {
  bool Changed = false;
  for (CallInst *Call : callsIn(F, "__ferry_device_"))
    if (isCallOf(*Call, {FindDeviceTable, FindDeviceFunction}) &&
        isa<Constant>(Call->getArgOperand(0))) {
      drop(*Call);
      Changed = true;
    }
  return Changed;
}

bool dropNeedlessLookUps(Module &M) {
  GlobalVariable *Table = M.getNamedGlobal(abi::TwinTableName);
  if (!Table)
    return false;
  for (const auto &[Name, IsNeeded] : {std::pair(FindDeviceTable, hasPairedTables(M)),
                                       std::pair(FindDeviceFunction, hasIndirectFunctions(M))})
    if (Function *Routine = M.getFunction(Name); Routine && !IsNeeded)
      for (CallInst *Call : callsOf(*Routine))
        drop(*Call);
  Table->removeDeadConstantUsers();
  if (Table->use_empty())
    Table->eraseFromParent();
  return true;
}

} // namespace ferry::passes
