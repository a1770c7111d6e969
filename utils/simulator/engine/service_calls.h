#pragma once

#include "utils/simulator/engine/block.h"
#include "utils/simulator/engine/lowering.h"

#include <llvm/IR/IRBuilder.h>

namespace ferry::sim {

/// Whether \p T points into local or shared memory with only the 32 bits of an offset. All ones is
/// then the null pointer.
bool isNarrowPointer(const llvm::Type *T, const llvm::DataLayout &Layout);

/// Beyond this, compiling a function well takes longer than it saves.
inline constexpr unsigned MostOptimizedInstructions = 2000;

/// The address of the service that \p I calls, or 0.
uint64_t serviceOf(const llvm::Instruction &I);
template <typename Service> bool calls(const llvm::Instruction &I, Service *Target) {
  return serviceOf(I) == reinterpret_cast<uint64_t>(Target);
}
/// Null unless \p I calls a service.
const Site *siteOf(const llvm::Instruction &I);

/// A pointer to one of the engine's own objects.
llvm::Value *addressOf(llvm::IRBuilder<> &B, const void *Object);
llvm::Value *loadRunningThread(llvm::IRBuilder<> &B);
/// A pointer to \p Member of the GpuThread \p Thread.
llvm::Value *fieldOf(llvm::IRBuilder<> &B, llvm::Value *Thread, auto Member) {
  const GpuThread Sample;
  return B.CreatePtrAdd(Thread, B.getInt64(reinterpret_cast<const char *>(&(Sample.*Member)) -
                                           reinterpret_cast<const char *>(&Sample)));
}

/// Builds the calls of services in one function, and converts their operands and results.
class ServiceCalls {
public:
  ServiceCalls(llvm::Function &F, SiteTable &Table);

protected:
  Site &newSite(const llvm::DebugLoc &Where);

  /// A narrow pointer becomes the full address, which says by itself what it points into.
  llvm::Value *toWord(llvm::Value *V);
  llvm::Value *fromWord(llvm::Value *Word, llvm::Type *T);
  /// These leave the bits of a narrow pointer as they are.
  llvm::Value *toBits(llvm::Value *V);
  llvm::Value *fromBits(llvm::Value *Word, llvm::Type *T);

  /// Every service takes its Site and then words, and returns a word or nothing.
  template <typename Service>
  llvm::Value *call(Service *Target, const Site &At, llvm::ArrayRef<llvm::Value *> Operands = {}) {
    return callAddress(reinterpret_cast<uint64_t>(Target), At, Operands);
  }

  /// The result of a service that does not change while a thread runs. It is called on entry.
  llvm::Value *invariant(uint64_t (*Service)(const Site &));

  /// Erases \p I. Without a \p Word, its result is poison.
  void replace(llvm::Instruction &I, llvm::Value *Word);
  void insertAtEntry() { B.SetInsertPoint(&F.getEntryBlock(), F.getEntryBlock().begin()); }

  llvm::Function &F;
  const llvm::DataLayout &Layout;
  SiteTable &Table;
  llvm::IRBuilder<> B;
  const std::string_view Name;

private:
  llvm::Value *callAddress(uint64_t Target, const Site &At, llvm::ArrayRef<llvm::Value *> Operands);
  llvm::Value *baseOf(const llvm::Type *Narrow);

  llvm::SmallDenseMap<uint64_t, llvm::Value *> Invariants;
};

} // namespace ferry::sim
