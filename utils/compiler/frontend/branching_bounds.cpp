#include "utils/compiler/frontend/branching_bounds.h"

using namespace clang;

namespace ferry::frontend {
namespace {

/// Gives what is to stand for a bound.
using Replacer = llvm::function_ref<Expr *(Expr *)>;

bool mayBranch(const Builder &B, const Stmt *Tree) {
  if (!Tree || isa<DeclRefExpr, IntegerLiteral, CXXThisExpr>(Tree))
    return false;
  if (const auto *Value = dyn_cast<Expr>(Tree); Value && Value->isIntegerConstantExpr(B.Context))
    return false;
  const auto *Binary = dyn_cast<BinaryOperator>(Tree);
  // A sanitizer checks even these.
  const bool IsPlain =
      (isa<CastExpr, ParenExpr, MemberExpr, UnaryOperator, ArraySubscriptExpr>(Tree) ||
       (Binary && !Binary->isLogicalOp())) &&
      B.Context.getLangOpts().Sanitize.empty();
  return !IsPlain || any_of(Tree->children(), [&](const Stmt *Part) { return mayBranch(B, Part); });
}

void replaceBounds(const Builder &B, Stmt &Tree, llvm::SmallPtrSetImpl<Stmt *> &Seen,
                   Replacer Replace) {
  // The parts of an item share their subtrees.
  if (!Seen.insert(&Tree).second)
    return;
  for (Stmt *&Part : Tree.children()) {
    auto *Value = dyn_cast_or_null<Expr>(Part);
    if (Value && (!Value->isPRValue() || !Value->getType()->isIntegralOrEnumerationType()))
      replaceBounds(B, *Value, Seen, Replace);
    else if (Value && mayBranch(B, Value))
      Part = B.convert(Replace(Value), Value->getType());
  }
}

void replaceBounds(const Builder &B, ArrayRef<OMPClause *> Clauses, Replacer Replace) {
  llvm::SmallPtrSet<Stmt *, 16> Seen;
  for (OMPClause *Each : Clauses)
    if (const std::optional<ItemClause> Clause = ItemClause::read(Each))
      for (const Item &Listed : Clause->Items)
        for (const auto &Part : Listed.Parts)
          replaceBounds(B, *Part.getAssociatedExpression(), Seen, Replace);
}

void redirect(Stmt *&Tree, const Decl *Old, Expr *New) {
  if (const auto *Reference = dyn_cast_or_null<DeclRefExpr>(Tree);
      Reference && Reference->getDecl() == Old)
    Tree = New;
  else if (Tree)
    for (Stmt *&Part : Tree->children())
      redirect(Part, Old, New);
}

} // namespace

Stmt *hoistBounds(const Builder &B, OMPTargetDataDirective &Directive) {
  SmallVector<Stmt *> Block;
  auto *If = const_cast<OMPIfClause *>(Directive.getSingleClause<OMPIfClause>());
  Expr *Maps = nullptr;
  replaceBounds(B, Directive.clauses(), [&](Expr *Bound) {
    if (If && !Maps) {
      Maps = B.local(Block, B.Context.BoolTy, If->getCondition());
      If->setCondition(B.convert(Maps, B.Context.BoolTy));
    }
    // Messages quote the item, so the variable takes the bound's text for its name.
    VarDecl *Value = B.variable(B.textOf(*Bound), Bound->getType());
    Block.push_back(B.declare(Value));
    Block.push_back(B.assign(B.refer(Value), If ? B.choose(Maps, Bound, B.number(0)) : Bound));
    return B.refer(Value);
  });
  if (Block.empty())
    return &Directive;
  Block.push_back(&Directive);
  return B.block(Block);
}

void outlineBounds(const Builder &B, OMPDeclareMapperDecl &Mapper) {
  const QualType Word = B.Context.UnsignedLongTy;
  ValueDecl *Mapped = cast<DeclRefExpr>(Mapper.getMapperVarRef())->getDecl();
  // One for all the functions, since their trees share parts.
  VarDecl *Address = B.variable(".ferry", Word);
  replaceBounds(B, Mapper.Data->getClauses(), [&](Expr *Bound) {
    const std::string Name = ("__ferry_bound_" + Twine(Bound->getID(B.Context))).str();
    FunctionDecl *Helper = B.function(Name, Word, Word);
    Helper->setStorageClass(SC_Static);
    Stmt *Result = ReturnStmt::Create(B.Context, B.Place, B.word(Bound), nullptr);
    redirect(Result, Mapped, B.objectAt(B.refer(Address), Mapped->getType()));
    B.define(Helper,
             B.block({B.declare(Address),
                      B.assign(B.refer(Address), B.refer(Helper->getParamDecl(0))), Result}));
    return B.call(Name, Word, B.addressOf(B.refer(Mapped)));
  });
}

} // namespace ferry::frontend
