#include "plugins/amdgpu/hsa_api.h"

#include "plugins/gpu_role.h"
#include "support/parse.h"

#include <cstdlib>
#include <dlfcn.h>
#include <pthread.h>

namespace ferry::plugin::amdgpu {
namespace {

template <typename Function> Error bind(void *Library, const char *Name, Function &Slot) {
  Slot = reinterpret_cast<Function>(dlsym(Library, Name));
  if (!Slot)
    return failure("the HSA runtime lacks {}; install a newer ROCm", Name);
  return {};
}

/// ROCm's installer puts its folder on no search path. The system's copy comes last, since a
/// distribution's is often too old for the GPU.
void *openRuntime() {
  constexpr const char *Name = "libhsa-runtime64.so.1";
  constexpr int Mode = RTLD_NOW | RTLD_LOCAL;
  if (void *Loaded = dlopen(Name, Mode | RTLD_NOLOAD))
    return Loaded;
  std::vector<std::string> Folders;
  if (const char *Path = secure_getenv("LD_LIBRARY_PATH"); Path && *Path)
    for (const std::string_view Folder : split(Path, ':'))
      Folders.emplace_back(Folder.empty() ? "." : Folder);
  if (const char *Root = secure_getenv("ROCM_PATH"); Root && !trim(Root).empty())
    Folders.push_back(format("{}/lib", trim(Root)));
  Folders.push_back(systemPath("/opt/rocm/lib"));
  for (const std::string &Folder : Folders)
    if (void *Library = dlopen(format("{}/{}", Folder, Name).c_str(), Mode))
      return Library;
  return dlopen(Name, Mode);
}

ErrorKind kindOf(hsa_status_t Status) {
  switch (Status) {
  case HSA_STATUS_ERROR_OUT_OF_RESOURCES:
  case HSA_STATUS_ERROR_INVALID_ALLOCATION: // More than the pool could ever give.
    return ErrorKind::OutOfMemory;
  case HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS:
  case HSA_STATUS_ERROR_INVALID_CODE_OBJECT:
  case HSA_STATUS_ERROR_INVALID_ISA_NAME:
    return ErrorKind::WrongImage;
  case HSA_STATUS_ERROR_NOT_INITIALIZED:
    return ErrorKind::ShutDown;
  default:
    return ErrorKind::Failed;
  }
}

} // namespace

Error Api::load() {
  void *Library = openRuntime();
  if (!Library)
    return {ErrorKind::Absent, format("no HSA runtime was found ({})", dlerror())};
  static std::atomic<bool> WatchesForks{false};
  if (!WatchesForks.exchange(true) && pthread_atfork(nullptr, nullptr, [] { ++Forks; }) != 0)
    return failure("there is no memory to watch for forks");
  ForksAtLoad = Forks;
#define FERRY_BIND(Function) FERRY_TRY(bind(Library, #Function, Function));
  FERRY_HSA_FUNCTIONS(FERRY_BIND)
#undef FERRY_BIND
  return {};
}

std::string Api::meaning(hsa_status_t Status) const {
  const char *Text = nullptr;
  if (hsa_status_string(Status, &Text) != HSA_STATUS_SUCCESS || !Text)
    return format("HSA error {:#x}", static_cast<unsigned>(Status));
  std::string_view Sentence = Text;
  return std::string(Sentence.substr(0, Sentence.size() - Sentence.ends_with('.')));
}

Error Api::describe(hsa_status_t Status, const char *Call) const {
  return {kindOf(Status), format("{}: {}", Call, meaning(Status))};
}

Error Api::describeFork() {
  return failure("a forked child cannot use its parent's GPU: fork before the first offload");
}

} // namespace ferry::plugin::amdgpu
