// For the parts that have LLVM: reading the device IR of an older clang.
#pragma once

#include <llvm/IR/AutoUpgrade.h>
#include <llvm/IR/Module.h>

namespace ferry {

/// Clang 19 lists its kernels in metadata that LLVM takes to be NVIDIA's alone, and reads only with
/// the whole module. Call this once the metadata is read.
inline void markOlderKernels(llvm::Module &Code) {
  if (Code.getTargetTriple().isNVPTX())
    return llvm::UpgradeNVVMAnnotations(Code);
  if (llvm::NamedMDNode *List = Code.getNamedMetadata("nvvm.annotations"))
    List->eraseFromParent();
  for (llvm::Function &F : Code)
    if (F.getCallingConv() == llvm::CallingConv::PTX_Kernel)
      F.setCallingConv(llvm::CallingConv::AMDGPU_KERNEL);
}

} // namespace ferry
