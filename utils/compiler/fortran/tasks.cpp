#include "utils/compiler/fortran/tasks.h"

#include "utils/compiler/fortran/builder.h"

#include <mlir/Dialect/SCF/IR/SCF.h>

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

/// Makes the private variables of a task before it, and says whether it could: they must be plain
/// scalars.
template <typename Op> bool privatizeBefore(Op Task) {
  Block &Body = Task.getRegion().front();
  if (Body.getNumArguments() != Task.getPrivateVars().size())
    return false;
  SmallVector<omp::PrivateClauseOp> Recipes;
  for (size_t Index = 0; Index < Body.getNumArguments(); ++Index)
    Recipes.push_back(SymbolTable::lookupNearestSymbolFrom<omp::PrivateClauseOp>(
        Task, cast<SymbolRefAttr>(Task.getPrivateSymsAttr()[Index])));
  if (llvm::any_of(Recipes,
                   [](omp::PrivateClauseOp Each) { return !Each.getInitRegion().empty(); }))
    return false;
  Builder B(Task);
  for (auto [Recipe, Original, Own] :
       llvm::zip(Recipes, Task.getPrivateVars(), Body.getArguments())) {
    const Value Copy = B.variable(Recipe.getType());
    if (Recipe.getDataSharingType() == omp::DataSharingClauseType::FirstPrivate)
      B.store(B.load(Original), Copy);
    Own.replaceAllUsesWith(Copy);
  }
  Body.eraseArguments(0, Body.getNumArguments());
  return true;
}

void runInPlace(omp::TaskOp Task) {
  Task.getContext()->loadDialect<scf::SCFDialect>();
  Builder B(Task);
  Region &Body = B.make<scf::ExecuteRegionOp>(TypeRange()).getRegion();
  Body.takeBody(Task.getRegion());
  for (omp::TerminatorOp End : llvm::to_vector(Body.getOps<omp::TerminatorOp>())) {
    Builder(End).make<scf::YieldOp>();
    End.erase();
  }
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

void runDependentTasksAtOnce(ModuleOp Module) {
  for (omp::TaskOp Task : findAll<omp::TaskOp>(Module))
    if (!Task.getDependVars().empty() && isDeviceCode(Task)) {
      Builder B(Task);
      Task.getIfExprMutable().assign(B.createBool(B.Place, false));
      Task.getDependVarsMutable().clear();
      Task.removeDependKindsAttr();
    }
}

void runRegionsTasksInPlace(ModuleOp Module) {
  for (const omp::TargetOp Region : findAll<omp::TargetOp>(Module)) {
    runAllInPlace<omp::TaskOp>(Region);
    runAllInPlace<omp::TaskloopOp>(Region);
  }
}

void runTasksInPlace(ModuleOp Module) {
  runAllInPlace<omp::TaskOp>(Module);
  runAllInPlace<omp::TaskloopOp>(Module);
  for (omp::SectionsOp Sections : findAll<omp::SectionsOp>(Module)) {
    if (!isDeviceCode(Sections) || Sections.getRegion().getNumArguments())
      continue;
    Builder B(Sections);
    omp::SingleOperands Clauses;
    Clauses.nowait = B.getUnitAttr();
    for (omp::SectionOp Each : Sections.getRegion().getOps<omp::SectionOp>())
      B.make<omp::SingleOp>(Clauses).getRegion().takeBody(Each.getRegion());
    if (!Sections.getNowait())
      B.make<omp::BarrierOp>();
    Sections.erase();
  }
}

void awaitDependences(ModuleOp Module) {
  awaitBeforeAll<omp::TargetEnterDataOp, omp::TargetExitDataOp, omp::TargetUpdateOp>(Module);
}

} // namespace ferry::fortran
