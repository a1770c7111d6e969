// AMD's intrinsics, and how its hardware starts a kernel.
#pragma once

#include "utils/simulator/engine/program.h"

#include <hsa/hsa.h>

namespace ferry::sim::hsa {

/// The rate of the counter that kernels read, which the agent must report.
inline constexpr uint64_t SteadyCounterHertz = 100'000'000;

class AmdgcnDialect final : public Dialect {
public:
  /// \p Processor is the agent's, such as "gfx90a".
  explicit AmdgcnDialect(std::string_view Processor) : IsRdna(!Processor.starts_with("gfx9")) {}

  std::optional<Builtin> findFunction(std::string_view Name) const override;
  std::optional<Builtin> findAssembly(std::string_view Text) const override;
  bool isBarrier(std::string_view Name) const override { return Name == "llvm.amdgcn.s.barrier"; }
  uint32_t frameBytes(std::string_view Function, uint32_t LocalBytes, bool Calls) const override;
  bool runsInLockStep() const override { return true; }
  bool keepsArgumentsInMemory() const override { return true; }
  void prepare(llvm::Module &M) const override;
  uint32_t kernelVariant(const llvm::Function &Kernel) const override;

private:
  bool IsRdna;
};

/// A dispatch packet that the driver has checked, and what the kernel's descriptor adds to it.
struct Dispatch {
  /// A copy: the kernel reads this one, so the ring's slot is free. Its `kernarg_address` is read
  /// like any global memory, while the kernel runs.
  hsa_kernel_dispatch_packet_t Packet;
  uint32_t WaveSize;
  /// The rest of the packet's group segment is dynamic.
  uint32_t FixedGroupBytes;
  bool UsesDynamicStack;
};

/// Sets all of a Launch but its Id, Name and MaxResidentBlocks. \p Kernel is one of \p Code's.
Launch makeLaunch(std::shared_ptr<const Program> Code, const Program::Kernel &Kernel,
                  const Dispatch &What);

// These take an intrinsic's name without its "llvm.amdgcn.".
std::optional<Builtin> findWaveOperation(std::string_view Name, bool IsRdna);
std::optional<Builtin> findAmdgcnArithmetic(std::string_view Name);

} // namespace ferry::sim::hsa
