// Reads the functions of a GPU's module from its bitcode, each when a kernel first needs it.
#pragma once

#include "utils/simulator/engine/count_points.h"
#include "utils/simulator/engine/shared_layout.h"
#include "utils/simulator/engine/step_plan.h"

namespace ferry::sim {

/// Threads: one at a time.
class Loader {
public:
  /// \p M was opened lazily, and \p Vendor has prepared it. Both outlive this.
  Loader(llvm::Module &M, const Dialect &Vendor);

  /// Makes \p Roots ready to be lowered, and all that they call or name.
  llvm::Error load(llvm::ArrayRef<llvm::Function *> Roots);
  /// The loaded functions that \p Roots call, directly or not. An indirect call can reach all of
  /// indirect(), which \p ThroughPointers says whether to follow.
  llvm::SetVector<llvm::Function *> reachableFrom(llvm::ArrayRef<llvm::Function *> Roots,
                                                  bool ThroughPointers) const;
  /// The functions whose address is in an initial value or in a loaded function.
  llvm::ArrayRef<llvm::Function *> indirect() const { return Indirect.getArrayRef(); }

  llvm::Module &M;
  const Dialect &Vendor;
  SharedLayout Shared;
  /// Empty if lanes run independently.
  std::optional<StepPlanner> Planner;
  /// Empty unless counting is on.
  std::optional<CountPlanner> Counter;

private:
  struct Calls {
    llvm::SmallSetVector<llvm::Function *, 4> Direct;
    bool ThroughPointer = false;
  };

  /// Adds the functions that \p F calls or names to \p Wanted.
  void noteCalls(llvm::Function &F, llvm::SetVector<llvm::Function *> &Wanted);

  /// One for each loaded function. It outlasts the function's body, which goes to the host.
  llvm::DenseMap<const llvm::Function *, Calls> Loaded;
  llvm::SetVector<llvm::Function *> Indirect;
};

/// Spells out how the GPU passes variable arguments, which is not the host's way. Call it before
/// the Loader is made, since it replaces each variadic function.
llvm::Error expandVariadicFunctions(llvm::Module &M);

} // namespace ferry::sim
