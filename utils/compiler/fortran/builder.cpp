#include "utils/compiler/fortran/builder.h"

#include <flang/Optimizer/Dialect/Support/FIRContext.h>

using namespace mlir;

namespace ferry::fortran {

Builder::Builder(Operation *Before)
    : FirOpBuilder(Before, fir::getKindMapping(Before->getParentOfType<ModuleOp>())),
      Place(Before->getLoc()) {}

Value Builder::sizeOf(Type Element) {
  const Type Array = fir::SequenceType::get({fir::SequenceType::getUnknownExtent()}, Element);
  return asNumber(make<fir::CoordinateOp>(getRefType(Element),
                                          createNullConstant(Place, getRefType(Array)), number(1)));
}

Value Builder::computeIf(Value Condition, function_ref<Value()> Compute, Value Otherwise) {
  return genIfOp(Place, Otherwise.getType(), Condition, /*withElseRegion=*/true)
      .genThen([&] { make<fir::ResultOp>(Compute()); })
      .genElse([&] { make<fir::ResultOp>(Otherwise); })
      .getResults()[0];
}

Value Builder::call(StringRef Name, ArrayRef<Value> Arguments, Type Result) {
  SmallVector<Value> Words;
  for (const Value Each : Arguments)
    Words.push_back(convert(Each, Each.getType().isIntOrIndex() ? getI64Type() : pointerType()));
  func::FuncOp Callee = getNamedFunction(Name);
  if (!Callee)
    Callee = createFunction(
        Place, Name,
        getFunctionType(ValueRange(Words).getTypes(), Result ? TypeRange(Result) : TypeRange()));
  fir::CallOp Call = make<fir::CallOp>(Callee, Words);
  return Result ? Call.getResult(0) : Value();
}

bool isDeviceCode(Operation *Op) {
  return Op->getParentOfType<omp::TargetOp>() ||
         isDeclaredForDevice(Op->getParentOfType<omp::DeclareTargetInterface>());
}

bool isDeclaredForDevice(omp::DeclareTargetInterface Procedure) {
  return Procedure && Procedure.isDeclareTarget() &&
         Procedure.getDeclareTargetDeviceType() != omp::DeclareTargetDeviceType::host;
}

Operation *outermostWrapperOf(Operation *Inner) {
  while (isa<omp::LoopWrapperInterface>(Inner->getParentOp()))
    Inner = Inner->getParentOp();
  return Inner;
}

omp::PrivateClauseOp recipeOf(Operation *Construct, size_t Index) {
  const Attribute Name = Construct->getAttrOfType<ArrayAttr>("private_syms")[Index];
  return SymbolTable::lookupNearestSymbolFrom<omp::PrivateClauseOp>(Construct,
                                                                    cast<SymbolRefAttr>(Name));
}

} // namespace ferry::fortran
