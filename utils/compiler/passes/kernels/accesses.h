// The memory that a kernel's threads may both touch.
#pragma once

#include "utils/compiler/passes/kernels/steps.h"

#include <llvm/Analysis/AliasAnalysis.h>
#include <set>

namespace ferry::passes {

/// One instruction's use of one object.
struct Access {
  /// Null for any memory that is not scratch.
  const llvm::Value *Object;
  llvm::MDNode *TypeTag;
  bool Writes;
  /// Only thread 0 makes it.
  bool IsLeaders;

  auto operator<=>(const Access &) const = default;
};
using Accesses = std::set<Access>;

class AccessMap {
public:
  AccessMap(Draft &Kernel, const InstructionSet &ByLeader);

  /// Adds those of \p I. A thread's own stack does not count.
  void add(const llvm::Instruction &I, Accesses &Found) const;
  /// Whether the order of an access in \p Earlier and one in \p Later matters, between threads.
  bool conflict(const Accesses &Earlier, const Accesses &Later);

private:
  bool mayOverlap(const Access &A, const Access &B);

  const Draft &Kernel;
  const InstructionSet &ByLeader;
  llvm::AAResults ByType;
};

} // namespace ferry::passes
