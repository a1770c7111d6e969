// The routines that describe and pause devices.
#include "runtime/abi/routines.h"
#include "runtime/process/pause.h"

#include <cstring>

namespace ferry::abi {
namespace {

constexpr int InvalidDevice = -2;
constexpr const char *HostUid = "HOST";

} // namespace

// Programs bind to libomp's copies of these, which look for this name first.
FERRY_EXPORT int __tgt_get_num_devices() { return Runtime::get().deviceCount(); }
FERRY_EXPORT int omp_get_num_devices() { return Runtime::get().deviceCount(); }
FERRY_EXPORT int omp_get_initial_device() { return Runtime::get().deviceCount(); }
FERRY_EXPORT int omp_get_device_num() { return Runtime::get().deviceCount(); }

FERRY_EXPORT const char *omp_get_uid_from_device(int Number) {
  Expected<DataEnvironment *> Target = Runtime::get().deviceForRoutine(Number);
  if (statusOf(__func__, Target.takeError()))
    return nullptr;
  return *Target ? (*Target)->Hardware.info().Uid.c_str() : HostUid;
}

FERRY_EXPORT int omp_get_device_from_uid(const char *Uid) {
  if (!Uid)
    return InvalidDevice;
  Runtime &Process = Runtime::get();
  int Count = Process.deviceCount();
  for (int Number = 0; Number < Count; ++Number)
    if (Process.device(Number).Hardware.info().Uid == Uid)
      return Number;
  return std::strcmp(Uid, HostUid) == 0 ? Count : InvalidDevice;
}

/// libomp looks for this name, and calls it for every device but the host.
FERRY_EXPORT int tgt_pause_resource(int Kind, int Number) {
  return statusOf("omp_pause_resource", pauseDevice(Kind, Number));
}

} // namespace ferry::abi
