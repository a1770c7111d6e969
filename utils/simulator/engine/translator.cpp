#include "utils/simulator/engine/translator.h"

#include "utils/simulator/engine/debug_info.h"
#include "utils/simulator/engine/fast_loops.h"
#include "utils/simulator/engine/parking.h"
#include "utils/simulator/engine/settings.h"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

using namespace llvm;

namespace ferry::sim {

/// Gives a unit its own stand-in for each global of the GPU's module.
class Translator::Importer final : public ValueMaterializer {
public:
  Importer(const Translator &Owner, Module &Unit) : Owner(Owner), Unit(Unit) {}

  Value *materialize(Value *V) override {
    if (!isa<GlobalValue>(V))
      return nullptr;
    auto *F = dyn_cast<Function>(V);
    if (F && F->isDeclaration())
      return Unit.getOrInsertFunction(F->getName(), F->getFunctionType(), F->getAttributes())
          .getCallee();
    return ConstantExpr::getIntToPtr(
        ConstantInt::get(Type::getInt64Ty(V->getContext()), F ? Owner.addressOf(*F) : 0),
        V->getType());
  }

private:
  const Translator &Owner;
  Module &Unit;
};

Translator::Translator(Loader &Source, const std::string &Identity)
    : Source(Source), M(Source.M),
      IsOptimized(!settings().IsDebugged &&
                  none_of(M, [](const Function &F) { return F.hasOptNone(); })),
      Code(Identity) {}

/// It leaves behind what only a GPU's code generator understands, or what is no longer true.
Function *Translator::moveTo(Module &Unit, Function &F) const {
  // A program's own memcpy takes device addresses, and must not catch the code generator's.
  Function *Moved = Function::Create(F.getFunctionType(), GlobalValue::InternalLinkage,
                                     F.getAddressSpace(), "device." + F.getName(), &Unit);
  Moved->splice(Moved->end(), &F);
  for (auto [From, To] : zip(F.args(), Moved->args()))
    From.replaceAllUsesWith(&To);
  Moved->setSubprogram(F.getSubprogram());
  F.setSubprogram(nullptr);
  // Its callers must still see that it is defined.
  new UnreachableInst(F.getContext(), BasicBlock::Create(F.getContext(), "", &F));
  Moved->setDoesNotThrow();
  // Such a list would go on naming the functions of the GPU's module.
  for (Instruction &I : instructions(*Moved))
    I.setMetadata(LLVMContext::MD_callees, nullptr);
  if (settings().IsDebugged) {
    Moved->setUWTableKind(UWTableKind::Async);
    Moved->addFnAttr("frame-pointer", "all");
  } else {
    stripDebugInfo(*Moved);
  }
  return Moved;
}

llvm::Expected<uint32_t> Translator::compile(Function *Entry, Function *Kernel) {
  SmallVector<Function *> Roots(Source.indirect().drop_front(CompiledIndirect)), New;
  CompiledIndirect = Source.indirect().size();
  if (Kernel)
    Roots.push_back(Kernel);
  copy_if(Source.reachableFrom(Roots, /*ThroughPointers=*/false), std::back_inserter(New),
          [&](Function *F) { return !F->isDeclaration() && !addressOf(*F); });
  Module Unit("device", M.getContext());
  Unit.setDataLayout(M.getDataLayout());
  ValueToValueMapTy Imported;
  SmallVector<Constant *> Moved;
  for (Function *F : New)
    lowerFunction(*F, Source.Vendor, Source.Shared, Source.Planner ? &*Source.Planner : nullptr,
                  Source.Counter ? &*Source.Counter : nullptr, Sites);
  std::optional<uint32_t> ParkedBytes;
  if (Entry) {
    lowerFunction(*Entry, Source.Vendor, Source.Shared, nullptr, nullptr, Sites);
    if (IsOptimized)
      ParkedBytes = parkAtWaits(*Entry, *Kernel);
    if (ParkedBytes)
      erase(New, Kernel);
    New.push_back(Entry);
  }
  for (Function *F : New) {
    // Only these are worth optimizing. In the others, most of the time goes to the services.
    const bool IsHot = (IsOptimized && speedUpLoops(*F)) || (F == Entry && ParkedBytes);
    Function *Own = moveTo(Unit, *F);
    if (!IsHot) {
      Own->addFnAttr(Attribute::OptimizeNone);
      Own->addFnAttr(Attribute::NoInline);
    }
    Imported[F] = Moved.emplace_back(Own);
  }
  Importer Globals(*this, Unit);
  ValueMapper Mapper(Imported, RF_NoModuleLevelChanges | RF_IgnoreMissingLocals, nullptr, &Globals);
  for (Constant *Each : Moved)
    Mapper.remapFunction(*cast<Function>(Each));
  if (settings().IsDebugged)
    adoptDebugInfo(Unit);

  llvm::Expected<std::vector<uint64_t>> Loaded = Code.load(Unit, Moved);
  if (!Loaded)
    return Loaded.takeError();
  for (const auto [F, Address] : zip(New, *Loaded))
    Addresses[F] = Address;
  return ParkedBytes.value_or(0);
}

llvm::Expected<std::vector<uint64_t>> Translator::lay(ArrayRef<Constant *> Values) {
  Module Unit("device", M.getContext());
  Unit.setDataLayout(M.getDataLayout());
  ValueToValueMapTy Imported;
  Importer Globals(*this, Unit);
  SmallVector<Constant *> Laid;
  for (Constant *Each : Values)
    Laid.push_back(new GlobalVariable(Unit, Each->getType(), true, GlobalValue::PrivateLinkage,
                                      MapValue(Each, Imported, RF_None, nullptr, &Globals), "",
                                      nullptr, GlobalValue::NotThreadLocal, /*AddressSpace=*/0));
  return Code.load(Unit, Laid);
}

} // namespace ferry::sim
