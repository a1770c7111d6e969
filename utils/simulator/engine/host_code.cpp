#include "utils/simulator/engine/host_code.h"

#include "runtime/cache/entry.h"
#include "utils/simulator/engine/record.h"
#include "utils/simulator/engine/settings.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/ExecutionEngine/JITEventListener.h>
#include <llvm/ExecutionEngine/Orc/CompileUtils.h>
#include <llvm/ExecutionEngine/Orc/JITTargetMachineBuilder.h>
#include <llvm/ExecutionEngine/SectionMemoryManager.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/TargetSelect.h>

#include <dlfcn.h>

using namespace llvm;

namespace ferry::sim {
namespace {

// The two symbols of each object.
constexpr const char *ExportTable = "ferry.sim.exports", *AddressTable = "ferry.sim.addresses";

const orc::JITTargetMachineBuilder &host() {
  static const orc::JITTargetMachineBuilder Found = [] {
    InitializeNativeTarget();
    InitializeNativeTargetAsmPrinter();
    return cantFail(orc::JITTargetMachineBuilder::detectHost())
        .setRelocationModel(Reloc::PIC_)
        .setCodeModel(CodeModel::Small);
  }();
  return Found;
}

/// Types keep the GPU's sizes and alignments. Only where things are put becomes the host's.
DataLayout hostLayoutFor(const DataLayout &Gpu) {
  std::string Text = "e-m:e-n8:16:32:64-S128";
  for (StringRef Part : llvm::split(Gpu.getStringRepresentation(), '-'))
    if (!Part.empty() && StringRef("pifv").contains(Part.front()))
      Text += ("-" + Part).str();
  return DataLayout(Text);
}

/// Whether \p V has the size of one of this process's addresses, which differ from run to run.
bool mayBeAddress(const Value *V) {
  const auto *Number = dyn_cast<ConstantInt>(V);
  return Number && Number->getType()->isIntegerTy(64) && Number->getValue().getActiveBits() > 32 &&
         Number->getValue().getActiveBits() <= 48;
}

bool holdsAddress(const Value *V) {
  return mayBeAddress(V) || (isa<ConstantExpr, ConstantAggregate>(V) &&
                             any_of(cast<User>(V)->operand_values(), holdsAddress));
}

/// Has the code read such numbers from a table, so that it is the same in every run.
class AddressLifter {
public:
  explicit AddressLifter(Module &M)
      : B(M.getContext()), Table(new GlobalVariable(M, B.getInt64Ty(), false,
                                                    GlobalValue::ExternalLinkage, nullptr, "")) {
    for (Function &F : M)
      for (Instruction *I : to_vector(make_pointer_range(instructions(F))))
        liftOperands(*I);
    auto *Whole = ArrayType::get(B.getInt64Ty(), Values.size() + 1);
    auto *Sized = new GlobalVariable(M, Whole, false, GlobalValue::ExternalLinkage,
                                     Constant::getNullValue(Whole), AddressTable);
    Sized->setDSOLocal(true);
    Sized->setExternallyInitialized(true);
    Table->replaceAllUsesWith(Sized);
    Table->eraseFromParent();
  }

  /// What the table must hold.
  SetVector<uint64_t> Values;

private:
  void liftOperands(Instruction &I) {
    auto *Call = dyn_cast<CallInst>(&I);
    auto *Phi = dyn_cast<PHINode>(&I);
    for (Use &Operand : I.operands()) {
      if (!holdsAddress(Operand) || isa<SwitchInst>(I) ||
          (Call && Call->isArgOperand(&Operand) &&
           Call->paramHasAttr(Operand.getOperandNo(), Attribute::ImmArg)))
        continue;
      B.SetInsertPoint(Phi ? Phi->getIncomingBlock(Operand)->getTerminator() : &I);
      if (Value *Lifted = lift(cast<Constant>(Operand)); Phi)
        Phi->setIncomingValueForBlock(Phi->getIncomingBlock(Operand), Lifted);
      else
        Operand = Lifted;
    }
  }

  Value *lift(Constant *Whole) {
    if (auto *Expression = dyn_cast<ConstantExpr>(Whole)) {
      Instruction *Computed = B.Insert(Expression->getAsInstruction());
      liftOperands(*Computed);
      return Computed;
    }
    if (isa<ConstantAggregate>(Whole)) {
      Value *Built = PoisonValue::get(Whole->getType());
      for (Use &Part : Whole->operands()) {
        Instruction *Added = Whole->getType()->isVectorTy()
                                 ? static_cast<Instruction *>(InsertElementInst::Create(
                                       Built, Part, B.getInt64(Part.getOperandNo())))
                                 : InsertValueInst::Create(Built, Part, Part.getOperandNo());
        Built = B.Insert(Added);
        const IRBuilderBase::InsertPointGuard Guard(B);
        liftOperands(*Added);
      }
      return Built;
    }
    const uint64_t Number = cast<ConstantInt>(Whole)->getZExtValue();
    const size_t Slot = Slots.try_emplace(Number, Values.size()).first->second;
    Values.insert(Number);
    LoadInst *Read =
        B.CreateLoad(B.getInt64Ty(), B.CreateConstGEP1_64(B.getInt64Ty(), Table, Slot));
    Read->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(B.getContext(), {}));
    return Read;
  }

  IRBuilder<> B;
  GlobalVariable *Table;
  DenseMap<uint64_t, size_t> Slots;
};

std::string digestOf(const Module &M) {
  SmallString<0> Input;
  raw_svector_ostream Out(Input);
  WriteBitcodeToFile(M, Out);
  return cache::digestOf(bytesOf(Input.str()));
}

llvm::Expected<std::unique_ptr<MemoryBuffer>> generateCode(Module &M) {
  std::string Problems;
  if (raw_string_ostream Out(Problems); verifyModule(M, &Out))
    return createStringError("the simulator cannot translate this IR: " + Problems);
  const bool Optimizes =
      any_of(M, [](const Function &F) { return !F.isDeclaration() && !F.hasOptNone(); });
  auto Machine = orc::JITTargetMachineBuilder(host())
                     .setCodeGenOptLevel(Optimizes ? CodeGenOptLevel::Less : CodeGenOptLevel::None)
                     .createTargetMachine();
  if (!Machine)
    return Machine.takeError();
  return orc::SimpleCompiler(**Machine)(M);
}

/// The code generator calls these libraries for what the host has no instruction for.
class HostMemory final : public SectionMemoryManager {
public:
  HostMemory() : SectionMemoryManager(nullptr, /*ReserveAlloc=*/true) {}

  uint64_t getSymbolAddress(const std::string &Name) override {
    for (void *Library : Libraries)
      if (void *Found = dlsym(Library, Name.c_str()))
        return reinterpret_cast<uint64_t>(Found);
    return 0;
  }
  // Nothing unwinds through device code.
  void registerEHFrames(uint8_t *, uint64_t, size_t) override {}
  void deregisterEHFrames() override {}

private:
  static inline void *const Libraries[] = {dlopen("libm.so.6", RTLD_NOW),
                                           dlopen("libgcc_s.so.1", RTLD_NOW)};
};

} // namespace

struct HostCode::Unit {
  Unit() = default;
  Unit(const Unit &) = delete;
  ~Unit() {
    if (settings().IsDebugged)
      JITEventListener::createGDBRegistrationListener()->notifyFreeingObject(
          reinterpret_cast<uintptr_t>(this));
  }

  HostMemory Memory;
};

HostCode::HostCode(const std::string &Identity)
    : Cache("simulator code of " + Identity + (settings().Checks ? ", checked" : "") +
            (settings().Counts ? ", counted" : "") + ", for " + host().getCPU() + " " +
            cache::digestOf(bytesOf(host().getFeatures().getString() + LLVM_VERSION_STRING))) {}

HostCode::~HostCode() = default;

llvm::Expected<std::vector<uint64_t>> HostCode::load(Module &M, ArrayRef<Constant *> Wanted) {
  if (Wanted.empty())
    return std::vector<uint64_t>();
  M.setTargetTriple(host().getTargetTriple());
  M.setDataLayout(hostLayoutFor(M.getDataLayout()));
  // The variables' initial values hold addresses too, so only code is kept.
  const bool IsCached = M.global_empty() && !settings().IsDebugged;
  auto *Exports =
      ConstantArray::get(ArrayType::get(Wanted.front()->getType(), Wanted.size()), Wanted);
  new GlobalVariable(M, Exports->getType(), true, GlobalValue::ExternalLinkage, Exports,
                     ExportTable);
  const AddressLifter Addresses(M);

  const std::string Digest = IsCached ? digestOf(M) : "";
  ByteSpan Bytes = IsCached ? Cache.find(Digest) : ByteSpan();
  std::unique_ptr<MemoryBuffer> Made;
  if (Bytes.empty()) {
    if (llvm::Error Failure = generateCode(M).moveInto(Made))
      return Failure;
    Bytes = bytesOf(Made->getBuffer());
    if (IsCached) {
      Cache.add(Digest, Bytes);
      record().compile(Bytes.size());
    }
  }

  auto Object = object::ObjectFile::createObjectFile({textOf(Bytes), "device code"});
  if (!Object)
    return Object.takeError();
  Unit &Loaded = *Units.emplace_back(std::make_unique<Unit>());
  RuntimeDyld Linker(Loaded.Memory, Loaded.Memory);
  const auto Layout = Linker.loadObject(**Object);
  if (!Linker.hasError())
    Linker.finalizeWithMemoryManagerLocking();
  if (Linker.hasError())
    return createStringError(Linker.getErrorString());
  llvm::copy(Addresses.Values, static_cast<uint64_t *>(Linker.getSymbolLocalAddress(AddressTable)));
  if (settings().IsDebugged)
    JITEventListener::createGDBRegistrationListener()->notifyObjectLoaded(
        reinterpret_cast<uintptr_t>(&Loaded), **Object, *Layout);
  const auto *First = static_cast<const uint64_t *>(Linker.getSymbolLocalAddress(ExportTable));
  return std::vector(First, First + Wanted.size());
}

} // namespace ferry::sim
