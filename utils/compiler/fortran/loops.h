// For a device, flang passes the runtime no schedule, and no number of teams.
#pragma once

#include <mlir/IR/BuiltinOps.h>

namespace ferry::fortran {

/// Starts the body of each loop that has a schedule with a call of notes::FlangSchedule.
void markSchedules(mlir::ModuleOp Module);

/// Flang crashes at `linear` on a device's `do`.
mlir::LogicalResult refuseLinearClauses(mlir::ModuleOp Module);

/// For the host device: tells its runtime the clauses of each `teams`.
void announceTeams(mlir::ModuleOp Module);

/// After a `loop` construct directly in a region, flang leaves the loop's variable as it was
/// before.
void finishLoopVariables(mlir::ModuleOp Module);

/// In the region that flang makes of `do concurrent`, every scalar is private, even one in
/// `reduce`.
void returnResultsOfConcurrentLoops(mlir::ModuleOp Module);

/// Flang would have every thread repeat the statements between `teams` and a loop, or else stops. A
/// flush among them keeps it from both.
void keepStatementsOfTeamsSerial(mlir::ModuleOp Module);

/// Flang counts the iterations of collapsed loops in the type of their variables, and drops the
/// bits that overflow.
void widenCollapsedLoops(mlir::ModuleOp Module);

/// Flang stops at `order(concurrent)` on `loop`, which that construct has anyway.
void dropOrderOfLoops(mlir::ModuleOp Module);

} // namespace ferry::fortran
