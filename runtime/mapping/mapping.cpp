#include "runtime/mapping/mapping.h"

#include "runtime/mapping/host_locks.h"
#include "support/errors.h"

namespace ferry {

void dispose(Stream &On, MappedStorage Unused) {
  if (Unused.InPack)
    Unused.InPack->dropUser(On);
  else
    On.free(Unused.Storage);
  if (Unused.LockedHost) [[unlikely]]
    warnOnFailure(unlockHost(On.device(), Unused.LockedHost).takeError());
}

void Mapping::refuseChange(Phase To) const {
  constexpr std::array Names{"Unloaded", "Filling",  "Filled", "Ready",
                             "Leaving",  "Draining", "Gone"};
  fatal(failure("the mapping at {:#x} cannot go from {} to {}; this is a fault in Ferry, so please "
                "report it",
                Begin, Names.at(size_t(phase())), Names.at(size_t(To))));
}

} // namespace ferry
