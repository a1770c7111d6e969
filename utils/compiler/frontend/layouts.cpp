#include "utils/compiler/frontend/layouts.h"

#include "utils/compiler/passes/common/notes.h"

#include <clang/AST/RecordLayout.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/xxhash.h>

using namespace clang;

namespace ferry::frontend {
namespace {

constexpr StringRef EigenMacro = "EIGEN_IDEAL_MAX_ALIGN_BYTES";

/// The rest of each note that starts with \p Prefix.
SmallVector<StringRef> notesWith(StringRef Prefix, ArrayRef<std::string> Notes) {
  SmallVector<StringRef> Found;
  for (StringRef Note : Notes)
    if (Note.consume_front(Prefix))
      Found.push_back(Note);
  return Found;
}

std::string hashOf(StringRef Text) { return llvm::utohexstr(llvm::xxh3_64bits(Text)); }

void describe(const ASTContext &Context, const RecordDecl &Record, std::string &Text) {
  const ASTRecordLayout &Layout = Context.getASTRecordLayout(&Record);
  Text += "{" + std::to_string(Layout.getSize().getQuantity());
  for (const FieldDecl *Field : Record.fields()) {
    Text += "," + std::to_string(Layout.getFieldOffset(Field->getFieldIndex()));
    if (const RecordDecl *Inner = Field->getType()->getBaseElementTypeUnsafe()->getAsRecordDecl())
      describe(Context, *Inner, Text);
  }
}

bool isDevicePointer(const OMPExecutableDirective &Region, const Decl *Variable) {
  return any_of(Region.getClausesOfKind<OMPIsDevicePtrClause>(), [&](const auto *Clause) {
    return any_of(Clause->varlist(), [&](const Expr *Item) { return mentions(Item, Variable); });
  });
}

class EigenAligner final : public PPCallbacks {
public:
  EigenAligner(Preprocessor &Macros, StringRef Bytes) : Macros(Macros), Bytes(Bytes) {}

  void MacroDefined(const Token &Name, const MacroDirective *) override {
    MacroInfo *Defined = Macros.getMacroInfo(Name.getIdentifierInfo());
    if (Name.getIdentifierInfo()->getName() == EigenMacro && Defined->getNumTokens() == 1)
      Macros.CreateString(Bytes, const_cast<Token &>(Defined->getReplacementToken(0)));
  }

private:
  Preprocessor &Macros;
  const std::string Bytes;
};

} // namespace

void Layouts::add(const OMPExecutableDirective &Region) {
  const CapturedStmt *Body = Region.getCapturedStmt(llvm::omp::OMPD_target);
  for (const auto [Capture, Field] :
       zip(Body->captures(), Body->getCapturedRecordDecl()->fields())) {
    const Type *Named = Field->getType().getNonReferenceType().getTypePtr();
    const RecordDecl *Record = Named->getPointeeOrArrayElementType()->getAsRecordDecl();
    const bool IsVariable = Capture.capturesVariable() || Capture.capturesVariableByCopy();
    if (Record && Record->isCompleteDefinition() && !Record->isInvalidDecl() &&
        !(IsVariable && isDevicePointer(Region, Capture.getCapturedVar())))
      FirstUses.try_emplace(Record, Region.getBeginLoc());
  }
}

void Layouts::settle(const Builder &B, ArrayRef<std::string> FromHost) const {
  const bool IsDevice = B.Context.getLangOpts().OpenMPIsTargetDevice;
  llvm::StringSet<> Left;
  for (const auto &[Record, Place] : FirstUses) {
    const std::string Name =
        QualType(B.Context.getCanonicalTagType(Record)).getAsString(B.Context.getPrintingPolicy());
    std::string Layout;
    describe(B.Context, *Record, Layout);
    const std::string Prefix = notes::Layout + hashOf(Name) + "_";
    if (!IsDevice && Left.insert(Prefix + hashOf(Layout)).second)
      B.leaveNote(Prefix + hashOf(Layout));
    if (const auto Hosts = notesWith(Prefix, FromHost);
        !Hosts.empty() && !is_contained(Hosts, hashOf(Layout)))
      B.refuse(Place,
               "the region uses '" + Name +
                   "', which is laid out differently on the host and on the device; "
                   "make its members and their alignment independent of macros such as __AVX__");
  }
  Preprocessor &Macros = B.Analysis.PP;
  if (const MacroInfo *Bytes = Macros.getMacroInfo(Macros.getIdentifierInfo(EigenMacro));
      !IsDevice && Bytes && Bytes->getNumTokens() == 1)
    B.leaveNote(notes::EigenAlignment + Macros.getSpelling(Bytes->getReplacementToken(0)));
}

void alignEigenAsOnHost(Preprocessor &Macros, ArrayRef<std::string> FromHost) {
  for (const StringRef Bytes : notesWith(notes::EigenAlignment, FromHost))
    Macros.addPPCallbacks(std::make_unique<EigenAligner>(Macros, Bytes));
}

} // namespace ferry::frontend
