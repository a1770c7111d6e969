#include "utils/compiler/fortran/tasks.h"

#include "utils/compiler/fortran/builder.h"

#include <mlir/Dialect/SCF/IR/SCF.h>
#include <mlir/IR/IRMapping.h>

using namespace mlir;

namespace ferry::fortran {
namespace {

template <typename Op> void awaitBefore(Op Directive) {
  if (Directive.getDependVars().empty())
    return;
  Builder B(Directive);
  omp::TaskOperands Clauses;
  Clauses.ifExpr = B.createBool(B.Place, false);
  llvm::append_range(Clauses.dependKinds, Directive.getDependKindsAttr());
  llvm::append_range(Clauses.dependVars, Directive.getDependVars());
  B.createBlock(&B.make<omp::TaskOp>(Clauses).getRegion());
  B.make<omp::TerminatorOp>();
  Directive.getDependVarsMutable().clear();
  Directive.removeDependKindsAttr();
  Directive.setNowait(false);
}

template <typename... Ops> void awaitBeforeAll(ModuleOp Module) {
  (llvm::for_each(findAll<Ops>(Module), awaitBefore<Ops>), ...);
}

/// Does here what one part of a private variable's recipe says. The last argument is the variable,
/// and the result is what stands for it from then on.
Value follow(Builder &B, Region &Part, ValueRange Arguments) {
  if (Part.empty())
    return Arguments.back();
  IRMapping Values;
  Values.map(Part.getArguments(), Arguments);
  for (Operation &Each : Part.front().without_terminator())
    B.clone(Each, Values);
  const ValueRange Results = Part.front().getTerminator()->getOperands();
  return Results.empty() ? Arguments.back() : Values.lookup(Results.front());
}

/// Makes the private variables of a task around it, and says whether it could.
template <typename Op> bool privatizeBefore(Op Task) {
  Block &Body = Task.getRegion().front();
  if (Body.getNumArguments() != Task.getPrivateVars().size())
    return false;
  Builder B(Task), After(Task->getNextNode());
  for (auto [Original, Own] : llvm::zip(Task.getPrivateVars(), Body.getArguments())) {
    omp::PrivateClauseOp Recipe = recipeOf(Task, Own.getArgNumber());
    // The recipe for a character variable of run-time length finds its own storage.
    const Value Storage = fir::isa_ref_type(Own.getType())
                              ? B.convert(B.variable(Recipe.getType()), Own.getType())
                              : Original;
    const Value Copy = follow(B, Recipe.getInitRegion(), {Original, Storage});
    follow(B, Recipe.getCopyRegion(), {Original, Copy});
    follow(After, Recipe.getDeallocRegion(), Copy);
    Own.replaceAllUsesWith(Copy);
  }
  Body.eraseArguments(0, Body.getNumArguments());
  return true;
}

/// Moves the body of a construct to where \p B is.
void runHere(Builder &B, Region &OfConstruct) {
  B.getContext()->loadDialect<scf::SCFDialect>();
  Region &Body = B.make<scf::ExecuteRegionOp>(TypeRange()).getRegion();
  Body.takeBody(OfConstruct);
  for (omp::TerminatorOp End : llvm::to_vector(Body.getOps<omp::TerminatorOp>())) {
    Builder(End).make<scf::YieldOp>();
    End.erase();
  }
}

void runInPlace(omp::TaskOp Task) {
  Builder B(Task);
  runHere(B, Task.getRegion());
}

/// A loop with an iteration for each section, and the same reductions.
void runAsLoop(omp::SectionsOp Sections) {
  const auto Parts = llvm::to_vector(Sections.getRegion().getOps<omp::SectionOp>());
  Builder B(Sections);
  const auto Number = [&](size_t Each) {
    return B.createIntegerConstant(B.Place, B.getI32Type(), static_cast<int64_t>(Each));
  };
  omp::LoopNestOperands Bounds;
  Bounds.loopLowerBounds = {Number(0)};
  Bounds.loopUpperBounds = {Number(Parts.size())};
  Bounds.loopSteps = {Number(1)};
  auto Loop = B.make<omp::WsloopOp>(omp::WsloopOperands());
  Loop.getReductionVarsMutable().assign(Sections.getReductionVars());
  Loop.setReductionByrefAttr(Sections.getReductionByrefAttr());
  Loop.setReductionSymsAttr(Sections.getReductionSymsAttr());
  Loop.setNowait(Sections.getNowait());
  Block *Own = B.createBlock(&Loop.getRegion());
  for (const BlockArgument Each : Sections.getRegion().getArguments())
    Own->addArgument(Each.getType(), B.Place);
  const Value Index =
      B.createBlock(&B.make<omp::LoopNestOp>(Bounds).getRegion(), {}, {B.getI32Type()}, {B.Place})
          ->getArgument(0);
  for (size_t Next = 0; omp::SectionOp Part : Parts) {
    Block &First = Part.getRegion().front();
    for (auto [Old, New] : llvm::zip(First.getArguments(), Own->getArguments()))
      Old.replaceAllUsesWith(New);
    First.eraseArguments(0, First.getNumArguments());
    B.genIfThen(B.Place, B.isEqual(Index, Number(Next++)))
        .genThen([&] { runHere(B, Part.getRegion()); })
        .end();
  }
  B.make<omp::YieldOp>();
}

/// Its lanes take turns.
void runInPlace(omp::TaskloopOp Loop) {
  Builder(Loop).make<omp::SimdOp>(omp::SimdOperands()).getRegion().takeBody(Loop.getRegion());
}

template <typename Op> void runAllInPlace(Operation *Root) {
  for (Op Task : findAll<Op>(Root))
    if (isDeviceCode(Task) && privatizeBefore(Task)) {
      runInPlace(Task);
      Task.erase();
    }
}

} // namespace

void runRegionsTasksInPlace(ModuleOp Module) {
  for (const omp::TargetOp Region : findAll<omp::TargetOp>(Module)) {
    runAllInPlace<omp::TaskOp>(Region);
    runAllInPlace<omp::TaskloopOp>(Region);
  }
}

void runTasksInPlace(ModuleOp Module) {
  runAllInPlace<omp::TaskOp>(Module);
  runAllInPlace<omp::TaskloopOp>(Module);
  for (omp::SectionsOp Sections : findAll<omp::SectionsOp>(Module))
    if (isDeviceCode(Sections) && Sections.getPrivateVars().empty()) {
      runAsLoop(Sections);
      Sections.erase();
    }
}

void awaitDependences(ModuleOp Module) {
  awaitBeforeAll<omp::TargetEnterDataOp, omp::TargetExitDataOp, omp::TargetUpdateOp>(Module);
}

} // namespace ferry::fortran
