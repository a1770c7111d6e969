// The parts of the compiler plugin that give the device runtime what clang's calls withhold.
#pragma once

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

namespace llvm {
class PassBuilder;
}

namespace ferry::wrapper {

/// Declares the function if need be.
inline llvm::CallInst *callRuntime(llvm::IRBuilder<> &Builder, llvm::StringRef Name,
                                   llvm::Type *Result, llvm::ArrayRef<llvm::Value *> Arguments) {
  const auto Types =
      llvm::map_to_vector(Arguments, [](const llvm::Value *V) { return V->getType(); });
  return Builder.CreateCall(Builder.GetInsertBlock()->getModule()->getOrInsertFunction(
                                Name, llvm::FunctionType::get(Result, Types, /*isVarArg=*/false)),
                            Arguments);
}

/// For compilations: leaves no atomic instruction that the hardware lacks.
void registerWideAtomicPass(llvm::PassBuilder &Builder);

/// For compilations: mends `copyprivate`, `scan`, tasks, and `lastprivate` in SPMD kernels.
void registerClausePasses(llvm::PassBuilder &Builder);

/// For compilations: has one thread make the block copies and fills of a kernel's sequential code.
void registerTeamWritePass(llvm::PassBuilder &Builder);

/// For links: gives a prologue to the bare kernels, constructors and destructors that use the
/// runtime's state. An unoptimized link names it: `ferry-plain-kernels`.
void registerPlainKernelPass(llvm::PassBuilder &Builder);

/// For optimized links: keeps tasks and doacross loops from costing other kernels anything.
void registerUnusedFeaturePasses(llvm::PassBuilder &Builder);

} // namespace ferry::wrapper
