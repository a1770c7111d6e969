#include "utils/compiler/fortran/host_association.h"

#include "utils/compiler/fortran/builder.h"

#include <flang/Optimizer/Dialect/FIROpsSupport.h>

using namespace mlir;

namespace ferry::fortran {
namespace {

/// The parameter through which \p Call passes them, or null.
BlockArgument hostVariablesOf(fir::CallOp Call) {
  auto Callee = Call.getCalleeAttr()
                    ? SymbolTable::lookupNearestSymbolFrom<func::FuncOp>(Call, Call.getCalleeAttr())
                    : nullptr;
  return Callee && !Callee.empty() && fir::hasHostAssociationArgument(Callee)
             ? Callee.getArguments().back()
             : nullptr;
}

/// Whether \p From is only unpacked, and handed on to procedures that do the same.
bool isUnused(Value From, DenseSet<Value> &Seen) {
  if (!Seen.insert(From).second)
    return true;
  return llvm::all_of(SmallVector<Operation *>(From.getUsers()), [&](Operation *User) {
    if (auto Call = dyn_cast<fir::CallOp>(User))
      return hostVariablesOf(Call) && Call.getArgOperands().back() == From &&
             isUnused(hostVariablesOf(Call), Seen);
    return User->getNumResults() &&
           llvm::all_of(User->getResults(), [&](Value Made) { return isUnused(Made, Seen); });
  });
}

void eraseReads(Value From, DenseSet<Value> &Seen) {
  if (!Seen.insert(From).second)
    return;
  while (true) {
    const auto Read = llvm::find_if_not(From.getUsers(), llvm::IsaPred<fir::CallOp>);
    if (Read == From.user_end())
      break;
    Operation *Dead = *Read;
    DenseSet<Value> Fresh;
    for (const Value Made : Dead->getResults())
      eraseReads(Made, Fresh);
    Dead->erase();
  }
  for (Operation *Call : From.getUsers())
    eraseReads(hostVariablesOf(cast<fir::CallOp>(Call)), Seen);
}

} // namespace

LogicalResult mendCallsOfInternalProcedures(ModuleOp Module) {
  for (fir::CallOp Call : findAll<fir::CallOp>(Module)) {
    auto Region = Call->getParentOfType<omp::TargetOp>();
    const Value Passed = Region ? hostVariablesOf(Call) : Value();
    if (!Passed)
      continue;
    if (DenseSet<Value> Seen; !isUnused(Passed, Seen))
      return Call.emitError(
          "a target region calls an internal procedure that uses variables of its "
          "host; pass them as arguments");
    DenseSet<Value> Seen;
    eraseReads(Passed, Seen);
    Builder B(Call);
    Call->setOperand(Call->getNumOperands() - 1, B.createNullConstant(B.Place, Passed.getType()));
  }
  return success();
}

} // namespace ferry::fortran
