// Makes machine code for the host of lowered modules, and loads it.
#pragma once

#include "utils/simulator/engine/code_cache.h"

#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>

namespace ferry::sim {

/// Ownership: the code lasts as long as this. Threads: one at a time.
class HostCode {
public:
  /// \p Identity tells the program from others.
  explicit HostCode(const std::string &Identity);
  ~HostCode();

  /// Gives the addresses of \p Wanted, which are in \p M. It has the GPU's data layout, and refers
  /// to nothing outside it but by address. Only functions without `optnone` are optimized.
  llvm::Expected<std::vector<uint64_t>> load(llvm::Module &M,
                                             llvm::ArrayRef<llvm::Constant *> Wanted);

private:
  struct Unit;

  CodeCache Cache;
  std::vector<std::unique_ptr<Unit>> Units;
};

} // namespace ferry::sim
