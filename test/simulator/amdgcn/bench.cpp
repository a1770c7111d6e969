#include "test/simulator/amdgcn/bench.h"

#include <llvm/Object/ObjectFile.h>
#include <llvm/Support/AMDHSAKernelDescriptor.h>
#include <llvm/Support/Regex.h>

namespace ferry::sim::test {
namespace {

/// Slices in which threads only poll, after which a kernel is taken to hang.
constexpr uint32_t Patience = 2048;

/// The start of the hidden arguments of code objects v5 and v6.
struct ImplicitArguments {
  Dim3 WholeGroups;
  std::array<uint16_t, 3> GroupSize, Remainder;
};

AddressSpace &memory() {
  static AddressSpace Shared;
  return Shared;
}

} // namespace

Allocation &Bench::allocate(MemoryKind Kind, uint64_t Bytes, uint64_t Alignment) {
  Allocation &A = *memory().allocate(Kind, std::max<uint64_t>(Bytes, 1), Home, Alignment);
  std::memset(A.Data.get(), 0, A.Size);
  return A;
}

void Bench::load(const std::string &Kernels) {
  using llvm::cantFail;
  auto File = cantFail(llvm::object::ObjectFile::createObjectFile(OBJECT_DIR "/" + Kernels + "-" +
                                                                  GetParam().Name + ".co"));
  for (const llvm::object::SymbolRef &Symbol : File.getBinary()->symbols())
    if (llvm::StringRef Name = cantFail(Symbol.getName()); Name.consume_back(".kd")) {
      auto Section = cantFail(Symbol.getSection());
      Descriptors[Name.str()] =
          cantFail(Section->getContents())
              .substr(cantFail(Symbol.getAddress()) - Section->getAddress(), 64);
    }
  std::string Error;
  for (const llvm::object::SectionRef &Section : File.getBinary()->sections())
    if (cantFail(Section.getName()) == ".llvmbc") {
      llvm::StringRef Bitcode = cantFail(Section.getContents());
      Code = Program::parse(std::as_bytes(std::span(Bitcode.data(), Bitcode.size())), Error);
    }
  ASSERT_TRUE(Code) << Error;
  for (Program::Variable &V : Code->variables()) {
    Allocation &A = allocate(MemoryKind::Variable, V.Size, V.Alignment);
    A.Name = V.Name;
    A.ReadOnly = V.ReadOnly;
    V.Address = A.Base;
  }
  ASSERT_TRUE(Code->compile(std::make_unique<hsa::AmdgcnDialect>(GetParam().Processor), Error))
      << Error;
  for (const Program::Variable &V : Code->variables())
    if (V.InitialValue)
      std::memcpy(memory().find(V.Address)->Data.get(), V.InitialValue, V.Size);
}

int Bench::readVariable(const std::string &Name) const {
  int Value = Junk;
  for (const Program::Variable &V : Code->variables())
    if (V.Name == Name)
      std::memcpy(&Value, memory().find(V.Address)->Data.get(), sizeof(Value));
  return Value;
}

Outcome Bench::dispatch(const std::string &Name, const Shape &S,
                        const std::vector<std::span<const std::byte>> &Arguments) {
  const Program::Kernel *Kernel = Code->findKernel(Name);
  if (!Kernel || Kernel->Parameters.size() != Arguments.size())
    return Fault{FaultKind::Injected, "no kernel '" + Name + "' takes these arguments"};
  llvm::amdhsa::kernel_descriptor_t Descriptor{};
  std::memcpy(&Descriptor, Descriptors.at(Name).data(), sizeof(Descriptor));

  // The size is the code generator's, so the hidden part is there only if the kernel may read it.
  auto *Buffer = words<std::byte>(Descriptor.kernarg_size);
  for (auto [Parameter, Bytes] : llvm::zip(Kernel->Parameters, Arguments)) {
    EXPECT_EQ(Parameter.Size, Bytes.size());
    std::ranges::copy(Bytes, Buffer + Parameter.Offset);
  }
  ImplicitArguments Implicit{};
  for (size_t Axis = 0; Axis < 3; ++Axis) {
    Implicit.WholeGroups[Axis] = S.Items[Axis] / S.Group[Axis];
    Implicit.GroupSize[Axis] = S.Group[Axis];
    Implicit.Remainder[Axis] = S.Items[Axis] % S.Group[Axis];
  }
  if (uint64_t Offset = llvm::alignTo(Kernel->ParameterBytes, 8); Offset < Descriptor.kernarg_size)
    std::memcpy(Buffer + Offset, &Implicit, sizeof(Implicit));

  hsa::Dispatch What{};
  What.WaveSize = waveSize();
  What.FixedGroupBytes = Descriptor.group_segment_fixed_size;
  What.UsesDynamicStack =
      Descriptor.kernel_code_properties & llvm::amdhsa::KERNEL_CODE_PROPERTY_USES_DYNAMIC_STACK;
  hsa_kernel_dispatch_packet_t &P = What.Packet;
  std::tie(P.workgroup_size_x, P.workgroup_size_y, P.workgroup_size_z) = std::tuple_cat(S.Group);
  std::tie(P.grid_size_x, P.grid_size_y, P.grid_size_z) = std::tuple_cat(S.Items);
  P.group_segment_size = What.FixedGroupBytes + S.DynamicLdsBytes;
  P.private_segment_size =
      Descriptor.private_segment_fixed_size + (What.UsesDynamicStack ? S.DynamicStackBytes : 0);
  P.kernarg_address = Buffer;

  Launch L = hsa::makeLaunch(Code, *Kernel, What);
  L.Name = Name;
  L.MaxResidentBlocks = 16;
  KernelRun Run(std::move(L), memory(), Home, {Line, ++Line->Enqueued}, {});
  while (Run.runSlice(256) != KernelRun::Outcome::Ended)
    if (Run.stalls() > Patience)
      return Fault{FaultKind::Deadlock, Run.describeThreads()};
  return Run.fault();
}

void Bench::expectFault(FaultKind Kind, const std::string &Pattern, const Outcome &Actual,
                        std::source_location At) {
  testing::ScopedTrace Trace(At.file_name(), static_cast<int>(At.line()), Pattern);
  Fault Got = Actual.value_or(Fault{FaultKind::Injected, "the kernel ran to its end"});
  EXPECT_EQ(Got.Kind, Kind) << Got.Text;
  EXPECT_TRUE(llvm::Regex(Pattern).match(Got.Text)) << Got.Text;
}

} // namespace ferry::sim::test
