#include "utils/simulator/hsa/amdgcn_dialect.h"

#include "utils/simulator/engine/services.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

namespace ferry::sim::hsa {
namespace {

/// What hardware hands to each wave in registers. It is kept in Launch::Parameters.
struct WaveInputs {
  hsa_kernel_dispatch_packet_t Packet;
  uint64_t ImplicitArguments;
  /// The kernel's row in the tables through which functions find their LDS variables.
  uint32_t LdsKernelId;
};

const Launch &currentLaunch() { return Running->Team->Run.launch(); }

const WaveInputs &inputs() {
  return *reinterpret_cast<const WaveInputs *>(currentLaunch().Parameters.data());
}

Builtin steadyCounter() {
  return builtin([](const Site &) { return readTimer() / (1'000'000'000 / SteadyCounterHertz); });
}

Builtin doNothing() {
  return builtin([](const Site &) {});
}

Builtin testAddressSpace(TagKind Kind) {
  return builtin(
      [](const Site &At, uint64_t Address) {
        return tagKindOf(Address) == static_cast<TagKind>(At.Variant);
      },
      static_cast<uint32_t>(Kind));
}

std::optional<Builtin> findInput(std::string_view Name) {
  if (consume(Name, "workitem.id."))
    return builtin(
        [](const Site &At) { return positionIn(Running->Team->Size, Running->Index)[At.Variant]; },
        Name.front() - 'x');
  if (consume(Name, "workgroup.id."))
    return builtin([](const Site &At) { return Running->Team->Position[At.Variant]; },
                   Name.front() - 'x');
  if (Name == "wavefrontsize")
    return builtin([](const Site &) { return currentLaunch().WarpSize; });
  if (Name == "dispatch.ptr")
    return builtin([](const Site &) { return reinterpret_cast<uint64_t>(&inputs().Packet); });
  if (Name == "kernarg.segment.ptr")
    return builtin(
        [](const Site &) { return reinterpret_cast<uint64_t>(inputs().Packet.kernarg_address); });
  if (Name == "implicitarg.ptr")
    return builtin([](const Site &) { return inputs().ImplicitArguments; });
  if (Name == "lds.kernel.id")
    return builtin([](const Site &) { return inputs().LdsKernelId; });
  if (Name == "groupstaticsize")
    return builtin([](const Site &At) { return dynamicSharedBase(At) - sharedBase(At); });
  return std::nullopt;
}

std::optional<Builtin> findControl(std::string_view Name) {
  if (Name == "is.shared")
    return testAddressSpace(TagKind::Shared);
  if (Name == "is.private")
    return testAddressSpace(TagKind::Local);
  if (Name == "s.sleep" || Name == "s.sleep.var")
    return builtin([](const Site &At) { sleepThread(At); });
  if (Name == "s.memrealtime" || Name == "s.memtime")
    return steadyCounter();
  // Instructions are not scheduled.
  if (Name == "s.nop" || Name == "s.setprio" || Name == "sched.barrier" ||
      Name == "sched.group.barrier")
    return doNothing();
  return std::nullopt;
}

/// The code generator makes the kernel \p Name after the IR is embedded. It calls the functions in
/// \p List by rising priority, or else in the opposite order.
void addStructorKernel(llvm::Module &M, const char *List, const char *Name, bool Rising) {
  using namespace llvm;
  const GlobalVariable *Entries = M.getNamedGlobal(List);
  if (!Entries || M.getFunction(Name))
    return;
  std::multimap<uint64_t, Value *> ByPriority;
  for (const Use &Entry : Entries->getInitializer()->operands()) {
    const auto *Fields = cast<Constant>(Entry);
    ByPriority.emplace(cast<ConstantInt>(Fields->getAggregateElement(0U))->getZExtValue(),
                       Fields->getAggregateElement(1));
  }
  SmallVector<Value *> Callees(make_second_range(ByPriority));
  if (!Rising)
    std::ranges::reverse(Callees);
  IRBuilder<> B(M.getContext());
  FunctionType *Procedure = FunctionType::get(B.getVoidTy(), false);
  Function *Kernel = Function::Create(Procedure, GlobalValue::ExternalLinkage, Name, M);
  Kernel->setCallingConv(CallingConv::AMDGPU_KERNEL);
  B.SetInsertPoint(BasicBlock::Create(M.getContext(), "", Kernel));
  for (Value *Callee : Callees)
    B.CreateCall(Procedure, Callee);
  B.CreateRetVoid();
}

} // namespace

std::optional<Builtin> AmdgcnDialect::findFunction(std::string_view Name) const {
  if (Name == "llvm.readsteadycounter" || Name == "llvm.readcyclecounter")
    return steadyCounter();
  if (Name == "llvm.trap" || Name == "llvm.ubsantrap" || Name == "llvm.debugtrap")
    return builtin([](const Site &At) { raiseFault(FaultKind::Trap, At, "trap"); });
  if (!consume(Name, "llvm.amdgcn."))
    return std::nullopt;
  for (auto Find : {findInput, findControl, findAmdgcnArithmetic})
    if (std::optional<Builtin> Found = Find(Name))
      return Found;
  return findWaveOperation(Name, IsRdna);
}

std::optional<Builtin> AmdgcnDialect::findAssembly(std::string_view Text) const {
  llvm::StringRef Statement = llvm::StringRef(Text).trim();
  if (Statement.empty()) // Only a compiler barrier.
    return builtin([](const Site &, uint64_t Passed) { return Passed; });
  if (!Statement.contains('\n') &&
      (Statement.starts_with("s_waitcnt") || Statement.starts_with("s_nop")))
    return doNothing();
  return std::nullopt;
}

/// A code object does not list its frames. This much is certain: the locals, and in a function that
/// calls, an aligned slot for the return address.
uint32_t AmdgcnDialect::frameBytes(std::string_view, uint32_t LocalBytes, bool Calls) const {
  return LocalBytes + (Calls ? 16 : 0);
}

void AmdgcnDialect::prepare(llvm::Module &M) const {
  addStructorKernel(M, "llvm.global_ctors", "amdgcn.device.init", /*Rising=*/true);
  addStructorKernel(M, "llvm.global_dtors", "amdgcn.device.fini", /*Rising=*/false);
}

uint32_t AmdgcnDialect::kernelVariant(const llvm::Function &Kernel) const {
  const llvm::MDNode *Id = Kernel.getMetadata("llvm.amdgcn.lds.kernel.id");
  return Id ? llvm::mdconst::extract<llvm::ConstantInt>(Id->getOperand(0))->getZExtValue()
            : UINT32_MAX;
}

Launch makeLaunch(std::shared_ptr<const Program> Code, const Program::Kernel &Kernel,
                  const Dispatch &What) {
  const hsa_kernel_dispatch_packet_t &Packet = What.Packet;
  auto Arguments = reinterpret_cast<uint64_t>(Packet.kernarg_address);
  WaveInputs Inputs{Packet, Arguments + llvm::alignTo(Kernel.ParameterBytes, 8),
                    Code->variantOf(*Kernel.Start)};
  auto InputBytes = std::as_bytes(std::span(&Inputs, 1));

  Launch L;
  L.Code = std::move(Code);
  L.Start = Kernel.Start;
  L.Parameters.assign(InputBytes.begin(), InputBytes.end());
  L.ArgumentAddress = Arguments;
  L.BlockSize = {Packet.workgroup_size_x, Packet.workgroup_size_y, Packet.workgroup_size_z};
  const Dim3 Items{Packet.grid_size_x, Packet.grid_size_y, Packet.grid_size_z};
  for (size_t Axis = 0; Axis < Items.size(); ++Axis) {
    L.Grid[Axis] = llvm::divideCeil(Items[Axis], L.BlockSize[Axis]);
    L.Remainder[Axis] = Items[Axis] % L.BlockSize[Axis];
  }
  L.WarpSize = What.WaveSize;
  L.SharedBytes = Packet.group_segment_size;
  L.DynamicSharedBytes = L.SharedBytes - std::min(L.SharedBytes, What.FixedGroupBytes);
  L.StackBytes = Packet.private_segment_size;
  L.StackIsStatic = !What.UsesDynamicStack;
  return L;
}

} // namespace ferry::sim::hsa
