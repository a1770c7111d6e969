#include "utils/compiler/frontend/mappers.h"

#include <clang/AST/RecordLayout.h>

using namespace clang;

namespace ferry::frontend {
namespace {

/// Clang's own and Ferry's have no place in the source.
bool isDeclaredDefault(const OMPDeclareMapperDecl &Mapper) {
  return Mapper.getName() == "default" && Mapper.getLocation().isValid();
}

bool isFor(const OMPDeclareMapperDecl &Mapper, const RecordDecl *Record) {
  return Record && declaresSameEntity(Mapper.getType()->getAsRecordDecl(), Record);
}

uint64_t bytesOf(const Builder &B, QualType Type) {
  return B.Context.getTypeSizeInChars(Type).getQuantity();
}

} // namespace

OMPDeclareMapperDecl *Mappers::findDeclared(const Builder &B, const RecordDecl &Record) const {
  for (OMPDeclareMapperDecl *Each : llvm::reverse(InBlocks))
    if (isDeclaredDefault(*Each) && isFor(*Each, &Record))
      return Each;
  const DeclarationName Default(&B.Context.Idents.get("default"));
  // As for a function: around the use, and then around the type.
  for (const DeclContext *Scope :
       {static_cast<const DeclContext *>(B.Owner), static_cast<const DeclContext *>(&Record)})
    for (; Scope; Scope = Scope->getParent()) {
      if (!Scope->isFileContext() && !Scope->isRecord())
        continue;
      for (NamedDecl *Each : Scope->lookup(Default))
        if (auto *Mapper = dyn_cast<OMPDeclareMapperDecl>(Each);
            Mapper && isDeclaredDefault(*Mapper) && isFor(*Mapper, &Record))
          return Mapper;
    }
  return nullptr;
}

OMPDeclareMapperDecl *Mappers::defaultFor(const Builder &B, QualType Type) {
  const RecordDecl *Record = Type->getAsRecordDecl();
  if (!Record)
    return nullptr;
  OMPDeclareMapperDecl *Declared = findDeclared(B, *Record);
  // A mapper's own variable is mapped by its parts.
  return Declared && Declared != B.Owner ? Declared : forPartsOf(B, Type);
}

void Mappers::addBase(const Builder &B, const CXXRecordDecl &Base, uint64_t Offset,
                      std::vector<Part> &Parts) {
  if (OMPDeclareMapperDecl *Declared = findDeclared(B, Base))
    Parts.push_back({Offset, bytesOf(B, Declared->getType()), Declared});
  else
    addParts(B, Base, Offset, Parts);
}

void Mappers::addParts(const Builder &B, const RecordDecl &Record, uint64_t Offset,
                       std::vector<Part> &Parts) {
  const ASTRecordLayout &Layout = B.Context.getASTRecordLayout(&Record);
  if (const auto *Class = dyn_cast<CXXRecordDecl>(&Record))
    for (const CXXBaseSpecifier &Each : Class->bases())
      if (const CXXRecordDecl *Base = Each.getType()->getAsCXXRecordDecl(); !Each.isVirtual())
        addBase(B, *Base, Offset + Layout.getBaseClassOffset(Base).getQuantity(), Parts);
  for (const FieldDecl *Field : Record.fields())
    if (OMPDeclareMapperDecl *Mapper =
            defaultFor(B, B.Context.getBaseElementType(Field->getType()));
        Mapper && bytesOf(B, Field->getType()))
      Parts.push_back({Offset + Layout.getFieldOffset(Field->getFieldIndex()) / 8,
                       bytesOf(B, Field->getType()), Mapper});
}

OMPDeclareMapperDecl *Mappers::forPartsOf(const Builder &B, QualType Type) {
  const RecordDecl *Record = Type->getAsRecordDecl()->getDefinition();
  if (!Record || Record->isUnion() || Record->isInvalidDecl())
    return nullptr;
  std::vector<Part> Parts;
  addParts(B, *Record, 0, Parts);
  if (const auto *Class = dyn_cast<CXXRecordDecl>(Record))
    for (const CXXBaseSpecifier &Each : Class->vbases()) {
      const CXXRecordDecl *Base = Each.getType()->getAsCXXRecordDecl();
      addBase(B, *Base, B.Context.getASTRecordLayout(Class).getVBaseClassOffset(Base).getQuantity(),
              Parts);
    }
  if (Parts.empty())
    return nullptr;
  std::ranges::sort(Parts);
  OMPDeclareMapperDecl *&Mapper = Built[{Record, Parts}];
  if (!Mapper)
    Mapper = build(B, Type.getUnqualifiedType(), Parts);
  return Mapper;
}

/// It allocates the whole, and maps each part and each stretch between them `tofrom`, which stands
/// for the map type of the use.
OMPDeclareMapperDecl *Mappers::build(const Builder &B, QualType Type,
                                     const std::vector<Part> &Parts) {
  VarDecl *Whole = B.variable("element", Type);
  ItemClause Storage = ItemClause::implicitMap(OMPC_MAP_alloc);
  ItemClause Contents = ItemClause::implicitMap(OMPC_MAP_tofrom);
  Storage.Place = Contents.Place = B.Place;
  const auto Add = [&](ItemClause &To, uint64_t Offset, uint64_t Bytes,
                       OMPDeclareMapperDecl *Mapper) {
    const QualType Stretch = B.Context.getConstantArrayType(
        B.Context.CharTy, llvm::APInt(64, Bytes), nullptr, ArraySizeModifier::Normal, 0);
    Expr *Address = B.compute(B.addressOf(B.refer(Whole)), BO_Add, B.number(Offset));
    To.Items.push_back(itemFor(B, Type.getAsString(), B.objectAt(Address, Stretch)));
    To.Items.back().Mapper = Mapper;
  };
  const uint64_t Bytes = bytesOf(B, Type);
  Add(Storage, 0, Bytes, nullptr);
  uint64_t Covered = 0;
  for (const Part &Each : Parts) {
    if (Each.Offset > Covered)
      Add(Contents, Covered, Each.Offset - Covered, nullptr);
    Add(Contents, Each.Offset, Each.Bytes, Each.Mapper);
    // A class may keep members in the padding at the end of a base.
    const uint64_t Padding =
        bytesOf(B, Each.Mapper->getType()) -
        B.Context.getTypeInfoDataSizeInChars(Each.Mapper->getType()).Width.getQuantity();
    Covered = std::max(Covered, Each.Offset + Each.Bytes - Padding);
  }
  if (Covered < Bytes)
    Add(Contents, Covered, Bytes - Covered, nullptr);

  SmallVector<OMPClause *> Clauses;
  Storage.write(B, Clauses);
  Contents.write(B, Clauses);
  auto *Mapper = OMPDeclareMapperDecl::Create(B.Context, B.Context.getTranslationUnitDecl(), {},
                                              &B.Context.Idents.get("parts"), Type,
                                              Whole->getDeclName(), Clauses, nullptr);
  Whole->setDeclContext(Mapper);
  Mapper->setMapperVarRef(B.refer(Whole));
  return Mapper;
}

void Mappers::complete(const Builder &B, Item &Listed) {
  const QualType Type = elementTypeOf(B.Context, Listed);
  // Clang also takes a base's default mapper for the whole of a derived class.
  if (Listed.Mapper && Listed.Mapper->getLocation().isValid() &&
      (!isDeclaredDefault(*Listed.Mapper) || isFor(*Listed.Mapper, Type->getAsRecordDecl())))
    return;
  if (OMPDeclareMapperDecl *Needed = defaultFor(B, Type))
    Listed.Mapper = Needed;
}

bool Mappers::isClangsAddition(const Item &Listed) {
  const Expr *Root = Listed.Written->IgnoreParenImpCasts();
  while (const auto *Member = dyn_cast<MemberExpr>(Root))
    Root = Member->getBase()->IgnoreParenImpCasts();
  return isa<OpaqueValueExpr>(Root);
}

} // namespace ferry::frontend
