// Running a construct, whichever entry point it came through.
#pragma once

#include "runtime/abi/execution.h"

namespace ferry::abi {

struct DataDirective {
  Episode::Kind Name;
  Error (Construct::*Step)();
};
inline constexpr DataDirective DataBegin{Episode::EnterData, &Construct::enterData},
    DataEnd{Episode::ExitData, &Construct::exitData},
    DataUpdate{Episode::Update, &Construct::update};

void runData(const DataDirective &Directive, const Ident *Location, int64_t DeviceNumber,
             int32_t Count, const MapArguments &Maps, bool NoWait);
/// Sets the Code of \p Run, if its device is fit for the program.
Error findCode(Execution &Run, const void *RegionId);
/// Not zero if the caller is to run the region on the host.
int runTarget(const Ident *Location, int64_t DeviceNumber, const void *RegionId,
              const KernelArguments &Arguments);

} // namespace ferry::abi
