// Flang's `teams` on a CPU. For the host device its code has the shape of a GPU's; see
// plugins/host/image_flang.cpp.
#pragma once

namespace llvm {
class Module;
} // namespace llvm

namespace ferry::passes {

/// Removes the barriers outside parallel regions. For the host device, it also starts a league for
/// each `teams`, and makes reductions safe between its teams.
bool mendTeams(llvm::Module &M);

} // namespace ferry::passes
