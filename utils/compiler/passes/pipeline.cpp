#include "utils/compiler/passes/pipeline.h"

#include "utils/compiler/passes/common/exports.h"
#include "utils/compiler/passes/common/remarks.h"
#include "utils/compiler/passes/flang/fixes.h"
#include "utils/compiler/passes/flang/math.h"
#include "utils/compiler/passes/flang/places.h"
#include "utils/compiler/passes/flang/regions.h"
#include "utils/compiler/passes/flang/schedules.h"
#include "utils/compiler/passes/flang/teams.h"
#include "utils/compiler/passes/kernels/freezing.h"
#include "utils/compiler/passes/kernels/general_kernels.h"
#include "utils/compiler/passes/kernels/lowering.h"
#include "utils/compiler/passes/kernels/stack_variables.h"
#include "utils/compiler/passes/kernels/state_machines.h"
#include "utils/compiler/passes/lowering/amdgcn_link.h"
#include "utils/compiler/passes/lowering/carried_structs.h"
#include "utils/compiler/passes/lowering/copy_kernel.h"
#include "utils/compiler/passes/lowering/library_calls.h"
#include "utils/compiler/passes/lowering/lock_step.h"
#include "utils/compiler/passes/lowering/neighbours.h"
#include "utils/compiler/passes/lowering/plain_kernels.h"
#include "utils/compiler/passes/lowering/refusals.h"
#include "utils/compiler/passes/lowering/target_tasks.h"
#include "utils/compiler/passes/lowering/team_blocks.h"
#include "utils/compiler/passes/lowering/unused_features.h"
#include "utils/compiler/passes/lowering/wave_per_thread.h"
#include "utils/compiler/passes/mending/captured_references.h"
#include "utils/compiler/passes/mending/cyclic_variables.h"
#include "utils/compiler/passes/mending/deferred_captures.h"
#include "utils/compiler/passes/mending/direct_calls.h"
#include "utils/compiler/passes/mending/dynamic_lastprivate.h"
#include "utils/compiler/passes/mending/escaping_variables.h"
#include "utils/compiler/passes/mending/fine_grained_atomics.h"
#include "utils/compiler/passes/mending/host_addresses.h"
#include "utils/compiler/passes/mending/last_iteration.h"
#include "utils/compiler/passes/mending/local_kernels.h"
#include "utils/compiler/passes/mending/local_variables.h"
#include "utils/compiler/passes/mending/optimizer_faults.h"
#include "utils/compiler/passes/mending/reduction_callbacks.h"
#include "utils/compiler/passes/mending/reductions_in_turn.h"
#include "utils/compiler/passes/mending/returned_objects.h"
#include "utils/compiler/passes/mending/scan_steps.h"
#include "utils/compiler/passes/mending/stack_atomics.h"
#include "utils/compiler/passes/mending/static_variables.h"
#include "utils/compiler/passes/mending/task_reductions.h"
#include "utils/compiler/passes/mending/variable_notes.h"
#include "utils/compiler/passes/mending/vectorizer_hints.h"
#include "utils/compiler/passes/mending/virtual_tables.h"
#include "utils/compiler/passes/mending/wide_atomics.h"

#include <llvm/IR/Module.h>

namespace ferry::passes {
namespace {

/// Runs \p Pass on declarations and `optnone` functions too.
template <FunctionPass Pass> bool onEveryFunction(llvm::Module &M) {
  bool Changed = false;
  for (llvm::Function &F : M)
    Changed |= Pass(F);
  return Changed;
}

using enum Stage;
using enum Code;
constexpr bool AlsoAtO0 = true;

constexpr Step Steps[] = {
    {FlangFile, Any, passSchedules},
    {FlangFile, Any, mendAtomicCalls},
    {FlangFile, Cpu, mendMappers},
    {FlangFile, Cpu, mendTeams},
    {FlangFile, Cpu, placeLaunches},
    {FlangFile, Cpu, onEveryFunction<softenVectorizerHints>},
    {FlangFile, Nvidia, keepLinesAsDirectives},
    {FlangFile, Gpu, mendFlangCalls},
    {FlangFile, Gpu, linkMathematics},
    {FlangFile, Gpu, mendGenericKernels},
    {FlangFile, Gpu, markReductionsInRegions},
    // After the steps that add functions and calls.
    {FlangFile, Gpu, mendFlangFunctions},
    // Libdevice came too late for the target's own run of this.
    {FlangFile, Nvidia, "nvvm-reflect"},

    {File, Gpu, setAsideInvalidFunctions},
    {File, Nvidia, unquoteFileNames},
    {File, Gpu, onEveryFunction<dropAssemblyComments>},
    {File, Amd, returnObjectsAnywhere},
    {File, Any, listTheTasksCopies},
    {File, Any, describeTargetTasks},
    {File, Any, addCopyKernel},
    {File, Any, pairLocalVariables},
    {File, Any, pairVirtualTables},
    {File, Any, renameLocalKernels},
    // After the three steps that put the unit in names.
    {File, Any, dropUnitNotes},
    {File, Gpu, markPrivateParameters},
    {File, Device, translateHostAddresses},
    {File, Cpu, onEveryFunction<keepLastChunkLast>},
    {File, Amd, unmarkSharedAtomics},
    {File, Nvidia, renameHeapFunctions},
    {File, Gpu, useMathStandIns},
    {File, Gpu, dropInlineVprintf},
    {File, Gpu, lockStaticInitializers},
    {File, Gpu, finalizeStatics},
    {File, Gpu, onEveryFunction<keepAttachedCaptures>},
    {File, Gpu, onEveryFunction<dropTaskReductionLengths>},
    {File, Gpu, onEveryFunction<alignSharedVariables>},
    {File, Gpu, onEveryFunction<mendReductionCallbacks>},
    {File, Gpu, onEveryFunction<reduceOncePerTeam>},
    // After the steps that look for clang's reductions.
    {File, Gpu, reduceInTurn},
    {File, Gpu, onEveryFunction<shareEscapingVariables>},
    {File, Gpu, onEveryFunction<findLastIterationsThread>},
    {File, Gpu, onEveryFunction<countScanStepsInIntegers>},
    {File, Gpu, callWideAtomics},
    // After the steps that add locks.
    {File, Amd, retryLocksInLockStep},
    {File, Gpu, turnOffOpenMpOptimizer},
    {File, Gpu, noteWishForRemarks},
    {File, Any, onEveryFunction<softenVectorizerHints>},
    // Last, since LLVM spares the frozen functions its function passes.
    {File, Gpu, freezeConstructs},

    {LinkStart, Gpu, settleVirtualTables, AlsoAtO0},
    {LinkStart, Gpu, dropNeedlessLookUps, AlsoAtO0},
    {LinkStart, Amd, requireSameReturns, AlsoAtO0},
    {LinkStart, Amd, matchWaveSize, AlsoAtO0},
    {LinkStart, Gpu, turnOffOpenMpOptimizer, AlsoAtO0},
    {LinkStart, Amd, markWaitingKernels, AlsoAtO0},
    {LinkStart, Gpu, lowerKernels, AlsoAtO0},
    {LinkStart, Gpu, packCaptures, AlsoAtO0},
    {LinkStart, Gpu, startPlainKernels, AlsoAtO0},
    {LinkStart, Gpu, callRegionsDirectly, AlsoAtO0},
    {LinkStart, Amd, giveThreadsWavefronts, AlsoAtO0},
    {LinkStart, Gpu, markUnusedFeatures},
    {LinkStart, Amd, declineHostServices, AlsoAtO0},
    {LinkStart, Nvidia, dropFullDebugInfo},
    // The code that was frozen has had no optimization yet, and a link's own counts on it.
    {LinkStart, Gpu, "globaldce"},
    {LinkStart, Gpu, FileOptimizer},

    {Peephole, Device, foldKnownAddresses},
    {Peephole, Gpu, dropQueries},
    {Peephole, Gpu, moveVariablesToStack},
    {Peephole, Nvidia, keepByValueAccessGeneric},

    {LinkEnd, Nvidia, onEveryFunction<lowerStackAtomics>, AlsoAtO0},
    {LinkEnd, Nvidia, dropSmallBlockBound},
    {LinkEnd, Gpu, "globaldce"},
    // After all inlining, which brings the atomics to the kernels' parameters.
    {LinkEnd, Amd, guardFastAtomics, AlsoAtO0},
    {LinkEnd, Gpu, stepToNeighbours},
    // After dead code has gone, so that only the math that kernels use counts.
    {LinkEnd, Amd, requireRocmLibraries, AlsoAtO0},
    {LinkEnd, Gpu, refuseWhatCannotRun, AlsoAtO0},
    {LinkEnd, Gpu, dropUnwantedLines, AlsoAtO0},
    {LinkEnd, Nvidia, breakCyclesOfVariables, AlsoAtO0},
    {LinkEnd, Nvidia, matchCallsToCallees, AlsoAtO0},
    {LinkEnd, Nvidia, callDirectlyInLargeBlocks, AlsoAtO0},
    // After all that changes kernels, so that a twin has it too.
    {LinkEnd, Gpu, addCarryingKernels},
    {LinkEnd, Amd, embedWholeModule},
};

} // namespace

std::span<const Step> pipeline() { return Steps; }

} // namespace ferry::passes
