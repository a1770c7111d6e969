// Flang leaves most mathematics as calls to the C library, or as intrinsics that become such calls.
#include "utils/compiler/passes/flang/math.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Transforms/IPO/Internalize.h>

using namespace llvm;

namespace ferry::passes {
namespace {

// NOLINTNEXTLINE(bugprone-throwing-static-initialization): this is how LLVM registers an option.
cl::list<std::string> Libraries("ferry-math-library", cl::desc("A vendor's bitcode library"));

/// The functions that both vendors' libraries have under these names, and no back end can expand.
constexpr StringRef LibraryFunctions[] = {
    "acos", "acosh", "asin",   "asinh", "atan",   "atan2", "atanh", "cbrt", "cos",
    "cosh", "erf",   "erfc",   "exp",   "exp10",  "exp2",  "expm1", "fmod", "hypot",
    "j0",   "j1",    "lgamma", "log",   "log10",  "log1p", "log2",  "pow",  "powi",
    "sin",  "sinh",  "tan",    "tanh",  "tgamma", "y0",    "y1"};

Value *callLibrary(IRBuilder<> &Builder, StringRef Name, ArrayRef<Value *> Arguments) {
  Module &M = *Builder.GetInsertBlock()->getModule();
  Type *Real = Arguments.front()->getType();
  const bool IsFloat = Real->isFloatTy();
  const std::string Symbol =
      M.getTargetTriple().isNVPTX()
          ? ("__nv_" + Name + (IsFloat ? "f" : "")).str()
          : ("__ocml_" + (Name == "powi" ? "pown" : Name) + (IsFloat ? "_f32" : "_f64")).str();
  const auto Types = map_to_vector(Arguments, [](const Value *V) { return V->getType(); });
  return Builder.CreateCall(M.getOrInsertFunction(Symbol, FunctionType::get(Real, Types, false)),
                            Arguments);
}

/// Fortran's MODULO has the sign of the divisor.
Value *modulo(IRBuilder<> &Builder, Value *Dividend, Value *Divisor) {
  Value *Rest = callLibrary(Builder, "fmod", {Dividend, Divisor});
  Value *Zero = ConstantFP::getZero(Rest->getType());
  Value *SignsDiffer =
      Builder.CreateXor(Builder.CreateFCmpOLT(Rest, Zero), Builder.CreateFCmpOLT(Divisor, Zero));
  return Builder.CreateSelect(Builder.CreateAnd(SignsDiffer, Builder.CreateFCmpONE(Rest, Zero)),
                              Builder.CreateFAdd(Rest, Divisor), Rest);
}

/// Returns null if \p Call can stay.
Value *replacementOf(CallInst &Call) {
  const SmallVector<Value *> Arguments(Call.args());
  Type *Real = Arguments.empty() ? nullptr : Arguments.front()->getType();
  if (!Real || !(Real->isFloatTy() || Real->isDoubleTy()))
    return nullptr;
  IRBuilder<> Builder(&Call);
  StringRef Name = Call.getCalledFunction()->getName();
  if (Name.starts_with("_FortranAModReal"))
    return callLibrary(Builder, "fmod", {Arguments[0], Arguments[1]});
  if (Name.starts_with("_FortranAModuloReal"))
    return modulo(Builder, Arguments[0], Arguments[1]);
  if (Name.consume_front("llvm."))
    Name = Name.split('.').first;
  else if (Real->isFloatTy() && !Name.consume_back("f"))
    return nullptr;
  if (Name == "lround" || Name == "llround")
    return Builder.CreateFPToSI(Builder.CreateUnaryIntrinsic(Intrinsic::round, Arguments[0]),
                                Call.getType());
  if (Call.getType() != Real || !is_contained(LibraryFunctions, Name))
    return nullptr;
  return callLibrary(Builder, Name, Arguments);
}

void replaceCalls(Module &M) {
  SmallVector<CallInst *> Calls;
  for (Function &F : M)
    if (F.isDeclaration())
      for (User *Use : F.users())
        if (auto *Call = dyn_cast<CallInst>(Use); Call && Call->getCalledFunction() == &F)
          Calls.push_back(Call);
  for (CallInst *Call : Calls)
    if (Value *New = replacementOf(*Call)) {
      Call->replaceAllUsesWith(New);
      Call->eraseFromParent();
    }
}

void linkNeededParts(Module &M, const std::string &Path) {
  SMDiagnostic Error;
  std::unique_ptr<Module> Library = getLazyIRFileModule(Path, Error, M.getContext());
  if (!Library)
    return M.getContext().emitError("cannot read '" + Path + "': " + Error.getMessage());
  Library->setTargetTriple(M.getTargetTriple());
  Library->setDataLayout(M.getDataLayout());
  const auto Internalize = [](Module &Linked, const StringSet<> &Added) {
    internalizeModule(Linked, [&](const GlobalValue &V) { return !Added.contains(V.getName()); });
  };
  if (Linker::linkModules(M, std::move(Library), Linker::LinkOnlyNeeded, Internalize))
    M.getContext().emitError("cannot link '" + Path + "'");
}

/// The libraries are built for no processor, and could not be inlined into code that is.
void adoptProcessor(Module &M) {
  constexpr StringRef Processor = "target-cpu", Features = "target-features";
  const auto Model = find_if(M, [&](const Function &F) { return F.hasFnAttribute(Processor); });
  if (Model == M.end())
    return;
  for (Function &F : M) {
    if (F.isDeclaration() || F.hasFnAttribute(Processor))
      continue;
    const StringRef Own = F.getFnAttribute(Features).getValueAsString();
    const StringRef Common = Model->getFnAttribute(Features).getValueAsString();
    F.addFnAttr(Model->getFnAttribute(Processor));
    F.addFnAttr(Features, (Common + (Own.empty() ? "" : ",") + Own).str());
  }
}

} // namespace

bool linkMathematics(Module &M) {
  replaceCalls(M);
  for (const std::string &Path : Libraries)
    linkNeededParts(M, Path);
  adoptProcessor(M);
  return true;
}

} // namespace ferry::passes
