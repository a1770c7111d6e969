// What a GPU cannot run would crash the back end, or fail to link under a mangled name and with no
// line. It matters only if a kernel still needs it once the link has optimized.
#pragma once

#include <llvm/IR/Module.h>

namespace ferry::passes {

/// Empties the functions for which clang has made invalid IR, as it does with `long double`. The
/// link could not read the file.
bool setAsideInvalidFunctions(llvm::Module &M);

/// Stops the link, with the user's line for each cause.
bool refuseWhatCannotRun(llvm::Module &M);

/// Files without -g have their lines only for the link's messages.
bool dropUnwantedLines(llvm::Module &M);

} // namespace ferry::passes
