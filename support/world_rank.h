#pragma once

#include "support/parse.h"

#include <cstdlib>

namespace ferry {

/// This process's rank in its whole MPI job, if a launcher has said.
inline std::optional<uint64_t> worldRank() {
  // Slurm's comes last: under mpirun in a batch job, it is that of the node's one daemon.
  for (const char *Name : {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "MV2_COMM_WORLD_RANK",
                           "PALS_RANKID", "FLUX_TASK_RANK", "SLURM_PROCID"})
    if (const char *Text = std::getenv(Name))
      if (Expected<uint64_t> Rank = parseCount(Text, 0, INT32_MAX))
        return *Rank;
  return std::nullopt;
}

} // namespace ferry
