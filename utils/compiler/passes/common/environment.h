// A kernel's abi::KernelEnvironment, as it stands in the IR.
#pragma once

#include <ferry/compiler_abi.h>
#include <llvm/IR/Module.h>

namespace ferry::passes {

class Environment {
public:
  /// The fields of its first member.
  enum Field : uint8_t {
    UsesStateMachine = 0,
    Mode = 2,
    MinThreads,
    MaxThreads,
    RecordBytes = 7,
    Records
  };
  static constexpr int64_t MaxBlockSize = 1024;

  explicit Environment(llvm::Function &Kernel)
      : Variable(Kernel.getParent()->getNamedGlobal((Kernel.getName() + Suffix).str())) {}

  /// Otherwise it is a bare kernel, or not from a target region at all.
  static bool isOfRegion(llvm::Function &Kernel);

  int64_t get(Field Index) const;
  void set(Field Index, int64_t New);

  /// The largest block that the kernel may get.
  int64_t blockLimit() const { return get(MaxThreads) > 0 ? get(MaxThreads) : MaxBlockSize; }
  /// Tells both the host and the back end.
  void limitBlock(llvm::Function &Kernel, int64_t Threads);
  /// Edits the kernel's abi::LoweredKernel, which starts as zeros.
  void describe(llvm::function_ref<void(abi::LoweredKernel &)> Edit) const;

private:
  static constexpr llvm::StringRef Suffix = "_kernel_environment";

  llvm::GlobalVariable *Variable;
};

/// The attribute of a kernel whose warps have one lane; see lowering/wave_per_thread.h.
inline constexpr llvm::StringRef WarpPerThread = "ferry-warp-per-thread";

unsigned warpSizeOf(const llvm::Function &Kernel);
/// Has \p To compiled for the processor of \p From.
void copyTarget(const llvm::Function &From, llvm::Function &To);

} // namespace ferry::passes
