// One value of each of a reduction's variables, as one LLVM value.
#pragma once

#include "utils/compiler/passes/kernels/draft.h"

namespace ferry::passes {

/// Makes the calls of runtime/gpu/lowered/typed_reduction.cpp for one reduction.
class Record {
public:
  using Combiner =
      llvm::function_ref<llvm::Value *(llvm::IRBuilder<> &, llvm::Value *, llvm::Value *)>;

  /// A larger one would not stay in registers.
  static constexpr uint64_t MostBytes = 256;

  /// \p Fields are scalars, or arrays of integers.
  Record(Draft &Kernel, llvm::StructType *Fields, Combiner Combined);

  /// All threads hand in their \p Own record. It ends with a barrier.
  void publish(llvm::IRBuilder<> &Builder, llvm::Value *Own) const;
  /// After publish(): gives the team's total.
  llvm::Value *fold(llvm::IRBuilder<> &Builder) const;
  /// All threads of all teams call it. Gives the launch's total, and whether the caller has it.
  std::pair<llvm::Value *, llvm::Value *> reduceTeams(llvm::IRBuilder<> &Builder, llvm::Value *Own,
                                                      llvm::Value *CompiledCapacity) const;

private:
  /// Defines a function, and has \p Body write its code.
  llvm::Function *define(llvm::IRBuilder<> &Body, llvm::Type *Result,
                         llvm::ArrayRef<llvm::Type *> Parameters) const;
  /// Defines a function that passes its \p Own record and its other arguments to \p Name, and gives
  /// back the record and \p Name's result. Then calls it.
  llvm::CallInst *callThrough(llvm::IRBuilder<> &Builder, llvm::StringRef Name, llvm::Type *Result,
                              llvm::Value *Own, llvm::ArrayRef<llvm::Value *> Others) const;

  Draft &Kernel;
  llvm::StructType *Fields;
  llvm::Function *Copy, *Combine, *Shuffle;
  /// In shared memory: a record for each warp.
  llvm::Constant *Partials;
};

} // namespace ferry::passes
