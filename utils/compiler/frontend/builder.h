// Making syntax trees that clang's code generator takes, after its semantic analysis has run.
#pragma once

#include <clang/AST/DeclOpenMP.h>
#include <clang/AST/ExprOpenMP.h>
#include <clang/Sema/Sema.h>

namespace ferry::frontend {

/// A *word* is an unsigned 64-bit value. Numbers and addresses are all words here, and whatever
/// takes a word converts any integer or pointer to one. Clang's context owns what is made.
class Builder {
public:
  /// \p Owner is the function or mapper that the new code is for.
  Builder(clang::Sema &Analysis, clang::DeclContext *Owner, clang::SourceLocation Place)
      : Analysis(Analysis), Context(Analysis.Context), Owner(Owner), Place(Place) {}

  clang::Expr *number(uint64_t Value) const;
  clang::Expr *text(llvm::StringRef Value) const;
  clang::Expr *convert(clang::Expr *Scalar, clang::QualType To) const;
  clang::Expr *word(clang::Expr *Scalar) const { return convert(Scalar, Context.UnsignedLongTy); }
  clang::Expr *addressOf(clang::Expr *Object) const;
  /// The object of type \p Type at the word \p Address.
  clang::Expr *objectAt(clang::Expr *Address, clang::QualType Type) const;
  /// It may be known only at run time.
  clang::Expr *sizeOf(clang::QualType Type) const;

  /// Arithmetic on two words.
  clang::Expr *compute(clang::Expr *Left, clang::BinaryOperatorKind Operator,
                       clang::Expr *Right) const;
  /// A comparison of two values of one type, or a logical operation.
  clang::Expr *test(clang::Expr *Left, clang::BinaryOperatorKind Operator,
                    clang::Expr *Right) const;
  clang::Expr *negate(clang::Expr *Condition) const;
  clang::Expr *choose(clang::Expr *Condition, clang::Expr *Then, clang::Expr *Else) const;
  clang::Expr *assign(clang::Expr *Object, clang::Expr *Value) const;
  /// `First, Result`.
  clang::Expr *sequence(clang::Expr *First, clang::Expr *Result) const;
  /// Calls the function that has the symbol \p Name, and takes just these arguments' types.
  clang::Expr *call(llvm::StringRef Name, clang::QualType Result,
                    llvm::ArrayRef<clang::Expr *> Arguments) const;

  /// Not yet declared anywhere.
  clang::VarDecl *variable(llvm::StringRef Name, clang::QualType Type) const;
  clang::Expr *refer(clang::ValueDecl *Named) const;
  clang::Stmt *declare(clang::VarDecl *Local) const;
  /// Adds a new local variable to \p Block, and gives a reference to it.
  clang::Expr *local(llvm::SmallVectorImpl<clang::Stmt *> &Block, clang::QualType Type,
                     clang::Expr *Value = nullptr) const;
  /// The address of a variable that some other code defines.
  clang::Expr *externalAddress(llvm::StringRef Name) const;

  clang::Stmt *block(llvm::ArrayRef<clang::Stmt *> Statements) const;
  /// GNU C's `({ Statements; Result; })`.
  clang::Expr *valueAfter(llvm::ArrayRef<clang::Stmt *> Statements, clang::Expr *Result) const;
  clang::Stmt *when(clang::Expr *Condition, clang::Stmt *Then, clang::Stmt *Else = nullptr) const;
  clang::Stmt *loop(clang::Stmt *Start, clang::Expr *Condition, clang::Expr *Step,
                    clang::Stmt *Body) const;

  /// A function with the symbol \p Name. It has no body yet.
  clang::FunctionDecl *function(llvm::StringRef Name, clang::QualType Result,
                                llvm::ArrayRef<clang::QualType> Parameters) const;
  /// Gives \p Function its body, and hands it to the code generator.
  void define(clang::FunctionDecl *Function, clang::Stmt *Body) const;
  /// Leaves one of passes/common/notes.h in this compilation's IR.
  void leaveNote(llvm::StringRef Name) const;

  bool isForGpu() const;
  std::string textOf(const clang::Expr &Value) const;
  /// Stops the build.
  void refuse(clang::SourceLocation At, llvm::StringRef Message) const;

  clang::Sema &Analysis;
  clang::ASTContext &Context;
  clang::DeclContext *Owner;
  clang::SourceLocation Place;

private:
  clang::Expr *valueOf(clang::Expr *Any) const;
  clang::Expr *castTo(clang::QualType To, clang::CastKind Kind, clang::Expr *From) const;
  clang::Expr *binary(clang::Expr *Left, clang::BinaryOperatorKind Operator, clang::Expr *Right,
                      clang::QualType Result) const;
  clang::Expr *unary(clang::UnaryOperatorKind Operator, clang::Expr *Operand,
                     clang::QualType Result) const;
};

/// Whether \p Tree refers to \p Named.
bool mentions(const clang::Stmt *Tree, const clang::Decl *Named);

} // namespace ferry::frontend
