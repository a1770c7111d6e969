// What each function of an image may lead to.
#pragma once

#include "utils/compiler/passes/common/calls.h"

namespace ferry::passes {

/// The functions that may lead to one of some kind.
class Leads {
public:
  explicit Leads(FunctionSet Ends);

  bool from(const llvm::Function &F) const {
    return Found.contains(const_cast<llvm::Function *>(&F));
  }
  /// Counts the functions that \p Call hands to the runtime too.
  bool from(const llvm::CallBase &Call) const;

private:
  FunctionSet Found;
  bool ByPointer;
};

struct Reach {
  explicit Reach(llvm::Module &M);

  /// An entry point or a routine of OpenMP's, or a `simd` loop.
  Leads OpenMp;
  /// The general runtime's state in a team's shared memory.
  Leads State;
  /// The part of it that says which regions are around a thread.
  Leads Level;
  /// An operation that gives each thread its own result, or works with other lanes.
  Leads Lanes;
  /// An atomic or volatile access, on which a thread may spin.
  Leads Atomics;
  Leads Doacross;
  /// The functions that use the team's state themselves. Only a call of one shows that it is
  /// needed.
  FunctionSet OwnState;
};

/// The functions that name the general runtime's variables in shared memory, or those of them
/// whose names hold \p Part.
FunctionSet usersOfTeamState(llvm::Module &M, llvm::StringRef Part = "");

/// Whether \p F is one of the device runtime's functions for OpenMP.
bool isOpenMpRuntime(const llvm::Function &F);

} // namespace ferry::passes
