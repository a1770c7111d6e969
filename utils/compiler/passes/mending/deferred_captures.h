// Mends what clang 22 passes to the runtime for a `nowait` region's firstprivate variables.
#pragma once

#include <llvm/Passes/PassBuilder.h>

namespace ferry::wrapper {

void registerDeferredCapturePass(llvm::PassBuilder &Builder);

} // namespace ferry::wrapper
