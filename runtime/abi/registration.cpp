// The entry points through which a binary hands over its device code.
#include "runtime/abi/entry_table.h"
#include "runtime/abi/task_hooks.h"
#include "runtime/deferred/waits.h"
#include "runtime/image/program_images.h"
#include "runtime/process/runtime.h"
#include "support/errors.h"

namespace ferry::abi {

FERRY_EXPORT void __tgt_register_lib(const BinaryDescriptor *Binary) {
  Runtime &Process = Runtime::get();
  auto Added = std::make_shared<Library>(Process.liveDeviceCount());
  Added->File = LoadedFile::holding(Binary);
  for (const DeviceImage &Image : std::span(Binary->Images, Binary->ImageCount))
    Added->Images.push_back(
        registeredImage({Image.Begin, Image.End}, Added->File.segmentWith(Image.Begin)));
  if (Error Failure = readEntryTable(*Binary, *Added))
    fatal(std::move(Failure).context(Added->File.IsExecutable ? "the program" : Added->File.Path));
  loadDriversEarly(Added->Images);
  if (Error Failure = takeOverTasks(Binary))
    fatal(std::move(Failure).context("taking over a binary's nowait constructs"));
  Process.add(Binary, Added);
}

FERRY_EXPORT void __tgt_unregister_lib(const BinaryDescriptor *Binary) {
  // The executable goes only when the process does, and other threads may offload until then.
  if (const LoadedFile File = LoadedFile::holding(Binary); !File.IsExecutable) {
    deferred::releaseLibrary(File);
    Runtime::get().remove(Binary);
  } else if (std::shared_ptr<Library> Program = Runtime::get().library(Binary)) {
    Program->runDestructors();
  }
}

// The runtime starts on first use and lasts as long as the process, so it keeps no use count.
FERRY_EXPORT void __tgt_rtl_init() { Runtime::get(); }
FERRY_EXPORT void __tgt_rtl_deinit() {}
FERRY_EXPORT void __tgt_init_all_rtls() { Runtime::get().deviceCount(); }

} // namespace ferry::abi
