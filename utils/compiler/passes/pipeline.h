// Which passes run, and when.
#pragma once

#include <span>
#include <variant>

namespace llvm {
class Function;
class Module;
} // namespace llvm

namespace ferry::passes {

/// The places where LLVM's pipelines let a plugin in, in the order in which code meets them.
enum class Stage {
  /// A file of flang's, before any optimization.
  FlangFile,
  /// Any file, before any optimization.
  File,
  /// A file, straight after LLVM's OpenMP optimizer has converted kernels to SPMD mode.
  AfterSpmdConversion,
  /// The whole image with the device runtime, before the link's optimization.
  LinkStart,
  /// Several times, in files and in links, between the inliner and the OpenMP optimizer.
  Peephole,
  LinkEnd,
};

/// The code that a step runs on. The host device's is both Cpu and Device.
enum class Code { Any, Cpu, Device, Gpu, Nvidia, Amd };

/// A pass says whether it has changed anything. LLVM spares `optnone` functions a FunctionPass.
using ModulePass = bool (*)(llvm::Module &);
using FunctionPass = bool (*)(llvm::Function &);

struct Step {
  Stage When;
  Code For;
  /// A string names one of LLVM's passes.
  std::variant<ModulePass, FunctionPass, const char *> Pass;
  /// A link at -O0 runs no other steps.
  bool InUnoptimizedLinks = false;
};

std::span<const Step> pipeline();

} // namespace ferry::passes
