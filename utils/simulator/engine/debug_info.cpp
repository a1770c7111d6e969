#include "utils/simulator/engine/debug_info.h"

#include "utils/simulator/engine/service_calls.h"
#include "utils/simulator/engine/services.h"

#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace ferry::sim {
namespace {

constexpr StringRef DebuggerMark = "ferry.sim.debugger";

bool hasOwnLine(const Value *V) {
  const auto *I = dyn_cast<Instruction>(V);
  return I && I->getDebugLoc() && I->getDebugLoc().getLine();
}

class VariableCopies : ServiceCalls {
public:
  using ServiceCalls::ServiceCalls;

  void run() {
    const SmallPtrSet<const Instruction *, 32> Original(from_range,
                                                        make_pointer_range(instructions(F)));
    for (DbgVariableRecord *Record : takeDeclarations())
      show(*Record);
    for (Instruction &I : instructions(F))
      if (!Original.contains(&I))
        I.setMetadata(DebuggerMark, MDNode::get(F.getContext(), {}));
  }

private:
  /// Drops the records whose expressions only a GPU's debugger reads.
  SmallVector<DbgVariableRecord *> takeDeclarations() {
    SmallVector<DbgVariableRecord *> Found;
    for (Instruction &I : instructions(F))
      for (DbgVariableRecord &Record : make_early_inc_range(filterDbgVars(I.getDbgRecordRange())))
        if (Record.isDbgDeclare() && Record.getAddress() && !Record.isKillLocation() &&
            !Record.getFragment())
          Found.push_back(&Record);
        else if (!Record.isDbgValue() || Record.getExpression()->getNumElements())
          Record.eraseFromParent();
    return Found;
  }

  void show(DbgVariableRecord &Record) {
    Value *Address = Record.getAddress();
    auto *Local = dyn_cast<AllocaInst>(Address->stripPointerCasts());
    const bool IsScalar = Local && isOnlyLoadedAndStored(*Local, *Local);
    insertAtEntry();
    Type *Held = IsScalar && !Local->getAllocatedType()->isPointerTy() ? Local->getAllocatedType()
                                                                       : B.getInt64Ty();
    AllocaInst *Copy = B.CreateAlloca(Held, /*AddrSpace=*/0U);
    if (IsScalar) {
      copyStores(*Local, *Copy);
    } else {
      B.SetInsertPoint(Record.getMarker()->MarkedInstr);
      B.CreateStore(forDebugger(Address), Copy, /*isVolatile=*/true);
    }
    Record.replaceVariableLocationOp(Address, Copy);
    Record.setExpression(IsScalar ? DIExpression::get(F.getContext(), {})
                                  : DIExpression::get(F.getContext(), dwarf::DW_OP_deref));
  }

  static bool isOnlyLoadedAndStored(const Value &Address, const AllocaInst &Local) {
    return all_of(Address.users(), [&](const User *Each) {
      return isa<AddrSpaceCastInst>(Each) ? isOnlyLoadedAndStored(*Each, Local)
                                          : getLoadStorePointerOperand(Each) == &Address &&
                                                getLoadStoreType(Each) == Local.getAllocatedType();
    });
  }

  void copyStores(Value &Address, AllocaInst &Copy) {
    for (User *Each : Address.users())
      if (auto *Store = dyn_cast<StoreInst>(Each)) {
        B.SetInsertPoint(Store);
        B.CreateStore(forDebugger(Store->getValueOperand()), &Copy, /*isVolatile=*/true);
      } else if (isa<AddrSpaceCastInst>(Each)) {
        copyStores(*Each, Copy);
      }
  }

  Value *forDebugger(Value *V) {
    return V->getType()->isPointerTy() ? call(hostAddressOf, newSite({}), V) : V;
  }
};

} // namespace

void restoreAccessLines(Function &F) {
  if (!F.getSubprogram())
    return;
  for (Instruction &I : instructions(F)) {
    if (!isa<LoadInst, StoreInst, AtomicRMWInst, AtomicCmpXchgInst>(I) || hasOwnLine(&I))
      continue;
    SmallVector<Value *> Near(reverse(I.operand_values()));
    append_range(Near, I.users());
    if (const auto *Lender = find_if(Near, hasOwnLine); Lender != Near.end())
      I.setDebugLoc(cast<Instruction>(*Lender)->getDebugLoc());
  }
}

void showVariables(Function &F, SiteTable &Table) { VariableCopies(F, Table).run(); }

bool isForDebugger(const Instruction &I) {
  return I.hasMetadataOtherThanDebugLoc() && I.hasMetadata(DebuggerMark);
}

void adoptDebugInfo(Module &M) {
  DebugInfoFinder Found;
  Found.processModule(M);
  // A GPU's unit may ask for line directives alone, and lists variables that are gone.
  DenseMap<DICompileUnit *, DICompileUnit *> Units;
  for (DISubprogram *Source : Found.subprograms()) {
    DICompileUnit *Old = Source->getUnit();
    if (!Old)
      continue;
    if (!Units.contains(Old)) {
      DIBuilder Builder(M);
      Units[Old] = Builder.createCompileUnit(Old->getSourceLanguage(), Old->getFile(),
                                             Old->getProducer(), Old->isOptimized(), "", 0);
      Builder.finalize();
    }
    Source->replaceUnit(Units[Old]);
  }
  M.addModuleFlag(Module::Warning, "Debug Info Version", DEBUG_METADATA_VERSION);
}

} // namespace ferry::sim
