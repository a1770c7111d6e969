// Flang's code for the host device has the shape of a GPU's. See plugins/host/image_flang.cpp.
#pragma once

namespace llvm {
class Module;
} // namespace llvm

namespace ferry::passes {

/// Starts a league for each `teams`, and makes reductions safe between its teams.
bool forkTeams(llvm::Module &M);

} // namespace ferry::passes
