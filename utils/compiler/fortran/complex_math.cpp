#include "utils/compiler/fortran/complex_math.h"

#include "utils/compiler/fortran/builder.h"

#include <mlir/Dialect/Complex/IR/Complex.h>
#include <mlir/Dialect/Math/IR/Math.h>

using namespace mlir;

namespace ferry::fortran {
namespace {

class Formulas : Builder {
public:
  Formulas(Operation *Before, ComplexType Number) : Builder(Before), Number(Number) {}

  /// Null if \p Name, without the `c` in front and the `f` behind, is not known.
  Value apply(StringRef Name, Value Z) {
    if (Name == "abs")
      return make<complex::AbsOp>(Number.getElementType(), Z);
    if (Name == "sqrt")
      return root(Z);
    if (Name == "exp")
      return make<complex::ExpOp>(Z);
    if (Name == "log")
      return make<complex::LogOp>(Z);
    if (Name == "sin")
      return make<complex::SinOp>(Z);
    if (Name == "cos")
      return make<complex::CosOp>(Z);
    if (Name == "tanh")
      return make<complex::TanhOp>(Z);
    if (Name == "cosh")
      return apply("cos", timesI(Z));
    if (Name == "sinh" || Name == "asinh")
      return overI(apply(Name.drop_back(), timesI(Z)));
    if (Name == "tan" || Name == "atan")
      return overI(apply((Name + "h").str(), timesI(Z)));
    return applyInverse(Name, Z);
  }

  Value power(Value Base, Value Exponent) {
    const Value Zero = pair(real(0), real(0));
    const Value Usual = make<complex::ExpOp>(make<complex::MulOp>(Exponent, apply("log", Base)));
    return choose(make<complex::EqualOp>(Base, Zero), Zero, Usual);
  }

  Value integerPower(Value Base, Value Exponent) {
    const Value Wide = variable(ComplexType::get(getF64Type()));
    store(convert(Base, fir::unwrapRefType(Wide.getType())), Wide);
    call("__ferry_fortran_complex_power", {Wide, Exponent});
    return convert(load(Wide), Number);
  }

private:
  /// Kahan's formulas, which are accurate near 0 and right on both sides of the branch cuts.
  Value applyInverse(StringRef Name, Value Z) {
    if (Name == "atanh") {
      const Value Twice = make<complex::SubOp>(make<complex::Log1pOp>(Z),
                                               make<complex::Log1pOp>(make<complex::NegOp>(Z)));
      return pair(times(real(0.5), re(Twice)), times(real(0.5), im(Twice)));
    }
    const auto RootOfSum = [&](double Addend, Value W) {
      return root(pair(make<arith::AddFOp>(real(Addend), re(W)), im(W)));
    };
    const auto Product = [&](Value A, Value B) -> Value { return make<complex::MulOp>(A, B); };
    const auto Conjugate = [&](Value W) { return pair(re(W), make<arith::NegFOp>(im(W))); };
    const auto Angle = [&](Value Y, Value X) -> Value { return make<math::Atan2Op>(Y, X); };
    const auto Area = [&](Value X) -> Value { return make<math::AsinhOp>(X); };
    if (Name != "asin" && Name != "acos" && Name != "acosh")
      return {};
    const Value Above = RootOfSum(1, Z);
    const Value Below = Name == "acosh" ? RootOfSum(-1, Z) : RootOfSum(1, make<complex::NegOp>(Z));
    if (Name == "asin")
      return pair(Angle(re(Z), re(Product(Below, Above))),
                  Area(im(Product(Conjugate(Below), Above))));
    if (Name == "acos")
      return pair(times(real(2), Angle(re(Below), re(Above))),
                  Area(im(Product(Conjugate(Above), Below))));
    return pair(Area(re(Product(Conjugate(Below), Above))),
                times(real(2), Angle(im(Below), re(Above))));
  }

  Value root(Value Z) { return make<complex::SqrtOp>(Z); }
  Value re(Value Z) { return make<complex::ReOp>(Z); }
  Value im(Value Z) { return make<complex::ImOp>(Z); }
  Value times(Value A, Value B) { return make<arith::MulFOp>(A, B); }
  Value real(double X) { return make<arith::ConstantOp>(getFloatAttr(Number.getElementType(), X)); }
  Value pair(Value Real, Value Imaginary) {
    return make<complex::CreateOp>(Number, Real, Imaginary);
  }
  Value timesI(Value Z) { return pair(make<arith::NegFOp>(im(Z)), re(Z)); }
  Value overI(Value Z) { return pair(im(Z), make<arith::NegFOp>(re(Z))); }

  ComplexType Number;
};

Value replacementOf(Operation *Op) {
  const auto Number =
      Op->getNumOperands() ? dyn_cast<ComplexType>(Op->getOperand(0).getType()) : nullptr;
  if (!Number)
    return {};
  Formulas Made(Op, Number);
  if (isa<complex::PowOp>(Op))
    return Made.power(Op->getOperand(0), Op->getOperand(1));
  if (isa<complex::PowiOp>(Op))
    return Made.integerPower(Op->getOperand(0), Op->getOperand(1));
  auto Call = dyn_cast<fir::CallOp>(Op);
  StringRef Name =
      Call && Call.getCalleeAttr() ? Call.getCalleeAttr().getLeafReference().getValue() : "";
  if (!Name.consume_front("c") || (Number.getElementType().isF32() && !Name.consume_back("f")))
    return {};
  return Made.apply(Name, Op->getOperand(0));
}

} // namespace

LogicalResult refuseComplexValuesOfC(ModuleOp Module) {
  for (fir::CallOp Call : findAll<fir::CallOp>(Module))
    if (isDeviceCode(Call) &&
        bitEnumContainsAll(Call.getProcedureAttrs().value_or(fir::FortranProcedureFlagsEnum::none),
                           fir::FortranProcedureFlagsEnum::bind_c) &&
        (llvm::any_of(Call.getOperandTypes(), llvm::IsaPred<ComplexType>) ||
         llvm::any_of(Call.getResultTypes(), llvm::IsaPred<ComplexType>)))
      return Call.emitError("on an NVIDIA GPU, a BIND(C) procedure cannot take or return a complex "
                            "value; pass it by reference");
  return success();
}

void expandComplexMath(ModuleOp Module) {
  Module.getContext()->loadDialect<complex::ComplexDialect, math::MathDialect>();
  for (Operation *Op : findAll<Operation *>(Module))
    if (const Value New = replacementOf(Op)) {
      Op->getResult(0).replaceAllUsesWith(New);
      Op->erase();
    }
}

} // namespace ferry::fortran
