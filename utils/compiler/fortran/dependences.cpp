#include "utils/compiler/fortran/dependences.h"

#include "utils/compiler/fortran/builder.h"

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

} // namespace

void awaitDependences(ModuleOp Module) {
  awaitBeforeAll<omp::TargetEnterDataOp, omp::TargetExitDataOp, omp::TargetUpdateOp>(Module);
}

} // namespace ferry::fortran
