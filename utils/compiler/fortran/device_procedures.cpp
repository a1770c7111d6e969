#include "utils/compiler/fortran/device_procedures.h"

#include "utils/compiler/fortran/builder.h"

using namespace mlir;

namespace ferry::fortran {

void keepNamedProcedures(ModuleOp Module) {
  llvm::SetVector<Operation *> Reached;
  for (const omp::TargetOp Region : findAll<omp::TargetOp>(Module))
    Reached.insert(Region);
  for (const func::FuncOp Each : Module.getOps<func::FuncOp>())
    if (isDeclaredForDevice(cast<omp::DeclareTargetInterface>(*Each)))
      Reached.insert(Each);

  const SymbolTable Symbols(Module);
  const auto Reach = [&](FlatSymbolRefAttr Name) {
    Operation *Named = Symbols.lookup(Name.getAttr());
    if (!isa_and_present<func::FuncOp, omp::PrivateClauseOp, omp::DeclareReductionOp>(Named))
      return;
    auto Procedure = dyn_cast<omp::DeclareTargetInterface>(Named);
    if (Procedure && Procedure.isDeclareTarget())
      return;
    if (Procedure)
      Procedure.setDeclareTarget(omp::DeclareTargetDeviceType::nohost,
                                 omp::DeclareTargetCaptureClause::to, /*automap=*/false);
    Reached.insert(Named);
  };
  // The set grows on the way.
  for (size_t Next = 0; Next < Reached.size();)
    Reached[Next++]->walk([&](Operation *Each) { Each->getAttrDictionary().walk(Reach); });
}

} // namespace ferry::fortran
