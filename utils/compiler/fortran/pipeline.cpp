#include "utils/compiler/fortran/pipeline.h"

#include "utils/compiler/fortran/automatic_arrays.h"
#include "utils/compiler/fortran/complex_math.h"
#include "utils/compiler/fortran/device_addresses.h"
#include "utils/compiler/fortran/device_procedures.h"
#include "utils/compiler/fortran/extents.h"
#include "utils/compiler/fortran/host_association.h"
#include "utils/compiler/fortran/lifetimes.h"
#include "utils/compiler/fortran/loops.h"
#include "utils/compiler/fortran/map_items.h"
#include "utils/compiler/fortran/mappers.h"
#include "utils/compiler/fortran/optionals.h"
#include "utils/compiler/fortran/reductions.h"
#include "utils/compiler/fortran/sections.h"
#include "utils/compiler/fortran/tasks.h"

#include <flang/Optimizer/Dialect/Support/FIRContext.h>
#include <flang/Optimizer/HLFIR/Passes.h>
#include <mlir/Conversion/ComplexToStandard/ComplexToStandard.h>
#include <mlir/Pass/PassInstrumentation.h>

using namespace mlir;

namespace ferry::fortran {
namespace {

/// It comes after the passes that make directives, and before those that complete their items. It
/// is the same for the host and for each device, since they must agree on a region's items.
class DirectiveMender final : public PassInstrumentation {
  void runBeforePass(Pass *Next, Operation *Root) override {
    if (Next->getArgument() == "omp-function-filtering")
      keepNamedProcedures(cast<ModuleOp>(Root));
    if (Next->getArgument() != "omp-map-info-finalization")
      return;
    const auto Module = cast<ModuleOp>(Root);
    returnResultsOfConcurrentLoops(Module);
    shareBounds(Module);
    addDefaultMappers(Module);
    copyWideScalars(Module);
    unmapPrivateArrays(Module);
    mendOptionalArguments(Module);
    mendDeviceAddresses(Module);
    mendSections(Module);
    dropPassingDescriptors(Module);
    hoistDescriptorsOfReductions(Module);
    keepStatementsOfTeamsSerial(Module);
    dropOrderOfLoops(Module);
    finishLoopVariables(Module);
    awaitDependences(Module);
  }
};

/// Flang writes array intrinsics as loops only when it optimizes. For AMD GPUs it leaves complex
/// functions to ROCm, and passes their arguments wrongly.
LogicalResult expandIntrinsics(ModuleOp Module) {
  PassManager Passes(Module.getContext());
  Passes.addPass(createConvertComplexToStandardPass());
  Passes.nest<func::FuncOp>().addPass(
      hlfir::createSimplifyHLFIRIntrinsics({.allowNewSideEffects = true}));
  return Passes.run(Module);
}

LogicalResult mendDeviceCode(ModuleOp Module) {
  if (failed(refuseLinearClauses(Module)))
    return failure();
  markSchedules(Module);
  if (!fir::getTargetTriple(Module).isGPU()) {
    announceTeams(Module);
    return success();
  }
  if (failed(refuseUnusualKinds(Module)))
    return failure();
  narrowExtents(Module);
  runTasksInPlace(Module);
  reduceArraysAtomically(Module);
  placeAutomaticArrays(Module);
  broadcastArraysFromHeap(Module);
  expandComplexMath(Module);
  if (fir::getTargetTriple(Module).isNVPTX() && failed(refuseComplexValuesOfC(Module)))
    return failure();
  return expandIntrinsics(Module);
}

/// Flang knows no way to pass complex numbers on NVIDIA GPUs. It is lent that of POWER, which
/// passes the two parts.
class ComplexConvention final : public PassInstrumentation {
  void runBeforePass(Pass *Next, Operation *Module) override {
    if (Next->getArgument() == "target-rewrite")
      fir::setTargetTriple(cast<ModuleOp>(Module), "powerpc64le-unknown-linux-gnu");
  }
  void runAfterPass(Pass *Last, Operation *Module) override {
    if (Last->getArgument() == "target-rewrite")
      fir::setTargetTriple(cast<ModuleOp>(Module), "nvptx64-nvidia-cuda");
  }
};

bool hasPass(const PassManager &Passes, StringRef Name) {
  return llvm::any_of(Passes.getPasses(),
                      [&](const Pass &Each) { return Each.getArgument() == Name; });
}

} // namespace

LogicalResult runWithMending(PassManager &Passes, Operation *Root) {
  auto Module = cast<ModuleOp>(Root);
  if (hasPass(Passes, "target-rewrite") && fir::getTargetTriple(Module).isNVPTX())
    Passes.addInstrumentation(std::make_unique<ComplexConvention>());
  if (!hasPass(Passes, "omp-map-info-finalization"))
    return Passes.run(Module);

  // The runtime's calls take their file from the module's name.
  if (const auto Source = dyn_cast<FileLineColLoc>(Module.getLoc()))
    Module.setSymNameAttr(Source.getFilename());
  Passes.addInstrumentation(std::make_unique<DirectiveMender>());
  if (failed(mendCallsOfInternalProcedures(Module)) || failed(Passes.run(Module)))
    return failure();
  dropMembersUnderMappers(Module);
  setUnitsOfSections(Module);
  nameItems(Module);
  widenCollapsedLoops(Module);
  if (!fir::getTargetTriple(Module).isGPU())
    runRegionsTasksInPlace(Module);
  if (cast<omp::OffloadModuleInterface>(Root).getIsTargetDevice())
    return mendDeviceCode(Module);
  copyPrivateScalars(Module);
  keepTemporariesAlive(Module);
  return success();
}

} // namespace ferry::fortran
