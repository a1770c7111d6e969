// Adds the checker's calls to a function, around instructions that have yet to be lowered.
#pragma once

#include "utils/simulator/engine/dialect.h"
#include "utils/simulator/engine/service_calls.h"

namespace ferry::sim::check {

/// Whether accesses through \p Pointer go to checkedAccess(). Kernels cannot write the rest.
bool isChecked(const llvm::Value *Pointer);

/// The Site::Variant of a fence, or of an access: 0 for a plain one.
uint32_t orderingOf(const llvm::Instruction &I, const Dialect &Vendor);

/// Whatever can end a turn must be in place, but for what lowers the \p Original instructions.
void instrument(llvm::Function &F, llvm::ArrayRef<llvm::Instruction *> Original, SiteTable &Table);

} // namespace ferry::sim::check
