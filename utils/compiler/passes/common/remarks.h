// The link's messages. It prints remarks if either it or the file has -Rpass-missed=ferry.
#pragma once

#include <llvm/IR/Module.h>

namespace ferry::passes {

/// Why a kernel is slower than it could be.
struct Remark {
  std::string Reason;
  llvm::DebugLoc Where;
};

/// Has the link explain the kernels of a file that is compiled with the option.
bool noteWishForRemarks(llvm::Module &M);

void explain(const llvm::Function &Kernel, llvm::StringRef Outcome, const Remark &Why);

/// \p Where, or else the function and the line of \p Kernel.
std::string placeOf(const llvm::Function &Kernel, const llvm::DebugLoc &Where);

/// NVIDIA's linker would go on after an ordinary error, and succeed.
[[noreturn]] void stopLink(const llvm::Twine &Cause);

} // namespace ferry::passes
