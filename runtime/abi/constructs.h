// Running a construct, whichever entry point it came through.
#pragma once

#include "runtime/abi/host_abi.h"
#include "runtime/mapping/construct.h"

namespace ferry::abi {

struct DataDirective {
  const char *Name;
  Error (Construct::*Step)();
};
inline constexpr DataDirective DataBegin{"mapping data", &Construct::enterData},
    DataEnd{"unmapping data", &Construct::exitData},
    DataUpdate{"target update", &Construct::update};

void runData(const DataDirective &Directive, const Ident *Location, int64_t DeviceNumber,
             int32_t Count, const MapArguments &Maps, bool NoWait);
/// Not zero if the caller is to run the region on the host.
int runTarget(const Ident *Location, int64_t DeviceNumber, const void *RegionId,
              const KernelArguments &Arguments);

FERRY_EXPORT int __tgt_target_kernel(const Ident *Location, int64_t DeviceNumber, int32_t Teams,
                                     int32_t Threads, const void *RegionId,
                                     const KernelArguments *Arguments);

} // namespace ferry::abi
