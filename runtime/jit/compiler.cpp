#include "runtime/jit/compiler.h"

#include "runtime/image/older_ir.h"
#include "runtime/jit/retarget.h"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Target/TargetMachine.h>

using namespace llvm;

namespace ferry::jit {
namespace {

Expected<std::unique_ptr<Module>> parse(const Job &Wanted, LLVMContext &Context) {
  // The reader wants an alignment that IR inside a cubin does not have.
  const std::unique_ptr<MemoryBuffer> Copy = MemoryBuffer::getMemBufferCopy(
      StringRef(static_cast<const char *>(Wanted.Ir), Wanted.IrBytes), "device code");
  Expected<std::unique_ptr<Module>> Code = parseBitcodeFile(*Copy, Context);
  if (!Code)
    return createStringError("its IR cannot be read (" + toString(Code.takeError()) +
                             "); build the program with ferry-cc");
  markOlderKernels(**Code);
  return Code;
}

void collectErrors(const DiagnosticInfo *Said, void *Errors) {
  if (Said->getSeverity() != DS_Error)
    return;
  raw_string_ostream Stream(*static_cast<std::string *>(Errors));
  Stream << (Stream.tell() ? "; " : "");
  DiagnosticPrinterRawOStream Printer(Stream);
  Said->print(Printer);
}

std::string emit(Module &Code, TargetMachine &Generator) {
  SmallString<0> Bytes;
  raw_svector_ostream Stream(Bytes);
  legacy::PassManager Passes;
  Passes.add(new TargetLibraryInfoWrapperPass(Code.getTargetTriple()));
  Generator.addPassesToEmitFile(Passes, Stream, nullptr,
                                Code.getTargetTriple().isNVPTX() ? CodeGenFileType::AssemblyFile
                                                                 : CodeGenFileType::ObjectFile);
  Passes.run(Code);
  return std::string(Bytes);
}

/// A link that leaves IR does not look for these.
Error checkDefinitions(const Module &Code) {
  constexpr StringRef OfNvidiasDriver[] = {"vprintf", "malloc", "free", "__assertfail"};
  for (const Function &F : Code)
    if (F.isDeclaration() && !F.isIntrinsic() && !F.hasExternalWeakLinkage() && !F.use_empty() &&
        !(Code.getTargetTriple().isNVPTX() && is_contained(OfNvidiasDriver, F.getName())))
      return createStringError("it uses '" + demangle(F.getName()) +
                               "', which it does not define; link the definition into the same "
                               "program or library");
  return Error::success();
}

Outcome fail(Outcome Kind, Error Reason, std::string &Output) {
  Output = toString(std::move(Reason));
  return Kind;
}

} // namespace

// The link has optimized the IR, so only the back end is left to run.
Outcome compile(const Job &Wanted, std::string &Output) {
  std::string Errors;
  LLVMContext Context;
  Context.setDiagnosticHandlerCallBack(collectErrors, &Errors);
  Expected<std::unique_ptr<Module>> Parsed = parse(Wanted, Context);
  if (!Parsed)
    return fail(Outcome::Failed, Parsed.takeError(), Output);
  Module &Code = **Parsed;
  if (raw_string_ostream Faults(Output); verifyModule(Code, &Faults))
    return Outcome::Failed;

  if (Error Missing = checkDefinitions(Code))
    return fail(Outcome::Failed, std::move(Missing), Output);

  const Triple &Kind = Code.getTargetTriple();
  const Target *BackEnd = TargetRegistry::lookupTarget(Kind, Output);
  if (!BackEnd)
    return Outcome::Failed;
  Expected<Machine> For = (Kind.isNVPTX() ? retargetNvidia : retargetAmd)(Code, *BackEnd, Wanted);
  if (!For)
    return fail(Outcome::Unfit, For.takeError(), Output);

  if (Wanted.EmbedIr)
    embedBitcodeInModule(Code, {}, /*EmbedBitcode=*/true, /*EmbedCmdline=*/false, {});
  // The driver refuses to optimize PTX that has debug information.
  if (Kind.isNVPTX())
    StripDebugInfo(Code);
  const std::unique_ptr<TargetMachine> Generator(
      BackEnd->createTargetMachine(Kind, For->Processor, For->Features, {}, std::nullopt,
                                   std::nullopt, CodeGenOptLevel(Wanted.OptimizationLevel)));
  Output = emit(Code, *Generator);
  if (Errors.empty())
    return Outcome::Done;
  Output = Errors;
  return Outcome::Unfit;
}

Outcome listKernels(const Job &Wanted, std::string &Output) {
  LLVMContext Context;
  Expected<std::unique_ptr<Module>> Parsed = parse(Wanted, Context);
  if (!Parsed)
    return fail(Outcome::Failed, Parsed.takeError(), Output);
  for (const Function &F : **Parsed)
    if (F.hasKernelCallingConv())
      Output += F.getName().str() + '\n';
  return Outcome::Done;
}

} // namespace ferry::jit
