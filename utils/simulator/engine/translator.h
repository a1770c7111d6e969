// Compiles the functions of a GPU's module for the host, each when it is first needed.
#pragma once

#include "utils/simulator/engine/count_points.h"
#include "utils/simulator/engine/host_code.h"
#include "utils/simulator/engine/shared_layout.h"
#include "utils/simulator/engine/step_plan.h"

namespace ferry::sim {

/// The functions that \p Roots can reach. An indirect call can reach all of \p Indirect.
llvm::SetVector<llvm::Function *> reachableFrom(llvm::ArrayRef<llvm::Function *> Roots,
                                                llvm::ArrayRef<llvm::Function *> Indirect = {});

/// Threads: one at a time. Ownership: the code, and the sites that it names, last as long as this.
class Translator {
public:
  /// \p M has no variables left but shared ones, and outlives this. \p Counter is null unless
  /// counting is on.
  Translator(llvm::Module &M, std::unique_ptr<Dialect> Vendor, SharedLayout Shared,
             std::unique_ptr<CountPlanner> Counter, const std::string &Identity);

  /// Compiles what \p Roots reach and is not compiled yet. Any function that they only name is
  /// among them, or has been.
  llvm::Error compile(llvm::ArrayRef<llvm::Function *> Roots);
  /// Zero unless \p F is compiled.
  uint64_t addressOf(const llvm::Function &F) const { return Addresses.lookup(&F); }

  /// Puts \p Values in the host's memory, and gives their addresses.
  llvm::Expected<std::vector<uint64_t>> lay(llvm::ArrayRef<llvm::Constant *> Values);

private:
  class Importer;

  llvm::Function *moveTo(llvm::Module &Unit, llvm::Function &F) const;

  llvm::Module &M;
  const std::unique_ptr<Dialect> Vendor;
  const SharedLayout Shared;
  const std::unique_ptr<CountPlanner> Counter;
  std::optional<StepPlanner> Planner;
  const bool IsOptimized;
  SiteTable Sites;
  HostCode Code;
  llvm::DenseMap<const llvm::Function *, uint64_t> Addresses;
  /// Why compiling has failed, which leaves the module unfit for more.
  std::string Breakage;
};

} // namespace ferry::sim
