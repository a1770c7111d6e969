#include "utils/simulator/engine/program.h"

#include "utils/simulator/engine/count_points.h"
#include "utils/simulator/engine/fast_loops.h"
#include "utils/simulator/engine/lowering.h"
#include "utils/simulator/engine/settings.h"
#include "utils/simulator/engine/shared_layout.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/ExecutionEngine/Orc/ExecutionUtils.h>
#include <llvm/ExecutionEngine/Orc/LLJIT.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Transforms/IPO/ExpandVariadics.h>

#include <mutex>

using namespace llvm;

namespace ferry::sim {
namespace {

/// The one symbol that the compiled module exports: the addresses that the engine needs.
constexpr const char *ExportTable = "ferry.sim.exports";

bool isKernel(const Function &F) { return !F.isDeclaration() && F.hasKernelCallingConv(); }

/// A note to the compiler, as opposed to data.
bool isSpecial(const GlobalVariable &G) {
  return G.getName().starts_with("llvm.") && (G.hasAppendingLinkage() || G.hasSection());
}

/// The functions that \p Roots can reach. An indirect call can reach all of \p Indirect.
SetVector<Function *> reachableFrom(ArrayRef<Function *> Roots, ArrayRef<Function *> Indirect) {
  SetVector<Function *> Reached(Roots.begin(), Roots.end());
  for (size_t Next = 0; Next < Reached.size(); ++Next)
    for (Instruction &I : instructions(*Reached[Next]))
      if (auto *Call = dyn_cast<CallInst>(&I)) {
        if (auto *Callee = dyn_cast<Function>(Call->getCalledOperand()))
          Reached.insert(Callee);
        else if (!Call->isInlineAsm())
          Reached.insert_range(Indirect);
      }
  return Reached;
}

/// Unoptimized programs carry whole libraries, and compiling those would dominate their start-up.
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

/// Types keep the GPU's sizes and alignments. Only where things are put becomes the host's.
DataLayout hostLayoutFor(const DataLayout &Gpu) {
  std::string Text = "e-m:e-n8:16:32:64-S128";
  for (StringRef Part : split(Gpu.getStringRepresentation(), '-'))
    if (!Part.empty() && StringRef("pifv").contains(Part.front()))
      Text += ("-" + Part).str();
  return DataLayout(Text);
}

Expected<std::unique_ptr<orc::LLJIT>> createJit(const DataLayout &Layout, bool Optimizes) {
  static std::once_flag Once;
  std::call_once(Once, [] {
    InitializeNativeTarget();
    InitializeNativeTargetAsmPrinter();
  });
  auto Host = orc::JITTargetMachineBuilder::detectHost();
  if (!Host)
    return Host.takeError();
  Host->setCodeGenOptLevel(Optimizes ? CodeGenOptLevel::Less : CodeGenOptLevel::None);
  auto Jit = orc::LLJITBuilder()
                 .setJITTargetMachineBuilder(std::move(*Host))
                 .setDataLayout(Layout)
                 .setPlatformSetUp(orc::setUpInactivePlatform)
                 .create();
  if (!Jit)
    return Jit;
  // The code generator calls these for what the host has no instruction for.
  for (const char *Library : {"libm.so.6", "libgcc_s.so.1"}) {
    auto Symbols = orc::DynamicLibrarySearchGenerator::Load(Library, '\0');
    if (!Symbols)
      return Symbols.takeError();
    (*Jit)->getMainJITDylib().addGenerator(std::move(*Symbols));
  }
  return Jit;
}

} // namespace

struct Program::Compiler {
  std::unique_ptr<LLVMContext> Context = std::make_unique<LLVMContext>();
  std::unique_ptr<Module> M;
  /// Parallel to Program::Variables.
  std::vector<GlobalVariable *> Globals;
  SiteTable Sites;
  /// Only these are worth optimizing. In the others, most of the time goes to the services.
  DenseSet<const Function *> WithFastLoops;
  std::unique_ptr<orc::LLJIT> Jit;

  /// The entries of the export table, and where each is stored once it is known.
  std::vector<Constant *> Exports;
  std::vector<void *> ExportSlots;

  template <typename Pointer> void exportTo(Pointer &Slot, Constant *Value) {
    static_assert(sizeof(Pointer) == sizeof(void *));
    Exports.push_back(Value);
    ExportSlots.push_back(&Slot);
  }

  /// Turns each variable into its address, and keeps its initial value as plain data.
  void placeVariables(std::span<Variable> Variables) {
    for (auto [G, V] : zip(Globals, Variables))
      G->replaceAllUsesWith(ConstantExpr::getIntToPtr(
          ConstantInt::get(Type::getInt64Ty(*Context), V.Address), G->getType()));
    for (auto [G, V] : zip(Globals, Variables)) {
      Constant *Initial = G->getInitializer();
      if (!Initial->isNullValue() && !isa<UndefValue>(Initial))
        exportTo(V.InitialValue,
                 new GlobalVariable(*M, Initial->getType(), true, GlobalValue::PrivateLinkage,
                                    Initial, "", nullptr, GlobalValue::NotThreadLocal,
                                    /*AddressSpace=*/0));
      G->eraseFromParent();
    }
  }

  /// Removes what only a GPU's code generator understands, or what is no longer true.
  void retarget() const {
    StripDebugInfo(*M);
    for (GlobalVariable &G : make_early_inc_range(M->globals()))
      if (G.getAddressSpace() == SharedAddressSpace || G.isDeclaration()) {
        G.replaceAllUsesWith(Constant::getNullValue(G.getType()));
        G.eraseFromParent();
      }
    for (Function &F : make_early_inc_range(*M)) {
      if (F.isDeclaration()) {
        if (F.use_empty())
          F.eraseFromParent();
        continue;
      }
      F.setAttributes({});
      if (!WithFastLoops.contains(&F)) {
        F.addFnAttr(Attribute::OptimizeNone);
        F.addFnAttr(Attribute::NoInline);
      }
      F.setDoesNotThrow();
      F.setCallingConv(CallingConv::C);
      F.setVisibility(GlobalValue::DefaultVisibility);
      F.setLinkage(GlobalValue::InternalLinkage);
      F.setComdat(nullptr);
      F.setSection("");
      // A program's own memcpy takes device addresses, and must not catch the code generator's.
      F.setName("device." + F.getName().str());
    }
    for (NamedMDNode &Node : make_early_inc_range(M->named_metadata()))
      M->eraseNamedMetadata(&Node);
    M->setModuleInlineAsm("");
    M->setTargetTriple(Jit->getTargetTriple());
    M->setDataLayout(Jit->getDataLayout());
  }

  Error generateCode() {
    auto Created = createJit(hostLayoutFor(M->getDataLayout()), !WithFastLoops.empty());
    if (!Created)
      return Created.takeError();
    Jit = std::move(*Created);
    retarget();
    Exports.push_back(Constant::getNullValue(PointerType::get(*Context, 0)));
    auto *TableType = ArrayType::get(PointerType::get(*Context, 0), Exports.size());
    auto *Table = cast<GlobalVariable>(M->getOrInsertGlobal(ExportTable, TableType));
    Table->setInitializer(ConstantArray::get(TableType, Exports));

    std::string Problems;
    if (raw_string_ostream Out(Problems); verifyModule(*M, &Out))
      return createStringError("the simulator cannot translate this IR: " + Problems);
    if (Error Failure = Jit->addIRModule({std::move(M), std::move(Context)}))
      return Failure;
    auto Address = Jit->lookup(ExportTable);
    if (!Address)
      return Address.takeError();
    for (auto [Index, Slot] : enumerate(ExportSlots))
      std::memcpy(Slot, Address->toPtr<const char *>() + Index * sizeof(void *), sizeof(void *));
    return Error::success();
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

bool Program::compile(const Dialect &Vendor, std::string &Error) {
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
    if (!F.isDeclaration() && !isKernel(F) && F.hasAddressTaken()) {
      Indirect.push_back(&F);
      State->exportTo(Functions[F.getName().str()], &F);
    }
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
      State->exportTo(Info.Entry, Roots.back());
    }
  dropUnreachableBodies(M, Roots);
  std::optional<CountPlanner> Counter;
  if (settings().Counts)
    Counter.emplace(reachableFrom(OwnRoots, {}).getArrayRef(), Vendor);

  convertUsersOfConstantsToInstructions(AllVariables);
  expandNarrowCasts(M);
  SharedLayout Shared = layOutSharedMemory(M);
  SharedBytes = Shared.Bytes;
  SharedViews = std::move(Shared.Views);
  State->placeVariables(Variables);
  lowerFunctions(M, Vendor, Shared, Counter ? &*Counter : nullptr, State->Sites);
  if (none_of(M, [](const Function &F) { return F.hasOptNone(); }))
    for (Function &F : M)
      if (!F.isDeclaration() && speedUpLoops(F))
        State->WithFastLoops.insert(&F);

  if (llvm::Error Failure = State->generateCode()) {
    Error = toString(std::move(Failure));
    return false;
  }
  for (const auto &[Name, Address] : Functions)
    FunctionAddresses.push_back(Address);
  llvm::sort(FunctionAddresses);
  return true;
}

const Program::Kernel *Program::findKernel(std::string_view Name) const {
  auto Found = Kernels.find(Name);
  return Found == Kernels.end() ? nullptr : &Found->second;
}

bool Program::isFunction(uint64_t Address) const {
  return std::binary_search(FunctionAddresses.begin(), FunctionAddresses.end(), Address);
}

} // namespace ferry::sim
