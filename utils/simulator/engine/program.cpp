#include "utils/simulator/engine/program.h"

#include "runtime/cache/entry.h"
#include "runtime/image/older_ir.h"
#include "utils/simulator/engine/settings.h"
#include "utils/simulator/engine/translator.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Support/MemoryBuffer.h>

using namespace llvm;

namespace ferry::sim {
namespace {

bool isKernel(const Function &F) { return !F.isDeclaration() && F.hasKernelCallingConv(); }

/// A note to the compiler, as opposed to data.
bool isSpecial(const GlobalVariable &G) {
  return G.getName().starts_with("llvm.") && (G.hasAppendingLinkage() || G.hasSection());
}

Type *typeInBuffer(const Argument &A) {
  return A.hasPointeeInMemoryValueAttr() ? A.getPointeeInMemoryValueType() : A.getType();
}

Program::Kernel describe(Function &Kernel) {
  const DataLayout &Layout = Kernel.getDataLayout();
  Program::Kernel Info;
  Info.Start = &Kernel;
  for (const Argument &A : Kernel.args()) {
    Align Alignment = Layout.getABITypeAlign(typeInBuffer(A));
    if (A.hasByValAttr())
      Alignment = std::max(Alignment, A.getParamAlign().valueOrOne());
    else if (A.hasByRefAttr())
      Alignment = A.getParamAlign().value_or(Alignment);
    const uint32_t Offset = alignTo(Info.ParameterBytes, Alignment);
    const uint32_t Size = Layout.getTypeAllocSize(typeInBuffer(A));
    Info.Parameters.push_back({Offset, Size});
    Info.ParameterBytes = Offset + Size;
  }
  return Info;
}

/// Makes the KernelEntry that unpacks a parameter buffer.
Function *buildEntry(Function &Kernel, unsigned BufferSpace) {
  Module &M = *Kernel.getParent();
  IRBuilder<> B(M.getContext());
  Function *Entry =
      Function::Create(FunctionType::get(B.getVoidTy(), B.getPtrTy(BufferSpace), false),
                       GlobalValue::InternalLinkage, "entry." + Kernel.getName(), M);
  B.SetInsertPoint(BasicBlock::Create(M.getContext(), "", Entry));
  SmallVector<Value *> Arguments;
  const Program::Kernel Info = describe(Kernel);
  for (auto [A, Parameter] : zip(Kernel.args(), Info.Parameters)) {
    Value *Slot = B.CreatePtrAdd(Entry->getArg(0), B.getInt64(Parameter.Offset));
    if (A.hasByValAttr()) {
      Arguments.push_back(B.CreateAlloca(typeInBuffer(A)));
      B.CreateMemCpy(Arguments.back(), Align(), Slot, Align(), Parameter.Size);
    } else if (A.hasByRefAttr()) {
      Arguments.push_back(B.CreateAddrSpaceCast(Slot, A.getType()));
    } else {
      Arguments.push_back(B.CreateLoad(A.getType(), Slot));
    }
  }
  B.CreateCall(&Kernel, Arguments);
  B.CreateRetVoid();
  return Entry;
}

} // namespace

struct Program::Compiler {
  std::unique_ptr<LLVMContext> Context = std::make_unique<LLVMContext>();
  std::unique_ptr<Module> M;
  /// Parallel to Program::Variables.
  std::vector<GlobalVariable *> Globals;
  /// The digest of the bitcode.
  std::string Identity;
  std::unique_ptr<Dialect> Vendor;
  std::unique_ptr<Loader> Source;
  std::unique_ptr<Translator> Host;
  DenseMap<const Function *, KernelCode> Compiled;
  std::map<std::string, uint64_t> Functions;
  DenseSet<uint64_t> FunctionAddresses;
  /// Why loading or compiling has failed, which leaves the module unfit for more.
  std::string Breakage;

  bool succeeds(llvm::Error Outcome) {
    if (Outcome)
      Breakage = toString(std::move(Outcome));
    return Breakage.empty();
  }
  bool load(ArrayRef<Function *> Roots) {
    return Breakage.empty() && succeeds(Source->load(Roots));
  }

  /// As Translator::compile.
  bool translate(Function *Entry, Function *Kernel, uint32_t &ParkedBytes) {
    if (!succeeds(Host->compile(Entry, Kernel).moveInto(ParkedBytes)))
      return false;
    for (const Function *F : Source->indirect().drop_front(Functions.size()))
      FunctionAddresses.insert(Functions[F->getName().str()] = Host->addressOf(*F));
    return true;
  }

  /// Turns each variable into its address, and gives their initial values. Null stands for zeros.
  std::vector<Constant *> placeVariables(std::span<Variable> Variables) {
    for (auto [G, V] : zip(Globals, Variables))
      G->replaceAllUsesWith(ConstantExpr::getIntToPtr(
          ConstantInt::get(Type::getInt64Ty(*Context), V.Address), G->getType()));
    std::vector<Constant *> Initial;
    for (GlobalVariable *G : Globals) {
      Constant *Value = G->getInitializer();
      Initial.push_back(Value->isNullValue() || isa<UndefValue>(Value) ? nullptr : Value);
    }
    return Initial;
  }
};

Program::Program() : State(std::make_unique<Compiler>()) {}
Program::~Program() = default;

std::shared_ptr<Program> Program::parse(std::span<const std::byte> Bitcode, std::string &Error) {
  std::shared_ptr<Program> P(new Program);
  Compiler &C = *P->State;
  StringRef Bytes(reinterpret_cast<const char *>(Bitcode.data()), Bitcode.size());
  // Importing defers each node of the debug information as well.
  auto Parsed =
      getOwningLazyBitcodeModule(MemoryBuffer::getMemBufferCopy(Bytes, "device"), *C.Context,
                                 /*ShouldLazyLoadMetadata=*/true, /*IsImporting=*/true);
  if (!Parsed) {
    Error = toString(Parsed.takeError());
    return nullptr;
  }
  C.M = std::move(*Parsed);
  C.Identity = cache::digestOf(Bitcode);
  // Only the functions can tell whether a variable without a definition is used.
  const bool LacksVariables = any_of(C.M->globals(), [](const GlobalVariable &G) {
    return G.isDeclaration() && !G.hasExternalWeakLinkage() &&
           G.getAddressSpace() != SharedAddressSpace;
  });
  if (!C.succeeds(LacksVariables ? C.M->materializeAll() : C.M->materializeMetadata())) {
    Error = C.Breakage;
    return nullptr;
  }
  markOlderKernels(*C.M);
  const DataLayout &Layout = C.M->getDataLayout();
  for (GlobalVariable &G : C.M->globals()) {
    if (isSpecial(G) || G.getAddressSpace() == SharedAddressSpace)
      continue;
    if (G.isDeclaration()) {
      if (G.hasExternalWeakLinkage() || G.use_empty())
        continue;
      Error = "it lacks the definition of the variable '" + G.getName().str() + "'";
      return nullptr;
    }
    C.Globals.push_back(&G);
    P->Variables.push_back({G.getName().str(), Layout.getTypeAllocSize(G.getValueType()),
                            Layout.getPreferredAlign(&G).value(),
                            G.isConstant() || G.getAddressSpace() == ConstantAddressSpace});
  }
  return P;
}

bool Program::compile(std::unique_ptr<Dialect> Vendor, std::string &Error) {
  Compiler &C = *State;
  const scope_exit Explain([&] { Error = C.Breakage; });
  Module &M = *C.M;
  C.Vendor = std::move(Vendor);
  C.Vendor->prepare(M);
  if (!C.succeeds(expandVariadicFunctions(M)))
    return false;
  C.Source = std::make_unique<Loader>(M, *C.Vendor);
  Loader &Source = *C.Source;
  SharedBytes = Source.Shared.Bytes;
  SharedViews = Source.Shared.Views;
  for (GlobalVariable &G : make_early_inc_range(M.globals()))
    if (isSpecial(G))
      G.eraseFromParent();
  for (Function &F : M)
    if (isKernel(F))
      Kernels[F.getName().str()] = describe(F);
  const std::vector<Constant *> Initial = C.placeVariables(Variables);
  C.Host = std::make_unique<Translator>(Source, C.Identity);
  Translator &Host = *C.Host;

  // Initial values hold the addresses of these functions, so they cannot wait.
  std::vector<uint64_t> Laid;
  uint32_t Unused = 0;
  if (!C.load(Source.indirect().vec()) || !C.translate(nullptr, nullptr, Unused) ||
      !C.succeeds(Host.lay(to_vector(make_filter_range(Initial, std::identity()))).moveInto(Laid)))
    return false;
  for (auto Next = Laid.begin(); auto [V, Value] : zip(Variables, Initial))
    V.InitialValue = Value ? reinterpret_cast<const void *>(*Next++) : nullptr;
  return true;
}

KernelCode Program::codeOf(Function &Start, std::string &Error) const {
  Compiler &C = *State;
  KernelCode &Code = C.Compiled[&Start];
  if (!Code.Entry && C.load(&Start)) {
    Function *Entry = buildEntry(Start, C.Vendor->keepsArgumentsInMemory() ? ConstantAddressSpace
                                                                           : TrustedAddressSpace);
    if (C.translate(Entry, &Start, Code.ParkedBytes))
      Code.Entry = reinterpret_cast<KernelEntry>(C.Host->addressOf(*Entry));
  }
  Error = C.Breakage;
  return Code;
}

uint32_t Program::variantOf(Function &Start) const {
  return State->load(&Start) ? State->Vendor->kernelVariant(Start) : 0;
}

bool Program::imports(Function &Start, std::string_view Name) const {
  Function *Import = State->M->getFunction(Name);
  return Import && Import->isDeclaration() && State->load(&Start) &&
         State->Source->reachableFrom(&Start, /*ThroughPointers=*/true).contains(Import);
}

const std::map<std::string, uint64_t> &Program::functions() const { return State->Functions; }

const Program::Kernel *Program::findKernel(std::string_view Name) const {
  auto Found = Kernels.find(Name);
  return Found == Kernels.end() ? nullptr : &Found->second;
}

bool Program::isFunction(uint64_t Address) const {
  // The two largest numbers are not keys that the set can look up.
  return Address < UINT64_MAX - 1 && State->FunctionAddresses.contains(Address);
}

} // namespace ferry::sim
