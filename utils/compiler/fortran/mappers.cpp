#include "utils/compiler/fortran/mappers.h"

#include "utils/compiler/fortran/map_items.h"
#include "utils/compiler/passes/common/notes.h"

#include <llvm/ADT/StringSet.h>

using namespace mlir;

namespace ferry::fortran {
namespace {

constexpr StringRef Prefix = "ferry.";

/// Its variable has no name.
bool isFlangsOwn(omp::DeclareMapperOp Mapper) {
  auto Variables = Mapper.getRegion().getOps<hlfir::DeclareOp>();
  return !Variables.empty() && (*Variables.begin()).getUniqName().empty();
}

fir::RecordType recordIn(Type Variable) {
  return dyn_cast<fir::RecordType>(fir::getFortranElementType(fir::unwrapRefType(Variable)));
}

/// Flang would give a mapper the pieces between the components that clauses name. So those move to
/// an item of their own.
void moveMembersOut(omp::MapInfoOp Whole) {
  if (Whole.getMembers().empty() || !directiveOf(Whole))
    return;
  auto Parts = cast<omp::MapInfoOp>(Builder(Whole).clone(*Whole));
  Parts.setPartialMap(true);
  appendItem(directiveOf(Whole), Parts);
  Whole.getMembersMutable().clear();
  Whole.removeMembersIndexAttr();
}

class Mappers {
public:
  explicit Mappers(ModuleOp Module) : Module(Module) {
    for (omp::DeclareMapperOp Each : findAll<omp::DeclareMapperOp>(Module))
      if (isFlangsOwn(Each))
        Replaced.push_back(Each);
      else if (Each.getSymName().contains("omp_default_mapper"))
        Defaults[Each.getType()] = FlatSymbolRefAttr::get(Each.getSymNameAttr());
  }

  void run() {
    llvm::StringSet<> Gone;
    for (omp::DeclareMapperOp Each : Replaced) {
      Gone.insert(Each.getSymName());
      Each.erase();
    }
    for (omp::MapInfoOp Item : findAll<omp::MapInfoOp>(Module)) {
      if (const auto Mapper = Item.getMapperId(); Mapper && !Gone.contains(*Mapper))
        continue;
      Item.removeMapperIdAttr();
      const fir::RecordType Record = recordIn(Item.getVarPtr().getType());
      auto Around = Item->getParentOfType<omp::DeclareMapperOp>();
      if (Record && !Item.getPartialMap() && (!Around || Around.getType() != Record) &&
          !bitEnumContainsAll(Item.getMapType(), omp::ClauseMapFlags::return_param))
        if (const FlatSymbolRefAttr Mapper = defaultOf(Record)) {
          moveMembersOut(Item);
          Item.setMapperIdAttr(Mapper);
        }
    }
  }

private:
  /// Null if its bytes are all that there is to map.
  FlatSymbolRefAttr defaultOf(fir::RecordType Record) {
    if (const auto Known = Defaults.find(Record); Known != Defaults.end())
      return Known->second;
    if (!fir::isRecordWithAllocatableMember(Record))
      return {};
    const std::string Name = (Prefix + Record.getName()).str();
    Defaults[Record] = write(Name + notes::MapperStandIn, Record, /*IsEmpty=*/true);
    const FlatSymbolRefAttr Whole = write(Name, Record, /*IsEmpty=*/false);
    return Defaults[Record] = Whole;
  }

  FlatSymbolRefAttr write(StringRef Name, fir::RecordType Record, bool IsEmpty) {
    Builder B(&Module.getBody()->front());
    auto Mapper = B.make<omp::DeclareMapperOp>(Name, Record);
    const Value Object =
        B.createBlock(&Mapper.getRegion(), {}, B.getRefType(Record), B.Place)->getArgument(0);

    if (IsEmpty) {
      B.make<omp::DeclareMapperInfoOp>(ValueRange(makeItem(B, Object, omp::ClauseMapFlags::to)));
      return FlatSymbolRefAttr::get(Mapper.getSymNameAttr());
    }
    SmallVector<Value> Members;
    SmallVector<SmallVector<int64_t>> Positions;
    for (const auto [Index, Field] : llvm::enumerate(Record.getTypeList())) {
      const Value Address =
          B.make<fir::CoordinateOp>(B.getRefType(Field.second), Object,
                                    ArrayRef<fir::IntOrValue>(B.getI32IntegerAttr(int(Index))));
      Members.push_back(memberAt(B, Address, Field.second));
      cast<omp::MapInfoOp>(Members.back().getDefiningOp()).setName(Field.first);
      Positions.push_back({int64_t(Index)});
    }
    omp::MapInfoOp Whole = makeItem(B, Object, omp::ClauseMapFlags::implicit);
    Whole.getMembersMutable().assign(Members);
    Whole.setMembersIndexAttr(B.create2DI64ArrayAttr(Positions));
    Whole.setPartialMap(true);
    B.make<omp::DeclareMapperInfoOp>(ValueRange(Whole));
    return FlatSymbolRefAttr::get(Mapper.getSymNameAttr());
  }

  omp::MapInfoOp memberAt(Builder &B, Value Address, Type Field) {
    SmallVector<Value> Bounds;
    const Value Zero = B.number(0);
    if (fir::isPointerType(Field)) {
      // It is attached if its target is mapped.
      Bounds.assign(std::max(fir::getBoxRank(Field), 1U), makeRange(B, Zero, Zero));
    } else if (isa<fir::BaseBoxType>(Field)) {
      for (unsigned Dimension = 0; Dimension < fir::getBoxRank(Field); ++Dimension)
        Bounds.push_back(makeRange(
            B, Zero, B.make<fir::BoxDimsOp>(B.load(Address), B.number(Dimension)).getExtent()));
    } else if (const auto Array = dyn_cast<fir::SequenceType>(Field)) {
      for (const int64_t Extent : Array.getShape())
        Bounds.push_back(makeRange(B, Zero, B.number(Extent)));
    }
    using enum omp::ClauseMapFlags;
    omp::MapInfoOp Member = makeItem(B, Address, to | from | implicit, Bounds);
    if (const fir::RecordType Inner = recordIn(Field); Inner && !fir::isPointerType(Field))
      Member.setMapperIdAttr(defaultOf(Inner));
    return Member;
  }

  ModuleOp Module;
  SmallVector<omp::DeclareMapperOp> Replaced;
  DenseMap<Type, FlatSymbolRefAttr> Defaults;
};

} // namespace

void dropMembersUnderMappers(ModuleOp Module) {
  for (omp::TargetOp Region : findAll<omp::TargetOp>(Module)) {
    DenseSet<Value> Dropped;
    for (auto [Item, Argument] : itemsOf(Region))
      if (Item.getMapperId().value_or("").starts_with(Prefix) && !Item.getVarPtrPtr()) {
        Dropped.insert_range(Item.getMembers());
        Item.getMembersMutable().clear();
        Item.removeMembersIndexAttr();
        Item.setPartialMap(false);
      }
    const auto Items = itemsOf(Region);
    for (size_t Index = Items.size(); Index-- > 0;)
      if (auto [Item, Argument] = Items[Index]; Dropped.contains(Item)) {
        Region.getRegion().eraseArgument(Argument.getArgNumber());
        Region.getMapVarsMutable().erase(Index);
        Item.erase();
      }
  }
}

void addDefaultMappers(ModuleOp Module) { Mappers(Module).run(); }

} // namespace ferry::fortran
