#include "utils/compiler/frontend/sections.h"

#include "utils/compiler/frontend/section_shape.h"
#include "utils/compiler/passes/common/notes.h"

#include <ferry/compiler_abi.h>

#include <clang/Basic/SourceManager.h>

using namespace clang;

namespace ferry::frontend {
namespace {

bool isIndirect(const Axis &Each) { return Each.Indexed->isPointerType(); }

/// The axes from the first that may have several elements. Clang takes that one for the whole item.
ArrayRef<Axis> varyingAxes(const SectionShape &Shape) {
  return ArrayRef(Shape.Axes).drop_while([](const Axis &Each) { return Each.IsSingle; });
}

bool usesIterator(const ItemClause &Clause, const Item &Listed) {
  return Clause.Iterators &&
         any_of(llvm::seq(Clause.Iterators->numOfIterators()), [&](unsigned Index) {
           return mentions(Listed.Written, Clause.Iterators->getIteratorDecl(Index));
         });
}

enum class Fault { None, ForSomeBounds, Always };

Fault faultOf(const Builder &B, const ItemClause &Clause, const Item &Listed,
              const SectionShape &Shape, const SectionSite &Site) {
  const ArrayRef<Axis> Varying = varyingAxes(Shape), Inner = Varying.drop_front(!Varying.empty());
  if (usesIterator(Clause, Listed) || any_of(Inner, isIndirect) ||
      !all_of(Shape.Axes, std::mem_fn(&Axis::HasNoStep)) ||
      any_of(Listed.Parts, [](const auto &Part) { return Part.isNonContiguous(); }))
    return Fault::Always;
  const bool IsRun = all_of(Inner, std::mem_fn(&Axis::IsWhole));
  if (!Site.InMapper)
    return IsRun ? Fault::None : Fault::ForSomeBounds;
  // For a reference, clang passes the struct's address where the member's belongs.
  const bool IsReferent = Shape.Root->isGLValue() && Origin(B, Shape.Root).IsThroughReferenceMember;
  return IsRun && !IsReferent ? Fault::None : Fault::Always;
}

/// Writes the calls that add one item's sections to a list.
struct ListWriter {
  const Builder &B;
  Expr *List;
  /// Whether clang's own item stays in the clause, for the runtime to replace.
  bool Replaces;

  Expr *addressAt(Expr *Start, const Axis &Along, Expr *Index) const {
    return B.compute(Start, BO_Add, B.compute(Index, BO_Mul, B.sizeOf(Along.Element)));
  }

  /// `for (Index = 0; Index < Count; ++Index) Body(Index)`, where a negative count is none.
  Stmt *repeat(Expr *Count, llvm::function_ref<Stmt *(Expr *)> Body) const {
    SmallVector<Stmt *> Block;
    Expr *End = B.local(Block, B.Context.LongTy, Count), *Index = B.local(Block, B.Context.LongTy);
    Block.push_back(B.loop(B.assign(Index, B.number(0)), B.test(Index, BO_LT, End),
                           B.assign(Index, B.compute(Index, BO_Add, B.number(1))), Body(Index)));
    return B.block(Block);
  }

  Stmt *add(Expr *Root, ArrayRef<Axis> Axes) const {
    const bool IsPointer = !Axes.empty() && isIndirect(Axes.front());
    Expr *Start = IsPointer ? B.word(Root) : B.addressOf(Root);
    if (!Axes.empty() && any_of(Axes.drop_front(), isIndirect)) {
      // Each pointer leads to a section of its own.
      const Axis &Outer = Axes.front();
      return repeat(Outer.Length, [&](Expr *Count) {
        Expr *Index = B.compute(Outer.Lower, BO_Add, B.compute(Count, BO_Mul, Outer.Step));
        return add(B.objectAt(addressAt(Start, Outer, Index), Outer.Element), Axes.drop_front());
      });
    }

    SmallVector<Stmt *> Block;
    for (const Axis &Each : Axes)
      Block.push_back(B.call("__tgt_ferry_add_axis", B.Context.VoidTy,
                             {List, Each.Lower, Each.Length, Each.Step, B.sizeOf(Each.Element)}));
    Expr *OldBegin = Replaces ? Start : B.number(0), *OldBytes = B.number(0);
    for (const Axis &Each : Replaces ? Axes : ArrayRef<Axis>()) {
      OldBegin = addressAt(OldBegin, Each, Each.Lower);
      OldBytes = B.compute(Each.Length, BO_Mul, B.sizeOf(Each.Element));
      if (!Each.IsSingle)
        break;
    }
    const Origin From = IsPointer ? Origin::behind(B, Root) : Origin(B, Root);
    Block.push_back(B.call("__tgt_ferry_add_section", B.Context.VoidTy,
                           {List, From.Pointer, From.Base, Start,
                            B.sizeOf(Axes.empty() ? Root->getType() : Axes.back().Element),
                            OldBegin, OldBytes}));
    return B.block(Block);
  }

  /// Runs \p Body for each value of the iterator \p Index.
  Stmt *iterate(OMPIteratorExpr &Iterators, unsigned Index, Stmt *Body) const {
    auto *Variable = cast<VarDecl>(Iterators.getIteratorDecl(Index));
    // In a mapper outside any function, clang has taken it for a global variable.
    Variable->setDeclContext(B.Owner);
    Variable->setStorageClass(SC_Auto);
    Variable->setCachedLinkage(Linkage::None);
    const auto [Begin, End, Written] = Iterators.getIteratorRange(Index);
    Expr *Scaled = Written ? Written : B.number(1);
    if (const QualType Type = Variable->getType(); Type->isPointerType())
      Scaled = B.compute(Scaled, BO_Mul, B.sizeOf(Type->getPointeeType()));

    const QualType Signed = B.Context.LongTy;
    SmallVector<Stmt *> Block{B.declare(Variable)};
    Expr *Value = B.local(Block, Signed, Begin), *Last = B.local(Block, Signed, End);
    Expr *Step = B.local(Block, Signed, Scaled), *Zero = B.convert(B.number(0), Signed);
    Expr *GoesOn = B.choose(B.test(Step, BO_GT, Zero), B.test(Value, BO_LT, Last),
                            B.test(Step, BO_LAnd, B.test(Value, BO_GT, Last)));
    Block.push_back(B.loop(nullptr, GoesOn, B.assign(Value, B.compute(Value, BO_Add, Step)),
                           B.block({B.assign(B.refer(Variable), Value), Body})));
    return B.block(Block);
  }
};

/// As clang passes names under -g.
std::string encodedName(const Builder &B, const Expr &Item) {
  const PresumedLoc At = B.Context.getSourceManager().getPresumedLoc(Item.getExprLoc());
  return (";" + Twine(B.textOf(Item)) + ";" + (At.isValid() ? At.getFilename() : "unknown") + ";" +
          Twine(At.isValid() ? At.getLine() : 0) + ";0;;")
      .str();
}

/// Whether the axes after the first varying one leave anything out.
Expr *hasGaps(const Builder &B, const SectionShape &Shape) {
  Expr *Differences = B.number(0);
  for (const Axis &Each : varyingAxes(Shape).drop_front())
    Differences = B.compute(B.compute(Differences, BO_Or, Each.Lower), BO_Or,
                            B.compute(Each.Length, BO_Xor, Each.Extent));
  return Differences;
}

bool mayBeStrided(const SectionShape &Shape) {
  // The runtime joins the single elements that an iterator names.
  if (Shape.Axes.empty())
    return true;
  const ArrayRef<Axis> Varying = varyingAxes(Shape);
  return !all_of(Varying, std::mem_fn(&Axis::HasNoStep)) ||
         any_of(Varying.drop_front(!Varying.empty()),
                [](const Axis &Each) { return !Each.IsWhole && !isIndirect(Each); });
}

/// Gives the list, or zero if clang's own item is right.
Expr *makeList(const Builder &B, const ItemClause &Clause, const Item &Listed, StringRef Name,
               uint64_t Flags, Fault Wrong) {
  const SectionShape Shape(B, Listed.Written);
  Expr *Kernel = mayBeStrided(Shape) ? B.externalAddress(notes::CopyKernelId) : B.number(0);
  SmallVector<Stmt *> Block;
  Expr *List = B.local(Block, B.Context.UnsignedLongTy,
                       B.call("__tgt_ferry_begin_sections", B.Context.UnsignedLongTy,
                              {B.text(Name), B.number(Flags), Kernel}));
  const ListWriter Writer{B, List, Wrong == Fault::ForSomeBounds};
  Stmt *Additions = Writer.add(Shape.Root, Shape.Axes);
  if (usesIterator(Clause, Listed))
    for (const unsigned Index : reverse(llvm::seq(Clause.Iterators->numOfIterators())))
      Additions = Writer.iterate(*Clause.Iterators, Index, Additions);
  Block.push_back(Additions);
  Expr *Made = B.valueAfter(Block, List);
  return Wrong == Fault::Always ? Made : B.choose(hasGaps(B, Shape), Made, B.number(0));
}

} // namespace

DescribedSections describeSections(const Builder &B, ItemClause &Clause, const SectionSite &Site) {
  DescribedSections Result{Clause.emptyCopy()};
  const uint64_t Flags = Site.Flags | (Clause.isPresent() ? uint64_t{abi::SectionsArePresent} : 0);
  std::erase_if(Clause.Items, [&](const Item &Listed) {
    const SectionShape Shape(B, Listed.Written);
    const Fault Wrong = faultOf(B, Clause, Listed, Shape, Site);
    if (Wrong == Fault::None)
      return false;
    Result.MayBeStrided |= mayBeStrided(Shape);
    if (B.Context.getLangOpts().OpenMPIsTargetDevice)
      return false;

    const std::string Name = encodedName(B, *Listed.Written), Text = B.textOf(*Listed.Written);
    Expr *List = makeList(B, Clause, Listed, Name, Flags, Wrong);
    const QualType Byte = B.Context.CharTy;
    Expr *Mark = B.objectAt(B.number(abi::SectionListMark),
                            B.Context.getConstantArrayType(Byte, llvm::APInt(64, 1), nullptr,
                                                           ArraySizeModifier::Normal, 0));
    Item Carrier = sectionFor(B, Text, Mark, B.convert(List, B.Context.getPointerType(Byte)), 0);
    Carrier.Mapper = Listed.Mapper;
    if (Site.InMapper && Listed.Mapper)
      B.refuse(Listed.Written->getExprLoc(),
               "in a mapper, an item with an iterator, a reference or gaps cannot have a mapper "
               "itself; name the members that it has to map in this clause instead");
    Result.Lists.Items.push_back(std::move(Carrier));
    return Wrong == Fault::Always;
  });
  // Clang reads an item only up to its first varying axis, and attaches no pointer if more follow.
  for (Item &Listed : Clause.Items)
    if (const size_t Varying = varyingAxes(SectionShape(B, Listed.Written)).size();
        Varying > 1 && !B.Context.getLangOpts().OpenMPIsTargetDevice)
      Listed.Parts.erase(Listed.Parts.begin(), Listed.Parts.begin() + Varying - 1);
  return Result;
}

} // namespace ferry::frontend
