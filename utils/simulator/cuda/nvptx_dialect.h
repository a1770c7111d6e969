// NVIDIA's intrinsics, inline PTX and driver-supplied functions.
#pragma once

#include "utils/simulator/cuda/cubin.h"
#include "utils/simulator/engine/dialect.h"

namespace ferry::sim::cuda {

class NvptxDialect final : public Dialect {
public:
  /// \p Image gives the frame sizes of the real machine code.
  explicit NvptxDialect(const Cubin &Image) : Image(Image) {}

  std::optional<Builtin> findFunction(std::string_view Name) const override;
  std::optional<Builtin> findAssembly(std::string_view Text) const override;
  bool isBarrier(std::string_view Name) const override {
    return Name.starts_with("llvm.nvvm.barrier.cta.");
  }
  uint32_t frameBytes(std::string_view Function, uint32_t LocalBytes, bool Calls) const override;
  bool ordersReadModifyWrites() const override { return false; }

private:
  const Cubin Image;
};

// These take an intrinsic's name without its "llvm.nvvm.".
std::optional<Builtin> findSynchronization(std::string_view Name);
std::optional<Builtin> findArithmetic(std::string_view Name);

/// The blocks of several statements that libdevice inlines. \p Text has no white space.
std::optional<Builtin> findLibdeviceSequence(std::string_view Text);

} // namespace ferry::sim::cuda
