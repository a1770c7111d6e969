// Flang's `teams` on a CPU. For the host device its code has the shape of a GPU's; see
// plugins/host/image_flang.cpp.
#pragma once

namespace llvm {
class Module;
} // namespace llvm

namespace ferry::passes {

/// Makes barriers, reductions and `if` within a region's teams work on libomp. For the host device,
/// it also starts a league for each `teams`.
bool mendTeams(llvm::Module &M);

} // namespace ferry::passes
