#include "utils/compiler/frontend/update_limits.h"

#include <clang/Basic/DiagnosticSema.h>
#include <clang/Lex/Preprocessor.h>

using namespace clang;

namespace ferry::frontend {
namespace {

constexpr StringRef PlaceholderName = "__ferry_nothing";

bool isWord(const Token &Next, StringRef Word) {
  return Next.is(tok::identifier) && Next.getIdentifierInfo()->getName() == Word;
}

Token tokenFor(Preprocessor &Source, SourceLocation Place, tok::TokenKind Kind, StringRef Text) {
  Token Made;
  Made.startToken();
  Made.setKind(Kind);
  Source.CreateString(Text, Made, Place, Place);
  if (Kind == tok::identifier)
    Made.setIdentifierInfo(Source.getIdentifierInfo(Text));
  return Made;
}

} // namespace

void UpdateLimits::lift(Sema &Analysis) {
  // Clang goes on after this error, and the section is whole.
  Analysis.getDiagnostics().GetCurDiagState()->setMapping(
      diag::err_array_section_does_not_specify_length,
      DiagnosticMapping::Make(diag::Severity::Ignored, /*IsUser=*/true, /*IsPragma=*/false));
  Analysis.PP.setTokenWatcher([this, &Analysis](const Token &Next) {
    if (Next.is(tok::annot_pragma_openmp) && !OnDevices.empty())
      inspectDirective(Analysis);
  });
}

bool UpdateLimits::isPlaceholder(const ValueDecl *Variable) {
  return Variable && Variable->getIdentifier() && Variable->getName() == PlaceholderName;
}

void UpdateLimits::noteDeclareTarget(const Decl *Marked) {
  if (const auto *Variable = dyn_cast<VarDecl>(Marked))
    OnDevices[Variable->getIdentifier()].push_back(Variable);
}

bool UpdateLimits::namesUnexported(const Token &Word) const {
  return Word.is(tok::identifier) &&
         any_of(OnDevices.lookup(Word.getIdentifierInfo()), [](const VarDecl *Each) {
           return Each->isTemplated() || !Each->isExternallyVisible() ||
                  Each->getVisibility() == HiddenVisibility;
         });
}

void UpdateLimits::declarePlaceholder(Sema &Analysis) {
  ASTContext &Context = Analysis.Context;
  IdentifierInfo *Name = &Context.Idents.get(PlaceholderName);
  if (std::exchange(HasPlaceholder, true))
    return;
  TranslationUnitDecl *File = Context.getTranslationUnitDecl();
  auto *Placeholder =
      VarDecl::Create(Context, File, {}, {}, Name, Context.CharTy, nullptr, SC_Extern);
  Placeholder->setImplicit();
  Placeholder->addAttr(VisibilityAttr::CreateImplicit(Context, VisibilityAttr::Default));
  File->addDecl(Placeholder);
  Analysis.TUScope->AddDecl(Placeholder);
  Analysis.IdResolver.AddDecl(Placeholder);
}

void UpdateLimits::inspectDirective(Sema &Analysis) {
  // The pragma's handler has made a stream of the whole directive, with macros expanded.
  TokenLexer *Stream = Analysis.PP.CurTokenLexer.get();
  if (!Stream || !Stream->OwnsTokens || Stream->CurTokenIdx != 1)
    return;
  const ArrayRef<Token> Words(Stream->Tokens, Stream->NumTokens);
  constexpr size_t FirstClause = 3;
  if (Words.size() <= FirstClause || !isWord(Words[1], "target") || !isWord(Words[2], "update") ||
      none_of(Words, [&](const Token &Each) { return namesUnexported(Each); }))
    return;

  const SourceLocation Place = Words[2].getLocation();
  SmallVector<Token> Longer(Words);
  declarePlaceholder(Analysis);
  Longer.insert(Longer.begin() + FirstClause,
                {tokenFor(Analysis.PP, Place, tok::identifier, "to"),
                 tokenFor(Analysis.PP, Place, tok::l_paren, "("),
                 tokenFor(Analysis.PP, Place, tok::identifier, PlaceholderName),
                 tokenFor(Analysis.PP, Place, tok::r_paren, ")")});
  auto *Replacement = new Token[Longer.size()];
  copy(Longer, Replacement);
  delete[] std::exchange(Stream->Tokens, Replacement);
  Stream->NumTokens = Longer.size();
}

} // namespace ferry::frontend
