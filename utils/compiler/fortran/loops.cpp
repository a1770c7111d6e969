#include "utils/compiler/fortran/loops.h"

#include "utils/compiler/fortran/map_items.h"

#include "utils/compiler/passes/common/notes.h"

#include <ferry/flang_abi.h>

using namespace mlir;

namespace ferry::fortran {
namespace {

/// `parallel` has it only for a `local` variable.
bool mayBeWritten(Value Variable) {
  return llvm::any_of(Variable.getUsers(), [](Operation *User) {
    return isa<hlfir::DeclareOp>(User) ? llvm::any_of(User->getResults(), mayBeWritten)
                                       : !isa<fir::LoadOp, omp::ParallelOp>(User);
  });
}

/// A bound that the host computes for a region must reach its loop unchanged, so that one is
/// converted before the region.
void widen(OpOperand &Bound, Operation *Loop) {
  Builder B(Loop);
  auto Argument = dyn_cast<BlockArgument>(Bound.get());
  auto Region = Argument ? dyn_cast<omp::TargetOp>(Argument.getOwner()->getParentOp()) : nullptr;
  if (!Region)
    return Bound.set(B.convert(Bound.get(), B.getI64Type()));
  const unsigned First = cast<omp::BlockArgOpenMPOpInterface>(*Region).getHostEvalBlockArgsStart();
  OpOperand &OfHost = Region.getHostEvalVarsMutable()[Argument.getArgNumber() - First];
  B.setInsertionPoint(Region);
  OfHost.set(B.convert(OfHost.get(), B.getI64Type()));
  Argument.setType(B.getI64Type());
}

} // namespace

void markSchedules(ModuleOp Module) {
  for (omp::LoopNestOp Loop : findAll<omp::LoopNestOp>(Module)) {
    if (!isDeviceCode(Loop))
      continue;
    Builder B(&Loop.getRegion().front().front());
    Value OfTeams, OfThreads;
    for (Operation *Around = Loop->getParentOp(); isa<omp::LoopWrapperInterface>(Around);
         Around = Around->getParentOp()) {
      if (auto Teams = dyn_cast<omp::DistributeOp>(Around);
          Teams && Teams.getDistScheduleStatic()) {
        const Value Chunk = Teams.getDistScheduleChunkSize();
        OfTeams = Chunk ? Chunk : B.number(abi::EqualShares);
        Teams.getDistScheduleChunkSizeMutable().clear();
        Teams.setDistScheduleStatic(false);
      } else if (auto Threads = dyn_cast<omp::WsloopOp>(Around)) {
        // Whichever thread gets a chunk, the other kinds of schedule are kept.
        OfThreads = Threads.getScheduleChunk();
        if (!OfThreads && Threads.getScheduleKind() == omp::ClauseScheduleKind::Static)
          OfThreads = B.number(abi::EqualShares);
        Threads.getScheduleChunkMutable().clear();
        Threads.removeScheduleKindAttr();
        Threads.removeScheduleModAttr();
        Threads.setScheduleSimd(false);
      }
    }
    if (OfTeams || OfThreads)
      B.call(notes::FlangSchedule,
             {OfTeams ? OfTeams : B.number(0), OfThreads ? OfThreads : B.number(0)});
  }
}

LogicalResult refuseLinearClauses(ModuleOp Module) {
  for (omp::WsloopOp Loop : findAll<omp::WsloopOp>(Module))
    if (isDeviceCode(Loop) && !Loop.getLinearVars().empty())
      return Loop.emitError("flang 22 cannot compile `linear` on `do` for a device; compute the "
                            "variable from the loop's own");
  return success();
}

void announceTeams(ModuleOp Module) {
  for (omp::TeamsOp Teams : findAll<omp::TeamsOp>(Module)) {
    Builder B(Teams);
    const auto OrZero = [&](Value Clause) { return Clause ? Clause : B.number(0); };
    B.call("__ferry_flang_next_teams",
           {OrZero(Teams.getNumTeamsUpper()), OrZero(Teams.getThreadLimit())});
  }
}

void finishLoopVariables(ModuleOp Module) {
  for (omp::LoopOp Loop : findAll<omp::LoopOp>(Module)) {
    auto Nest = dyn_cast<omp::LoopNestOp>(Loop.getWrappedLoop());
    if (!Nest || !isa<omp::TargetOp>(Loop->getParentOp()))
      continue;
    Builder B(Loop);
    B.setInsertionPointAfter(Loop);
    for (auto [Index, First, Last, Step] :
         llvm::zip(Nest.getIVs(), Nest.getLoopLowerBounds(), Nest.getLoopUpperBounds(),
                   Nest.getLoopSteps())) {
      auto Start = Index.hasOneUse() ? dyn_cast<hlfir::AssignOp>(*Index.user_begin()) : nullptr;
      auto Own = Start ? Start.getLhs().getDefiningOp<hlfir::DeclareOp>() : nullptr;
      auto Private = Own ? dyn_cast<BlockArgument>(Own.getMemref()) : nullptr;
      if (!Private || Private.getOwner()->getParentOp() != Loop)
        continue;
      const Value Trips =
          B.make<arith::MaxSIOp>(B.make<arith::DivSIOp>(B.add(B.subtract(Last, First), Step), Step),
                                 B.createIntegerConstant(B.Place, Step.getType(), 0));
      B.make<hlfir::AssignOp>(B.add(First, B.multiply(Trips, Step)),
                              Loop.getPrivateVars()[Private.getArgNumber()]);
    }
  }
}

void returnResultsOfConcurrentLoops(ModuleOp Module) {
  for (omp::TargetOp Region : findAll<omp::TargetOp>(Module))
    for (auto [Item, Argument] : itemsOf(Region)) {
      // Only those regions' items have mangled names, which end with an E and the variable's own.
      if (!Item.getName().value_or("").starts_with("_Q"))
        continue;
      Item.setName(Item.getName().value_or("").rsplit('E').second.str());
      if (Item.getMapCaptureType() == omp::VariableCaptureKind::ByCopy && mayBeWritten(Argument))
        mapBothWays(Item);
    }
}

void keepStatementsOfTeamsSerial(ModuleOp Module) {
  for (omp::TeamsOp Teams : findAll<omp::TeamsOp>(Module)) {
    auto Region = dyn_cast<omp::TargetOp>(Teams->getParentOp());
    const bool HasStatements = llvm::any_of(
        Teams.getRegion().getOps(), llvm::IsaPred<fir::CallOp, hlfir::AssignOp,
                                                  hlfir::RegionAssignOp, fir::IfOp, fir::DoLoopOp>);
    if (!Region || !HasStatements)
      continue;
    // The host computes a loop's bounds only if nothing else is there. The rest is those bounds.
    const bool HasOnlyLoop = llvm::any_of(
        cast<omp::BlockArgOpenMPOpInterface>(*Region).getHostEvalBlockArgs(),
        [](Value Known) { return llvm::any_of(Known.getUsers(), llvm::IsaPred<omp::LoopNestOp>); });
    if (!HasOnlyLoop)
      Builder(&Teams.getRegion().front().front()).make<omp::FlushOp>(ValueRange());
  }
}

void widenCollapsedLoops(ModuleOp Module) {
  for (omp::LoopNestOp Nest : findAll<omp::LoopNestOp>(Module)) {
    const Type Narrow = Nest.getIVs().front().getType();
    if (Nest.getNumLoops() < 2 || !Narrow.isInteger() || Narrow.getIntOrFloatBitWidth() >= 64)
      continue;
    for (OpOperand &Bound : Nest->getOpOperands())
      widen(Bound, outermostWrapperOf(Nest));
    Builder B(&Nest.getRegion().front().front());
    for (BlockArgument Index : Nest.getIVs()) {
      Index.setType(B.getI64Type());
      auto Own = B.make<arith::TruncIOp>(Narrow, Index);
      Own.setOverflowFlags(arith::IntegerOverflowFlags::nsw);
      Index.replaceAllUsesExcept(Own, Own);
    }
  }
}

void dropOrderOfLoops(ModuleOp Module) {
  Module.walk([](omp::LoopOp Loop) {
    Loop.removeOrderAttr();
    Loop.removeOrderModAttr();
  });
}

} // namespace ferry::fortran
