#include "utils/compiler/passes/mending/cyclic_variables.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

using namespace llvm;

namespace ferry::passes {
namespace {

class CycleBreaker {
public:
  explicit CycleBreaker(Module &M) : M(M), Builder(M.getContext()) {}

  bool run() {
    for (GlobalVariable &Each : M.globals())
      visit(Each);
    if (!Builder.GetInsertBlock())
      return false;
    appendToGlobalCtors(M, Builder.CreateRetVoid()->getFunction(), /*Priority=*/0);
    return true;
  }

private:
  void visit(GlobalVariable &Variable) {
    if (!Variable.hasInitializer() || !Seen.insert(&Variable).second)
      return;
    Open.insert(&Variable);
    Variable.setInitializer(withoutCycles(Variable.getInitializer(), Variable, 0));
    Open.erase(&Variable);
  }

  bool closesCycle(Constant *Value) {
    if (auto *Variable = dyn_cast<GlobalVariable>(Value)) {
      visit(*Variable);
      return Open.contains(Variable);
    }
    return isa<ConstantExpr>(Value) && count_if(Value->operand_values(), [&](auto *Part) {
             return closesCycle(cast<Constant>(Part));
           });
  }

  /// \p Value is at \p Offset in \p Variable.
  Constant *withoutCycles(Constant *Value, GlobalVariable &Variable, uint64_t Offset) {
    auto *Record = dyn_cast<StructType>(Value->getType());
    if (isa<ConstantStruct, ConstantArray>(Value)) {
      const DataLayout &Layout = M.getDataLayout();
      SmallVector<Constant *> Parts;
      for (const Use &Part : Value->operands()) {
        const uint64_t Within = Record
                                    ? Layout.getStructLayout(Record)->getElementOffset(Parts.size())
                                    : Parts.size() * Layout.getTypeAllocSize(Part->getType());
        Parts.push_back(withoutCycles(cast<Constant>(Part), Variable, Offset + Within));
      }
      return Record ? ConstantStruct::get(Record, Parts)
                    : ConstantArray::get(cast<ArrayType>(Value->getType()), Parts);
    }
    if (!closesCycle(Value))
      return Value;
    if (!Builder.GetInsertBlock())
      Builder.SetInsertPoint(BasicBlock::Create(
          M.getContext(), "",
          Function::Create(FunctionType::get(Builder.getVoidTy(), false),
                           GlobalValue::InternalLinkage, "ferry_close_cycles", M)));
    Variable.setConstant(false);
    Builder.CreateStore(Value, Builder.CreatePtrAdd(&Variable, Builder.getInt64(Offset)));
    return Constant::getNullValue(Value->getType());
  }

  Module &M;
  IRBuilder<> Builder;
  SmallPtrSet<GlobalVariable *, 8> Seen, Open;
};

} // namespace

bool breakCyclesOfVariables(Module &M) { return CycleBreaker(M).run(); }

} // namespace ferry::passes
