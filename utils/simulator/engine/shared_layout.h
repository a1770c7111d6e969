// Where the variables of a module lie in a block's shared memory.
#pragma once

#include "utils/simulator/engine/shared_views.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Module.h>

namespace ferry::sim {

struct SharedLayout {
  /// The offset of a variable that stands for the launch's dynamic shared memory.
  static constexpr uint32_t Dynamic = UINT32_MAX;
  /// AMD's linker leaves out what no kernel can reach, and compiles a use of it to a trap.
  static constexpr uint32_t Missing = UINT32_MAX - 1;

  llvm::DenseMap<const llvm::Value *, uint32_t> Offsets;
  /// For a variable to which the linker has given an address: that, and a pointer to each member.
  struct Fixed {
    uint32_t Address;
    llvm::SmallVector<llvm::Constant *, 1> Members;
  };
  llvm::DenseMap<const llvm::Value *, Fixed> Addresses;
  /// What the variables among Offsets need.
  uint32_t Bytes = 0;

  /// With checking on, each variable has a view, whose number is part of its offset.
  std::vector<SharedView> Views;
  uint32_t DynamicView = 0;
};

/// In initial values, a variable to which the linker has given an address is replaced by that.
SharedLayout layOutSharedMemory(llvm::Module &M);

/// Makes each variable that \p F uses the direct operand of an instruction, or else its address.
/// Leaves no constant cast to or from a narrow pointer, since the host would only resize it.
void exposeAddresses(llvm::Function &F, const SharedLayout &Shared);

} // namespace ferry::sim
