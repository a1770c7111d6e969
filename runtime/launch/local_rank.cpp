#include "runtime/launch/local_rank.h"

#include "support/errors.h"
#include "support/parse.h"

#include <cstdlib>

namespace ferry {

Expected<uint64_t> localRank() {
  // Slurm's comes last: under mpirun in a batch job, it is that of the node's one daemon.
  for (const char *Name :
       {"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "MV2_COMM_WORLD_LOCAL_RANK",
        "PALS_LOCAL_RANKID", "FLUX_TASK_LOCAL_ID", "SLURM_LOCALID"}) {
    const char *Text = std::getenv(Name);
    if (!Text || trim(Text).empty())
      continue;
    Expected<uint64_t> Rank = parseCount(Text, 0, INT32_MAX);
    return Rank ? std::move(Rank) : Rank.takeError().context(format("{}='{}'", Name, Text));
  }
  return Error(ErrorKind::Absent, "no launcher has given this process a rank on its node; start it "
                                  "with mpirun, mpiexec, srun or flux run");
}

} // namespace ferry
