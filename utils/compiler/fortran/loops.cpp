#include "utils/compiler/fortran/loops.h"

#include "utils/compiler/fortran/builder.h"

#include "utils/compiler/passes/common/notes.h"

#include <ferry/flang_abi.h>

using namespace mlir;

namespace ferry::fortran {

void markSchedules(ModuleOp Module) {
  for (omp::LoopNestOp Loop : findAll<omp::LoopNestOp>(Module)) {
    if (!isDeviceCode(Loop))
      continue;
    Builder B(&Loop.getRegion().front().front());
    Value OfTeams, OfThreads;
    for (Operation *Around = Loop->getParentOp(); isa<omp::LoopWrapperInterface>(Around);
         Around = Around->getParentOp()) {
      if (auto Teams = dyn_cast<omp::DistributeOp>(Around);
          Teams && Teams.getDistScheduleStatic()) {
        const Value Chunk = Teams.getDistScheduleChunkSize();
        OfTeams = Chunk ? Chunk : B.number(abi::EqualShares);
        Teams.getDistScheduleChunkSizeMutable().clear();
        Teams.setDistScheduleStatic(false);
      } else if (auto Threads = dyn_cast<omp::WsloopOp>(Around)) {
        // Whichever thread gets a chunk, the other kinds of schedule are kept.
        OfThreads = Threads.getScheduleChunk();
        if (!OfThreads && Threads.getScheduleKind() == omp::ClauseScheduleKind::Static)
          OfThreads = B.number(abi::EqualShares);
        Threads.getScheduleChunkMutable().clear();
        Threads.removeScheduleKindAttr();
        Threads.removeScheduleModAttr();
        Threads.setScheduleSimd(false);
      }
    }
    if (OfTeams || OfThreads)
      B.call(notes::FlangSchedule,
             {OfTeams ? OfTeams : B.number(0), OfThreads ? OfThreads : B.number(0)});
  }
}

void announceTeams(ModuleOp Module) {
  for (omp::TeamsOp Teams : findAll<omp::TeamsOp>(Module)) {
    Builder B(Teams);
    const auto OrZero = [&](Value Clause) { return Clause ? Clause : B.number(0); };
    B.call("__ferry_flang_next_teams",
           {OrZero(Teams.getNumTeamsUpper()), OrZero(Teams.getThreadLimit())});
  }
}

void dropOrderOfLoops(ModuleOp Module) {
  Module.walk([](omp::LoopOp Loop) {
    Loop.removeOrderAttr();
    Loop.removeOrderModAttr();
  });
}

} // namespace ferry::fortran
