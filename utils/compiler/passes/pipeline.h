// Which passes run, and when.
#pragma once

#include <llvm/IR/PassManager.h>
#include <span>
#include <variant>

namespace ferry::passes {

/// The places where LLVM's pipelines let a plugin in, in the order in which code meets them.
enum class Stage {
  /// A file of flang's, before any optimization.
  FlangFile,
  /// Any file, before any optimization.
  File,
  /// The whole image with the device runtime, before the link's optimization.
  LinkStart,
  /// Several times, in files and in links, after the inliner.
  Peephole,
  LinkEnd,
};

/// The code that a step runs on. The host device's is both Cpu and Device.
enum class Code { Any, Cpu, Device, Gpu, Nvidia, Amd };

/// A pass says whether it has changed anything. LLVM spares `optnone` functions a FunctionPass.
using ModulePass = bool (*)(llvm::Module &);
using AnalyzingPass = bool (*)(llvm::Module &, llvm::FunctionAnalysisManager &);
using FunctionPass = bool (*)(llvm::Function &);

/// Names the inliner and the simplifications that LLVM runs on a file.
inline constexpr const char *FileOptimizer = "ferry-file-optimizer";

struct Step {
  Stage When;
  Code For;
  /// A string names one of LLVM's passes.
  std::variant<ModulePass, AnalyzingPass, FunctionPass, const char *> Pass;
  /// A link at -O0 runs no other steps.
  bool InUnoptimizedLinks = false;
};

std::span<const Step> pipeline();

} // namespace ferry::passes
