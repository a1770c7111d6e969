#pragma once

#include "utils/simulator/cuda/api.h"

#include <span>
#include <string_view>

namespace ferry::sim::cuda {

/// The logs among a call's JIT options. It borrows the client's arrays, as a driver does.
class JitLogs {
public:
  /// Refuses bad options.
  JitLogs(unsigned Count, CUjit_option *Options, void **Values);

  /// A size is passed, and written back, in its slot itself.
  void write(std::string_view Errors) const;

private:
  void **slot(CUjit_option Wanted) const;

  std::span<const CUjit_option> Options;
  void **Values;
};

} // namespace ferry::sim::cuda
