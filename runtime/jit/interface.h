// The JIT library's exports. It has a C++ library of its own, so only plain data crosses.
// Threads: any number of calls may run at once, and they share nothing.
#pragma once

#include <cstddef>
#include <cstdint>

namespace ferry::jit {

struct Job {
  const void *Ir;
  size_t IrBytes;
  /// What the IR was built for and what it is to run on, as --offload-arch spells them.
  const char *From, *Target;
  /// That of NVIDIA's driver, such as 12040. It bounds the version of the PTX.
  uint32_t CudaVersion;
  uint32_t OptimizationLevel;
  bool EmbedIr;
};

enum class Outcome : uint32_t {
  Done,
  /// The IR has something that only other GPUs can run.
  Unfit,
  Failed,
};

/// Called once, with the result or else the reason. The bytes last until it returns.
using Receiver = void (*)(void *Context, const void *Bytes, size_t Size);

// The number is that of this interface.
extern "C" {
/// Gives PTX without a final NUL, or an AMD object file that is yet to be linked.
[[gnu::visibility("default")]] Outcome ferry_jit_compile_1(const Job *, Receiver, void *Context);
/// Gives the kernels' names, each followed by a newline. It reads only the job's IR.
[[gnu::visibility("default")]] Outcome ferry_jit_kernels_1(const Job *, Receiver, void *Context);
}

} // namespace ferry::jit
