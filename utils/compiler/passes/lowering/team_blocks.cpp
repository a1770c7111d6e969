#include "utils/compiler/passes/lowering/team_blocks.h"

#include "utils/compiler/passes/common/calls.h"

#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace ferry::passes {
namespace {

constexpr unsigned Kind = 2, Chunk = 8, InBlocks = 92;

} // namespace

bool reduceOncePerTeam(Function &F) {
  const auto Loops = callsIn(F, "__kmpc_distribute_static_init");
  if (Loops.size() != 1 || callsIn(F, "__kmpc_nvptx_teams_reduce").empty())
    return false;
  Value *Size = Loops.front()->getArgOperand(Chunk);
  if (auto *Widened = dyn_cast<CastInst>(Size))
    Size = Widened->getOperand(0);
  if (!is_contained(callsIn(F, "__kmpc_get_hardware_num_threads_in_block"), Size))
    return false;
  Use &Schedule = Loops.front()->getArgOperandUse(Kind);
  Schedule.set(ConstantInt::get(Schedule->getType(), InBlocks));
  return true;
}

} // namespace ferry::passes
