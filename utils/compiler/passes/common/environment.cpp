#include "utils/compiler/passes/common/environment.h"

#include <ferry/device_abi.h>
#include <llvm/IR/ConstantFolder.h>

using namespace llvm;

namespace ferry::passes {

bool Environment::isOfRegion(Function &Kernel) {
  const Environment Settings(Kernel);
  return Settings.Variable && Settings.get(Mode) != abi::Bare;
}

int64_t Environment::get(Field Index) const {
  const Constant *Fields = Variable->getInitializer()->getAggregateElement(0U);
  return cast<ConstantInt>(Fields->getAggregateElement(Index))->getSExtValue();
}

void Environment::set(Field Index, int64_t New) {
  Constant *Old = Variable->getInitializer();
  Type *Integer = Old->getAggregateElement(0U)->getAggregateElement(Index)->getType();
  Variable->setInitializer(cast<Constant>(
      ConstantFolder().FoldInsertValue(Old, ConstantInt::getSigned(Integer, New), {0, Index})));
}

void Environment::limitBlock(Function &Kernel, int64_t Threads) {
  set(MaxThreads, Threads);
  const std::string Count = std::to_string(Threads);
  if (Kernel.getParent()->getTargetTriple().isNVPTX())
    Kernel.addFnAttr("nvvm.maxntid", Count);
  else
    Kernel.addFnAttr("amdgpu-flat-work-group-size", "1," + Count);
}

void Environment::describe(function_ref<void(abi::LoweredKernel &)> Edit) const {
  using Bytes = std::array<uint8_t, sizeof(abi::LoweredKernel)>;
  Module &M = *Variable->getParent();
  const std::string Name =
      (Variable->getName().drop_back(Suffix.size()) + abi::LoweredKernelSuffix).str();
  abi::LoweredKernel Described{};
  GlobalVariable *Note = M.getNamedGlobal(Name);
  if (Note)
    std::memcpy(&Described,
                cast<ConstantDataArray>(Note->getInitializer())->getRawDataValues().data(),
                sizeof Described);
  Edit(Described);
  const auto Raw = std::bit_cast<Bytes>(Described);
  Constant *Value = ConstantDataArray::get(M.getContext(), Raw);
  if (!Note)
    Note = new GlobalVariable(M, Value->getType(), /*isConstant=*/true, GlobalValue::WeakODRLinkage,
                              nullptr, Name, nullptr, GlobalValue::NotThreadLocal,
                              Variable->getAddressSpace());
  Note->setInitializer(Value);
  Note->setVisibility(GlobalValue::ProtectedVisibility);
}

unsigned warpSizeOf(const Function &Kernel) {
  if (Kernel.hasFnAttribute(WarpPerThread))
    return 1;
  const StringRef Features = Kernel.getFnAttribute("target-features").getValueAsString();
  return Features.contains("+wavefrontsize64") ? 64 : 32;
}

void copyTarget(const Function &From, Function &To) {
  for (const StringRef Key : {"target-cpu", "target-features"})
    if (From.hasFnAttribute(Key))
      To.addFnAttr(From.getFnAttribute(Key));
}

} // namespace ferry::passes
