#include "utils/compiler/frontend/builder.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/Attr.h>
#include <clang/Basic/TargetInfo.h>

using namespace clang;

namespace ferry::frontend {

Expr *Builder::number(uint64_t Value) const {
  return IntegerLiteral::Create(Context, llvm::APInt(64, Value), Context.UnsignedLongTy, Place);
}

Expr *Builder::text(StringRef Value) const {
  return word(StringLiteral::Create(Context, Value, StringLiteralKind::Ordinary, /*Pascal=*/false,
                                    Context.getStringLiteralArrayType(Context.CharTy, Value.size()),
                                    Place));
}

Expr *Builder::castTo(QualType To, CastKind Kind, Expr *From) const {
  return ImplicitCastExpr::Create(Context, To, Kind, From, nullptr, VK_PRValue, {});
}

Expr *Builder::valueOf(Expr *Any) const {
  const QualType Type = Any->getType();
  if (Type->isArrayType())
    return castTo(Context.getArrayDecayedType(Type), CK_ArrayToPointerDecay, Any);
  return Any->isGLValue() ? castTo(Type.getUnqualifiedType(), CK_LValueToRValue, Any) : Any;
}

Expr *Builder::convert(Expr *Scalar, QualType To) const {
  ExprResult Value = valueOf(Scalar);
  To = To.getUnqualifiedType();
  const CastKind Kind = Analysis.PrepareScalarCast(Value, To);
  // Sanitizers check implicit conversions, and these are meant.
  return CStyleCastExpr::Create(Context, To, VK_PRValue, Kind, Value.get(), nullptr, {},
                                Context.getTrivialTypeSourceInfo(To), Place, Place);
}

Expr *Builder::unary(UnaryOperatorKind Operator, Expr *Operand, QualType Result) const {
  return UnaryOperator::Create(Context, Operand, Operator, Result,
                               Operator == UO_Deref ? VK_LValue : VK_PRValue, OK_Ordinary, Place,
                               /*CanOverflow=*/false, {});
}

Expr *Builder::binary(Expr *Left, BinaryOperatorKind Operator, Expr *Right, QualType Result) const {
  return BinaryOperator::Create(Context, Left, Right, Operator, Result, VK_PRValue, OK_Ordinary,
                                Place, {});
}

Expr *Builder::addressOf(Expr *Object) const {
  return word(unary(UO_AddrOf, Object, Context.getPointerType(Object->getType())));
}

Expr *Builder::objectAt(Expr *Address, QualType Type) const {
  const QualType Pointer = Context.getPointerType(Type);
  return unary(UO_Deref, castTo(Pointer, CK_IntegralToPointer, word(Address)), Type);
}

Expr *Builder::sizeOf(QualType Type) const {
  if (!Context.getAsVariableArrayType(Type))
    return number(Context.getTypeSizeInChars(Type).getQuantity());
  return new (Context) UnaryExprOrTypeTraitExpr(UETT_SizeOf, Context.getTrivialTypeSourceInfo(Type),
                                                Context.UnsignedLongTy, Place, Place);
}

Expr *Builder::compute(Expr *Left, BinaryOperatorKind Operator, Expr *Right) const {
  return binary(word(Left), Operator, word(Right), Context.UnsignedLongTy);
}

Expr *Builder::test(Expr *Left, BinaryOperatorKind Operator, Expr *Right) const {
  return binary(valueOf(Left), Operator, valueOf(Right), Context.getLogicalOperationType());
}

Expr *Builder::negate(Expr *Condition) const {
  return unary(UO_LNot, valueOf(Condition), Context.getLogicalOperationType());
}

Expr *Builder::choose(Expr *Condition, Expr *Then, Expr *Else) const {
  Then = valueOf(Then);
  return new (Context)
      ConditionalOperator(valueOf(Condition), Place, Then, Place, convert(Else, Then->getType()),
                          Then->getType(), VK_PRValue, OK_Ordinary);
}

Expr *Builder::assign(Expr *Object, Expr *Value) const {
  const QualType Type = Object->getType().getUnqualifiedType();
  return binary(Object, BO_Assign, convert(Value, Type), Type);
}

Expr *Builder::sequence(Expr *First, Expr *Result) const {
  Result = valueOf(Result);
  return binary(First, BO_Comma, Result, Result->getType());
}

FunctionDecl *Builder::function(StringRef Name, QualType Result,
                                ArrayRef<QualType> Parameters) const {
  const QualType Type = Context.getFunctionType(Result, Parameters, {});
  auto *Made = FunctionDecl::Create(Context, Context.getTranslationUnitDecl(), Place, Place,
                                    &Context.Idents.get(Name), Type, nullptr, SC_Extern);
  SmallVector<ParmVarDecl *> Declared;
  for (const QualType Each : Parameters) {
    Declared.push_back(
        ParmVarDecl::Create(Context, Made, Place, Place, nullptr, Each, nullptr, SC_None, nullptr));
    Declared.back()->setScopeInfo(0, Declared.size() - 1);
  }
  Made->setParams(Declared);
  Made->setImplicit();
  Made->addAttr(AsmLabelAttr::CreateImplicit(Context, Name));
  Made->addAttr(NoThrowAttr::CreateImplicit(Context));
  Made->addAttr(NoDebugAttr::CreateImplicit(Context));
  return Made;
}

Expr *Builder::call(StringRef Name, QualType Result, ArrayRef<Expr *> Arguments) const {
  SmallVector<Expr *> Values;
  SmallVector<QualType> Types;
  for (Expr *Each : Arguments)
    Types.push_back(Values.emplace_back(valueOf(Each))->getType());
  FunctionDecl *Callee = function(Name, Result, Types);
  Callee->addAttr(VisibilityAttr::CreateImplicit(Context, VisibilityAttr::Default));
  return CallExpr::Create(
      Context,
      castTo(Context.getPointerType(Callee->getType()), CK_FunctionToPointerDecay, refer(Callee)),
      Values, Result, VK_PRValue, Place, {});
}

void Builder::define(FunctionDecl *Function, Stmt *Body) const {
  Function->setBody(Body);
  Analysis.Consumer.HandleTopLevelDecl(DeclGroupRef(Function));
}

void Builder::leaveNote(StringRef Name) const {
  FunctionDecl *Note = function(Name, Context.VoidTy, {});
  Note->addAttr(WeakAttr::CreateImplicit(Context));
  Note->addAttr(VisibilityAttr::CreateImplicit(Context, VisibilityAttr::Protected));
  Note->addAttr(OMPDeclareTargetDeclAttr::CreateImplicit(Context, OMPDeclareTargetDeclAttr::MT_To,
                                                         OMPDeclareTargetDeclAttr::DT_Any, nullptr,
                                                         /*Indirect=*/false, /*Level=*/1));
  define(Note, block({}));
}

VarDecl *Builder::variable(StringRef Name, QualType Type) const {
  auto *Made = VarDecl::Create(Context, Owner, Place, Place, &Context.Idents.get(Name), Type,
                               Context.getTrivialTypeSourceInfo(Type), SC_Auto);
  Made->setImplicit();
  Made->addAttr(NoDebugAttr::CreateImplicit(Context));
  return Made;
}

Expr *Builder::refer(ValueDecl *Named) const {
  Named->setIsUsed();
  return DeclRefExpr::Create(Context, {}, {}, Named, /*RefersToEnclosingVariableOrCapture=*/false,
                             Place, Named->getType(), VK_LValue);
}

Stmt *Builder::declare(VarDecl *Local) const {
  return new (Context) DeclStmt(DeclGroupRef(Local), Place, Place);
}

Expr *Builder::local(SmallVectorImpl<Stmt *> &Block, QualType Type, Expr *Value) const {
  VarDecl *Made = variable(".ferry", Type.getUnqualifiedType());
  Block.push_back(declare(Made));
  if (Value)
    Block.push_back(assign(refer(Made), Value));
  return refer(Made);
}

Expr *Builder::externalAddress(StringRef Name) const {
  auto *Declared = VarDecl::Create(Context, Context.getTranslationUnitDecl(), Place, Place,
                                   &Context.Idents.get(Name), Context.CharTy, nullptr, SC_Extern);
  return addressOf(refer(Declared));
}

Stmt *Builder::block(ArrayRef<Stmt *> Statements) const {
  return CompoundStmt::Create(Context, Statements, {}, Place, Place);
}

Expr *Builder::valueAfter(ArrayRef<Stmt *> Statements, Expr *Result) const {
  Result = valueOf(Result);
  SmallVector<Stmt *> All(Statements);
  All.push_back(Result);
  return new (Context) StmtExpr(cast<CompoundStmt>(block(All)), Result->getType(), Place, Place, 0);
}

Stmt *Builder::when(Expr *Condition, Stmt *Then, Stmt *Else) const {
  return IfStmt::Create(Context, Place, IfStatementKind::Ordinary, nullptr, nullptr,
                        valueOf(Condition), Place, Place, Then, Place, Else);
}

Stmt *Builder::loop(Stmt *Start, Expr *Condition, Expr *Step, Stmt *Body) const {
  return new (Context)
      ForStmt(Context, Start, valueOf(Condition), nullptr, Step, Body, Place, Place, Place);
}

bool Builder::isForGpu() const { return Context.getTargetInfo().getTriple().isGPU(); }

std::string Builder::textOf(const Expr &Value) const {
  std::string Text;
  llvm::raw_string_ostream Out(Text);
  Value.printPretty(Out, nullptr, Context.getPrintingPolicy());
  return Text;
}

void Builder::refuse(SourceLocation At, StringRef Message) const {
  DiagnosticsEngine &Engine = Analysis.getDiagnostics();
  Engine.Report(At, Engine.getCustomDiagID(DiagnosticsEngine::Error, "%0")) << Message;
}

bool mentions(const Stmt *Tree, const Decl *Named) {
  if (const auto *Reference = dyn_cast_or_null<DeclRefExpr>(Tree))
    return Reference->getDecl() == Named;
  return Tree && any_of(Tree->children(), [&](const Stmt *Part) { return mentions(Part, Named); });
}

} // namespace ferry::frontend
