// The routines with which a program asks what the runtime holds and does.
#include "runtime/abi/routines.h"
#include "runtime/tooling/log.h"

#include <cstdio>

namespace ferry::abi {

FERRY_EXPORT void __tgt_set_info_flag(uint32_t Topics) { setLogTopics(Topics); }

/// Gives one if it has printed.
FERRY_EXPORT int __tgt_print_device_info(int64_t Number) {
  Expected<DataEnvironment *> Found =
      Runtime::get().deviceForRoutine(std::clamp<int64_t>(Number, INT32_MIN, INT32_MAX));
  if (Found && !*Found)
    Found = failure("device {} is the host; give the number of another", Number);
  DataEnvironment *Target = valueOr(__func__, std::move(Found));
  if (!Target)
    return 0;
  const plugin::DeviceInfo &Info = Target->Hardware.info();
  std::string Text =
      format("{}\n  identifier: {}\n  memory: {} bytes\n  compute units: {}\n",
             Target->Hardware.describe(), Info.Uid, Info.MemoryBytes, Info.ComputeUnits);
  if (Info.WarpSize)
    Text +=
        format("  warp size: {}\n  resident threads: {}\n", Info.WarpSize, Info.MaxResidentThreads);
  Text += format("  streams: {}\n", Target->Hardware.streams().size());
  Text += format("  unified shared memory: {}\n", Info.ReachesPageableMemory ? "yes" : "no");
  std::fputs(Text.c_str(), stdout);
  return 1;
}

FERRY_EXPORT void ompx_dump_mapping_tables() {
  Runtime &Process = Runtime::get();
  for (int Number = 0, Count = Process.deviceCount(); Number < Count; ++Number)
    Process.device(Number).printMappings();
}

} // namespace ferry::abi
