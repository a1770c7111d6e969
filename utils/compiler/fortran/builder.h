// Writing FIR.
#pragma once

#include <flang/Optimizer/Builder/FIRBuilder.h>
#include <flang/Optimizer/HLFIR/HLFIROps.h>
#include <mlir/Dialect/OpenMP/OpenMPDialect.h>

namespace ferry::fortran {

/// It starts just before an operation, and gives new code that operation's place in the source.
class Builder : public fir::FirOpBuilder {
public:
  explicit Builder(mlir::Operation *Before);

  template <typename Op> Op make(auto &&...Arguments) {
    return Op::create(*this, Place, std::forward<decltype(Arguments)>(Arguments)...);
  }

  // Numbers have the type `index`.
  mlir::Value number(int64_t Value) { return createIntegerConstant(Place, getIndexType(), Value); }
  mlir::Value add(mlir::Value A, mlir::Value B) { return make<mlir::arith::AddIOp>(A, B); }
  mlir::Value subtract(mlir::Value A, mlir::Value B) { return make<mlir::arith::SubIOp>(A, B); }
  mlir::Value multiply(mlir::Value A, mlir::Value B) { return make<mlir::arith::MulIOp>(A, B); }
  mlir::Value isLess(mlir::Value A, mlir::Value B) {
    return make<mlir::arith::CmpIOp>(mlir::arith::CmpIPredicate::slt, A, B);
  }
  mlir::Value isEqual(mlir::Value A, mlir::Value B) {
    return make<mlir::arith::CmpIOp>(mlir::arith::CmpIPredicate::eq, A, B);
  }
  mlir::Value choose(mlir::Value Condition, mlir::Value Yes, mlir::Value No) {
    return make<mlir::arith::SelectOp>(Condition, Yes, No);
  }
  mlir::Value convert(mlir::Value From, mlir::Type To) { return createConvert(Place, To, From); }
  mlir::Value asNumber(mlir::Value From) { return convert(From, getIndexType()); }
  mlir::Value load(mlir::Value Address) { return make<fir::LoadOp>(Address); }
  void store(mlir::Value What, mlir::Value Address) { make<fir::StoreOp>(What, Address); }
  /// A variable of the function, or of the construct that is outlined from it.
  mlir::Value variable(mlir::Type Held) { return createTemporary(Place, Held); }
  /// The bytes from one element of an array of \p Element to the next. Its size is constant.
  mlir::Value sizeOf(mlir::Type Element);

  /// What \p Compute gives if \p Condition holds, and else \p Otherwise.
  mlir::Value computeIf(mlir::Value Condition, llvm::function_ref<mlir::Value()> Compute,
                        mlir::Value Otherwise);

  /// Calls a C function, whose parameters are all pointers or 64-bit integers. Its result has the
  /// type \p Result, if it has one.
  mlir::Value call(llvm::StringRef Name, llvm::ArrayRef<mlir::Value> Arguments,
                   mlir::Type Result = {});
  mlir::Type pointerType() { return getRefType(getI8Type()); }

  mlir::Location Place;
};

/// All of them in \p Root, so that the caller may change the code as it goes.
template <typename Op> llvm::SmallVector<Op> findAll(mlir::Operation *Root) {
  llvm::SmallVector<Op> Found;
  Root->walk([&](Op Each) { Found.push_back(Each); });
  return Found;
}

/// Whether a device runs \p Op, if this compilation is a device's.
bool isDeviceCode(mlir::Operation *Op);
bool isDeclaredForDevice(mlir::omp::DeclareTargetInterface Procedure);

/// The first of the directives that together apply to one loop. \p Inner is among them, or the
/// loop.
mlir::Operation *outermostWrapperOf(mlir::Operation *Inner);

/// How \p Construct makes its private variable number \p Index.
mlir::omp::PrivateClauseOp recipeOf(mlir::Operation *Construct, size_t Index);

} // namespace ferry::fortran
