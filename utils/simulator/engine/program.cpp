#include "utils/simulator/engine/program.h"

#include "runtime/cache/entry.h"
#include "utils/simulator/engine/settings.h"
#include "utils/simulator/engine/translator.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/PassManager.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Transforms/IPO/ExpandVariadics.h>

using namespace llvm;

namespace ferry::sim {
namespace {

bool isKernel(const Function &F) { return !F.isDeclaration() && F.hasKernelCallingConv(); }

/// A note to the compiler, as opposed to data.
bool isSpecial(const GlobalVariable &G) {
  return G.getName().starts_with("llvm.") && (G.hasAppendingLinkage() || G.hasSection());
}

/// Unoptimized programs carry whole libraries, which need not be looked at again.
void dropUnreachableBodies(Module &M, ArrayRef<Function *> Roots) {
  SetVector<Function *> Needed = reachableFrom(Roots, {});
  for (Function &F : M)
    if (!Needed.contains(&F)) {
      F.deleteBody();
      F.setComdat(nullptr);
    }
}

/// Makes the KernelEntry that unpacks a parameter buffer, and describes that buffer in \p Info.
Function *buildEntry(Function &Kernel, Program::Kernel &Info, unsigned BufferSpace) {
  Module &M = *Kernel.getParent();
  const DataLayout &Layout = M.getDataLayout();
  IRBuilder<> B(M.getContext());
  Function *Entry =
      Function::Create(FunctionType::get(B.getVoidTy(), B.getPtrTy(BufferSpace), false),
                       GlobalValue::InternalLinkage, "entry." + Kernel.getName(), M);
  B.SetInsertPoint(BasicBlock::Create(M.getContext(), "", Entry));
  SmallVector<Value *> Arguments;
  for (Argument &A : Kernel.args()) {
    Type *T = A.hasPointeeInMemoryValueAttr() ? A.getPointeeInMemoryValueType() : A.getType();
    Align Alignment = Layout.getABITypeAlign(T);
    if (A.hasByValAttr())
      Alignment = std::max(Alignment, A.getParamAlign().valueOrOne());
    else if (A.hasByRefAttr())
      Alignment = A.getParamAlign().value_or(Alignment);
    uint32_t Offset = alignTo(Info.ParameterBytes, Alignment), Size = Layout.getTypeAllocSize(T);
    Info.Parameters.push_back({Offset, Size});
    Info.ParameterBytes = Offset + Size;
    Value *Slot = B.CreatePtrAdd(Entry->getArg(0), B.getInt64(Offset));
    if (A.hasByValAttr()) {
      Arguments.push_back(B.CreateAlloca(T));
      B.CreateMemCpy(Arguments.back(), Align(), Slot, Align(), Size);
    } else if (A.hasByRefAttr()) {
      Arguments.push_back(B.CreateAddrSpaceCast(Slot, A.getType()));
    } else {
      Arguments.push_back(B.CreateLoad(T, Slot));
    }
  }
  B.CreateCall(&Kernel, Arguments);
  B.CreateRetVoid();
  return Entry;
}

/// Only calls are turned into builtins, so a pointer to a declared function needs a body to go to.
void wrapImportsUsedAsValues(Module &M) {
  for (Function &F : make_early_inc_range(M)) {
    if (!F.isDeclaration() || F.isIntrinsic() || !F.hasAddressTaken())
      continue;
    Constant *Stand = Constant::getNullValue(F.getType());
    if (!F.hasExternalWeakLinkage()) {
      Function *Wrapper = Function::Create(F.getFunctionType(), GlobalValue::InternalLinkage,
                                           "import." + F.getName(), M);
      IRBuilder<> B(BasicBlock::Create(M.getContext(), "", Wrapper));
      Value *Result = B.CreateCall(&F, SmallVector<Value *>(make_pointer_range(Wrapper->args())));
      B.CreateRet(F.getReturnType()->isVoidTy() ? nullptr : Result);
      Stand = Wrapper;
    }
    F.replaceUsesWithIf(Stand, [](Use &U) {
      auto *Call = dyn_cast<CallInst>(U.getUser());
      return !Call || !Call->isCallee(&U);
    });
  }
}

} // namespace

struct Program::Compiler {
  std::unique_ptr<LLVMContext> Context = std::make_unique<LLVMContext>();
  std::unique_ptr<Module> M;
  /// Parallel to Program::Variables.
  std::vector<GlobalVariable *> Globals;
  /// The digest of the bitcode.
  std::string Identity;
  std::unique_ptr<Translator> Host;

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
  auto Parsed = parseBitcodeFile({Bytes, "device"}, *C.Context);
  if (!Parsed) {
    Error = toString(Parsed.takeError());
    return nullptr;
  }
  C.M = std::move(*Parsed);
  C.Identity = cache::digestOf(Bitcode);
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

bool Program::compile(std::unique_ptr<Dialect> Own, std::string &Error) {
  const Dialect &Vendor = *Own;
  Module &M = *State->M;
  Vendor.prepare(M);
  // The GPU's way of passing variable arguments is not the host's, so spell it out.
  ModuleAnalysisManager NoAnalyses;
  ExpandVariadicsPass(ExpandVariadicsMode::Lowering).run(M, NoAnalyses);
  for (GlobalAlias &Alias : make_early_inc_range(M.aliases())) {
    Alias.replaceAllUsesWith(Alias.getAliasee());
    Alias.eraseFromParent();
  }
  wrapImportsUsedAsValues(M);

  // Constructors are among these: the list that names them goes next.
  SmallVector<Function *> Indirect;
  for (Function &F : M)
    if (!F.isDeclaration() && !isKernel(F) && F.hasAddressTaken())
      Indirect.push_back(&F);
  SmallVector<Constant *> AllVariables;
  for (GlobalVariable &G : make_early_inc_range(M.globals())) {
    if (isSpecial(G))
      G.eraseFromParent();
    else
      AllVariables.push_back(&G);
  }
  SmallVector<Function *> Roots = Indirect, OwnRoots = Indirect;
  for (Function &F : make_early_inc_range(M))
    if (isKernel(F)) {
      Kernel &Info = Kernels[F.getName().str()];
      for (const Function *Reached : reachableFrom(&F, Indirect))
        if (Reached->isDeclaration() && !Reached->isIntrinsic())
          Info.Imports.push_back(Reached->getName().str());
      OwnRoots.push_back(&F);
      Info.Variant = Vendor.kernelVariant(F);
      Roots.push_back(buildEntry(
          F, Info, Vendor.keepsArgumentsInMemory() ? ConstantAddressSpace : TrustedAddressSpace));
      Info.Start = Roots.back();
    }
  dropUnreachableBodies(M, Roots);
  std::unique_ptr<CountPlanner> Counter;
  if (settings().Counts)
    Counter = std::make_unique<CountPlanner>(reachableFrom(OwnRoots).getArrayRef(), Vendor);

  convertUsersOfConstantsToInstructions(AllVariables);
  expandNarrowCasts(M);
  SharedLayout Shared = layOutSharedMemory(M);
  SharedBytes = Shared.Bytes;
  SharedViews = std::move(Shared.Views);
  const std::vector<Constant *> Initial = State->placeVariables(Variables);
  State->Host = std::make_unique<Translator>(M, std::move(Own), std::move(Shared),
                                             std::move(Counter), State->Identity);
  Translator &Host = *State->Host;

  // Any kernel and any initial value may hold the address of these, so they cannot wait.
  std::vector<uint64_t> Laid;
  llvm::Error Failure = Host.compile(Indirect);
  if (!Failure)
    Failure = Host.lay(to_vector(make_filter_range(Initial, std::identity()))).moveInto(Laid);
  if (Failure) {
    Error = toString(std::move(Failure));
    return false;
  }
  for (auto Next = Laid.begin(); auto [V, Value] : zip(Variables, Initial))
    V.InitialValue = Value ? reinterpret_cast<const void *>(*Next++) : nullptr;
  for (const Function *F : Indirect)
    FunctionAddresses.push_back(Functions[F->getName().str()] = Host.addressOf(*F));
  llvm::sort(FunctionAddresses);
  return true;
}

KernelEntry Program::entryOf(Function &Start, std::string &Error) const {
  Translator &Host = *State->Host;
  if (!Host.addressOf(Start))
    if (llvm::Error Failure = Host.compile(&Start))
      Error = toString(std::move(Failure));
  return reinterpret_cast<KernelEntry>(Host.addressOf(Start));
}

const Program::Kernel *Program::findKernel(std::string_view Name) const {
  auto Found = Kernels.find(Name);
  return Found == Kernels.end() ? nullptr : &Found->second;
}

bool Program::isFunction(uint64_t Address) const {
  return std::binary_search(FunctionAddresses.begin(), FunctionAddresses.end(), Address);
}

} // namespace ferry::sim
