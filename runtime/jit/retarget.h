// Moves a linked and optimized module from the GPU that it was built for to another.
#pragma once

#include "runtime/jit/interface.h"

#include <llvm/IR/Module.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/Error.h>

namespace ferry::jit {

struct Machine {
  std::string Processor, Features;
};

/// Each changes \p Code to suit the job's target, or says why that would not be sound.
llvm::Expected<Machine> retargetNvidia(llvm::Module &Code, const llvm::Target &BackEnd,
                                       const Job &);
llvm::Expected<Machine> retargetAmd(llvm::Module &Code, const llvm::Target &BackEnd, const Job &);

} // namespace ferry::jit
