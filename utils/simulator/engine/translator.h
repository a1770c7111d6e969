// Compiles the functions of a GPU's module for the host, each when it is first needed.
#pragma once

#include "utils/simulator/engine/host_code.h"
#include "utils/simulator/engine/loader.h"

namespace ferry::sim {

/// Threads: one at a time. Ownership: the code, and the sites that it names, last as long as this.
class Translator {
public:
  /// The module of \p Source has no variables left but shared ones. \p Source outlives this.
  Translator(Loader &Source, const std::string &Identity);

  /// Compiles each function that a pointer may name, and the \p Entry of \p Kernel unless both are
  /// null. All of it is loaded. Gives the bytes that each thread of the kernel keeps while it is
  /// parked.
  llvm::Expected<uint32_t> compile(llvm::Function *Entry, llvm::Function *Kernel);
  /// Zero unless \p F is compiled.
  uint64_t addressOf(const llvm::Function &F) const { return Addresses.lookup(&F); }

  /// Puts \p Values in the host's memory, and gives their addresses.
  llvm::Expected<std::vector<uint64_t>> lay(llvm::ArrayRef<llvm::Constant *> Values);

private:
  class Importer;

  llvm::Function *moveTo(llvm::Module &Unit, llvm::Function &F) const;

  Loader &Source;
  llvm::Module &M;
  const bool IsOptimized;
  size_t CompiledIndirect = 0;
  SiteTable Sites;
  HostCode Code;
  llvm::DenseMap<const llvm::Function *, uint64_t> Addresses;
};

} // namespace ferry::sim
