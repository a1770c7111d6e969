// The steps of lowering one kernel, in the order in which they run. Any of them may refuse.
#pragma once

#include "utils/compiler/passes/kernels/draft.h"

#include <llvm/ADT/SmallPtrSet.h>

namespace ferry::passes {

/// Brings all of the kernel's constructs into its own function. A region becomes a scope, and each
/// variable of the sequential code is pinned.
void inlineConstructs(Draft &Kernel);

/// Gives each thread its own copy of the team's variables that no region writes.
void replicateVariables(Draft &Kernel);

/// Decides how many threads run the kernel, and which regions have them all.
void sizeRegions(Draft &Kernel);

/// Replaces the calls whose outcome follows from their scope: queries, `single` and barriers.
void answerQueries(Draft &Kernel);

/// Where regions only reduce into the variables of the teams reduction, has each thread keep its
/// own part until then.
void deferReductions(Draft &Kernel);

/// Makes one strided loop of each loop with the default schedule, and inlines the others'
/// schedules.
void dealLoops(Draft &Kernel);

/// Deals the `simd` and `loop` loops of sequential code to the team's threads.
void dealLaneLoops(Draft &Kernel);

/// Gives the reductions that are left their typed shuffles.
void lowerReductions(Draft &Kernel);

/// Moves the variables that are still pinned to shared memory.
void shareVariables(Draft &Kernel);

/// Finds out whether the calls that are left need the general runtime's state.
void checkCalls(Draft &Kernel);

/// Confines the effects of sequential code to thread 0, with a barrier for each dependence.
void guardEffects(Draft &Kernel);

/// Adds the prologue and removes the markers. It cannot refuse.
void finishCode(Draft &Kernel);

// What the steps share.

using InstructionSet = llvm::SmallPtrSet<const llvm::Instruction *, 32>;

/// Adds a barrier for each dependence between the sequential code and other threads, and removes
/// those of the program's that order nothing. \p ByLeader is what only thread 0 will run of the
/// sequential code.
void placeBarriers(Draft &Kernel, const InstructionSet &ByLeader);

/// What all regions ask for, if they agree and it follows from the kernel's parameters.
llvm::Value *commonRequest(Draft &Kernel);

} // namespace ferry::passes
