#include "utils/compiler/fortran/sections.h"

#include "utils/compiler/fortran/map_items.h"
#include "utils/compiler/fortran/steps.h"

#include <ferry/compiler_abi.h>

#include <flang/Optimizer/Builder/Factory.h>
#include <llvm/ADT/TypeSwitch.h>

using namespace mlir;

namespace ferry::fortran {
namespace {

constexpr StringRef UnitAttribute = "ferry.unit";

/// One dimension. Offsets count from 0, and Stride is in bytes.
struct Axis {
  Value First, Count, Step, Stride;
};

bool isConstant(Value Number, int64_t Wanted) { return fir::getIntIfConstant(Number) == Wanted; }

/// The upper bound and the step that steps.h has joined in \p Bound, or nulls.
std::pair<Value, Value> takeStep(Value Bound) {
  while (auto Conversion = Bound.getDefiningOp<fir::ConvertOp>())
    Bound = Conversion.getValue();
  if (auto Sum = Bound.getDefiningOp<arith::AddIOp>())
    for (const int Side : {0, 1})
      if (auto Marked = Sum->getOperand(Side).getDefiningOp<arith::DivSIOp>();
          Marked && isConstant(Marked.getRhs(), 0)) {
        const Value Step = Marked.getLhs();
        Marked.replaceAllUsesWith(Step);
        Marked.erase();
        return {Sum->getOperand(1 - Side), Step};
      }
  return {};
}

class Section {
public:
  explicit Section(omp::MapInfoOp Item) : B(Item), Item(Item) {}

  /// Says whether its elements have a size that can be known here.
  bool read() {
    Value Descriptor = descriptorOf(Item);
    const Type Element = fir::getFortranElementType(Item.getVarPtr().getType());
    if (Descriptor && fir::isBoxAddress(Descriptor.getType()))
      Descriptor = B.load(Descriptor);
    if (Descriptor)
      ElementBytes = B.make<fir::BoxEleSizeOp>(B.getIndexType(), Descriptor);
    else if (!fir::hasDynamicSize(Element))
      ElementBytes = B.sizeOf(Element);
    else if (hlfir::DeclareOp Known = declaration(); Known && isa<fir::CharacterType>(Element))
      ElementBytes = B.multiply(B.asNumber(Known.getTypeparams().front()),
                                B.number(cast<fir::CharacterType>(Element).getFKind()));
    else
      return false;
    Value Stride = ElementBytes;
    for (const auto [Dimension, Each] : llvm::enumerate(Item.getBounds())) {
      auto Bounds = Each.getDefiningOp<omp::MapBoundsOp>();
      if (Descriptor)
        Stride = B.make<fir::BoxDimsOp>(Descriptor, B.number(int64_t(Dimension))).getByteStride();
      const Value Extent = extentOf(Descriptor, Bounds, Dimension);
      Axes.push_back(readAxis(Bounds, Extent, Stride));
      Stride = B.multiply(Stride, Extent);
    }
    MayHaveGaps |= Descriptor && !Axes.empty() && !isContiguous();
    return true;
  }

  void write() {
    const Value Zero = B.number(0);
    Value Offset = Zero, Span = ElementBytes, Bytes = ElementBytes;
    for (Axis &Each : Axes) {
      // The order of the elements does not matter, so each axis is made to run upwards.
      const Value Distance = B.multiply(Each.Step, Each.Stride);
      const Value Reach = B.multiply(B.subtract(Each.Count, B.number(1)), Distance);
      Offset = B.add(
          Offset, B.add(B.multiply(Each.First, Each.Stride), B.make<arith::MinSIOp>(Reach, Zero)));
      Each.Stride = B.make<arith::MaxSIOp>(Distance, B.subtract(Zero, Distance));
      Span = B.add(Span, B.multiply(B.subtract(Each.Count, B.number(1)), Each.Stride));
      Bytes = B.multiply(Bytes, Each.Count);
    }
    const Value Base = B.asNumber(baseAddressOf(B, Item));
    const Value IsEmpty = B.make<arith::OrIOp>(B.isEqual(Bytes, Zero), B.isEqual(Base, Zero));
    Offset = B.choose(IsEmpty, Zero, Offset);
    Span = B.choose(IsEmpty, Zero, Span);
    if (Item.getMapperId() || !Item.getMembers().empty()) {
      const Type Element = fir::getFortranElementType(Item.getVarPtr().getType());
      setRange(Element, B.make<arith::DivSIOp>(Offset, B.sizeOf(Element)),
               B.make<arith::DivSIOp>(Span, B.sizeOf(Element)));
    } else {
      setRange(B.getI8Type(), Offset, Span);
    }
    if (Operation *Directive = directiveOf(Item);
        MayHaveGaps && Directive && !isa<omp::DeclareMapperInfoOp>(Directive))
      addList(Directive, B.isLess(Bytes, Span), Base, B.add(Base, Offset), Span);
  }

private:
  /// Flang says 1 for a single index.
  Value extentOf(Value Descriptor, omp::MapBoundsOp Bounds, size_t Dimension) {
    if (Descriptor)
      return B.make<fir::BoxDimsOp>(Descriptor, B.number(int64_t(Dimension))).getExtent();
    const auto Array = cast<fir::SequenceType>(fir::unwrapRefType(Item.getVarPtr().getType()));
    if (const int64_t Known = Array.getShape()[Dimension]; Known >= 0)
      return B.number(Known);
    if (hlfir::DeclareOp Known = declaration(); Known && Dimension + 1 < Array.getDimension())
      return B.asNumber(fir::factory::getExtents(Known.getShape())[Dimension]);
    return Bounds.getExtent();
  }

  hlfir::DeclareOp declaration() {
    Value Variable = Item.getVarPtr();
    while (Variable.getDefiningOp<fir::ConvertOp>() || Variable.getDefiningOp<fir::BoxAddrOp>())
      Variable = Variable.getDefiningOp()->getOperand(0);
    return Variable.getDefiningOp<hlfir::DeclareOp>();
  }

  Axis readAxis(omp::MapBoundsOp Bounds, Value Extent, Value Stride) {
    const Value First = Bounds.getLowerBound();
    Value Last = Bounds.getUpperBound(), Step = B.number(1);
    if (auto Offset = Last.getDefiningOp<arith::SubIOp>())
      if (const auto [Upper, Written] = takeStep(Offset.getLhs()); Written) {
        Step = B.asNumber(Written);
        Last = isConstant(Upper, NoUpperBound) ? B.subtract(Extent, B.number(1))
                                               : B.subtract(B.asNumber(Upper), Offset.getRhs());
        MayHaveGaps = true;
        Item.setName(Item.getName().value_or("").split('(').first.str());
      }
    // Fortran's rule for a triplet.
    const Value Count = B.make<arith::MaxSIOp>(
        B.make<arith::DivSIOp>(B.add(B.subtract(Last, First), Step), Step), B.number(0));
    MayHaveGaps |= !Axes.empty() && isSubscripted() && First != Last;
    return {First, Count, Step, Stride};
  }

  bool isSubscripted() { return Item.getName().value_or("").ends_with(")"); }

  bool isContiguous() {
    const Value Descriptor = descriptorOf(Item);
    auto Variable = Descriptor.getDefiningOp<fir::FortranVariableOpInterface>();
    return fir::isAllocatableType(Descriptor.getType()) ||
           (Variable && Variable.hasContiguousAttr());
  }

  /// Later steps of flang's set the type anew, so it waits in an attribute.
  void setRange(Type Unit, Value First, Value Count) {
    const Value Range = makeRange(B, First, Count);
    Range.getDefiningOp()->setAttr(UnitAttribute, TypeAttr::get(Unit));
    Item.getBoundsMutable().assign(Range);
  }

  void addList(Operation *Directive, Value HasGaps, Value Base, Value Begin, Value Span) {
    B.setInsertionPoint(Directive);
    // Only the runtime frees the list.
    llvm::TypeSwitch<Operation *>(Directive)
        .Case<omp::TargetOp, omp::TargetDataOp, omp::TargetEnterDataOp, omp::TargetExitDataOp,
              omp::TargetUpdateOp>([&](auto Known) {
          if (Known.getIfExpr())
            HasGaps = B.make<arith::AndIOp>(HasGaps, Known.getIfExpr());
        });
    const bool IsData = isa<omp::TargetDataOp>(Directive);
    const uint64_t Flags = (IsData || isa<omp::TargetOp>(Directive) ? abi::SectionsAreScoped : 0) |
                           (IsData ? abi::SectionListIsUsedTwice : 0);
    const Value Zero = B.number(0);
    const Value List = B.computeIf(
        HasGaps,
        [&] {
          const std::string Name = ";" + Item.getName().value_or("").str() + ";;0;0;;" + '\0';
          const Value Made =
              B.call("__tgt_ferry_begin_sections",
                     {fir::getBase(fir::factory::createStringLiteral(B, B.Place, Name)),
                      B.number(int64_t(Flags)), Zero},
                     B.pointerType());
          for (const Axis &Each : llvm::reverse(Axes))
            B.call("__tgt_ferry_add_axis", {Made, Zero, Each.Count, B.number(1), Each.Stride});
          B.call("__tgt_ferry_add_section", {Made, Zero, Base, Begin, ElementBytes, Begin, Span});
          return B.asNumber(Made);
        },
        Zero);
    const Value Mark = B.choose(HasGaps, B.number(abi::SectionListMark), Zero);
    const Type Bytes =
        fir::SequenceType::get({fir::SequenceType::getUnknownExtent()}, B.getI8Type());
    using enum omp::ClauseMapFlags;
    appendItem(Directive, makeItem(B, B.convert(Mark, B.getRefType(Bytes)),
                                   Item.getMapType() & (to | from | del | storage),
                                   makeRange(B, B.subtract(List, Mark), Zero)));
  }

  Builder B;
  omp::MapInfoOp Item;
  Value ElementBytes;
  /// Innermost first.
  SmallVector<Axis> Axes;
  bool MayHaveGaps = false;
};

} // namespace

void mendSections(ModuleOp Module) {
  for (omp::MapInfoOp Item : findAll<omp::MapInfoOp>(Module)) {
    const Type Variable = fir::unwrapRefType(Item.getVarPtr().getType());
    const Type Held =
        isa<fir::BaseBoxType>(Variable) ? fir::dyn_cast_ptrOrBoxEleTy(Variable) : Variable;
    // Flang maps one byte of a scalar whose length is deferred.
    if (const auto Array = dyn_cast<fir::SequenceType>(Held);
        Array ? Array.getDimension() != Item.getBounds().size()
              : Held == Variable || !fir::characterWithDynamicLen(Held))
      continue;
    if (Section Mended(Item); Mended.read())
      Mended.write();
  }
}

void setUnitsOfSections(ModuleOp Module) {
  Module.walk([](omp::MapInfoOp Item) {
    if (Item.getBounds().size() == 1)
      if (auto Unit = Item.getBounds()[0].getDefiningOp()->getAttrOfType<TypeAttr>(UnitAttribute))
        Item.setVarTypeAttr(Unit);
  });
}

} // namespace ferry::fortran
