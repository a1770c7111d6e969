// How a monitor adds its own calls to code while the engine lowers it. Any thread may call it.
#pragma once

#include "utils/simulator/engine/dialect.h"
#include "utils/simulator/engine/service_calls.h"

#include <llvm/ADT/DenseSet.h>

namespace ferry::sim {

class Instrumenter {
public:
  virtual ~Instrumenter() = default;

  /// The services that stand for a watched access, for a fence, and for a runtime's announcement
  /// of a barrier. The announcement is a call of llvm.annotation with BarrierTag as its line.
  std::byte *(*Access)(const Site &At, uint64_t Address) = nullptr;
  void (*Fence)(const Site &At) = nullptr;
  void (*AnnounceBarrier)(const Site &At, uint32_t Members) = nullptr;
  static constexpr uint32_t BarrierTag = 0xba221e2;

  /// Whether accesses through \p Pointer go to Access.
  virtual bool watches(const llvm::Value *Pointer) const = 0;
  /// The Site::Variant of a fence or of a watched access.
  virtual uint32_t orderingOf(const llvm::Instruction &I, const Dialect &Vendor) const = 0;
  /// The loads that get Site::TakesEffect. Call it before \p F is changed.
  virtual llvm::DenseSet<const llvm::Instruction *> findEffectiveLoads(llvm::Function &F) const = 0;
  /// Call it when all that can end a turn is in place, before the \p Original instructions are
  /// lowered.
  virtual void instrument(llvm::Function &F, llvm::ArrayRef<llvm::Instruction *> Original,
                          SiteTable &Table) const = 0;
};

} // namespace ferry::sim
