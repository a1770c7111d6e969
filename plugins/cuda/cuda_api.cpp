#include "plugins/cuda/cuda_api.h"

#include "plugins/cuda/late_shutdown.h"

#include <atomic>
#include <dlfcn.h>
#include <unistd.h>

namespace ferry::plugin::cuda {
namespace {

/// The process that started the driver, or zero.
std::atomic<pid_t> Starter{0};

template <typename Function> Error bind(void *Library, const char *Name, Function &Slot) {
  Slot = reinterpret_cast<Function>(dlsym(Library, Name));
  if (!Slot)
    return failure("the NVIDIA driver lacks {}; install a newer one", Name);
  return {};
}

ErrorKind kindOf(CUresult Result) {
  switch (Result) {
  case CUDA_ERROR_NO_DEVICE:
    return ErrorKind::Absent;
  case CUDA_ERROR_OUT_OF_MEMORY:
    return ErrorKind::OutOfMemory;
  case CUDA_ERROR_NO_BINARY_FOR_GPU:
  case CUDA_ERROR_INVALID_IMAGE: // Also a cubin from a toolkit that is newer than the driver.
  case CUDA_ERROR_INVALID_PTX:
    return ErrorKind::WrongImage;
  case CUDA_ERROR_DEINITIALIZED:
    return ErrorKind::ShutDown;
  default:
    return ErrorKind::Failed;
  }
}

const char *adviceFor(CUresult Result) {
  switch (Result) {
  case CUDA_ERROR_STUB_LIBRARY:
    return "libcuda.so.1 is the toolkit's stub; take its folder off LD_LIBRARY_PATH";
  case CUDA_ERROR_SYSTEM_DRIVER_MISMATCH:
    return "the driver's library and its kernel module differ; reboot, or reinstall the driver";
  case CUDA_ERROR_NO_DEVICE:
    return "check nvidia-smi and CUDA_VISIBLE_DEVICES";
  case CUDA_ERROR_DEINITIALIZED:
    return "the process is exiting, and the driver has shut down before this exit handler or "
           "destructor; offload before main returns, or set FERRY_EARLY_START=on and link the "
           "code that offloads into the program";
  case CUDA_ERROR_JIT_COMPILER_NOT_FOUND:
    return "install the driver's libnvidia-ptxjitcompiler, or build the program for this GPU";
  case CUDA_ERROR_JIT_COMPILATION_DISABLED:
    return "unset CUDA_DISABLE_PTX_JIT, or build the program for this GPU";
  case CUDA_ERROR_UNSUPPORTED_PTX_VERSION:
    return "install a newer driver";
  case CUDA_ERROR_ILLEGAL_ADDRESS:
  case CUDA_ERROR_MISALIGNED_ADDRESS:
  case CUDA_ERROR_ILLEGAL_INSTRUCTION:
  case CUDA_ERROR_HARDWARE_STACK_ERROR:
  case CUDA_ERROR_INVALID_ADDRESS_SPACE:
  case CUDA_ERROR_INVALID_PC:
  case CUDA_ERROR_LAUNCH_FAILED:
  case CUDA_ERROR_ASSERT:
    return "a kernel faulted: this one, or one that another thread had in flight on the device";
  default:
    return nullptr;
  }
}

} // namespace

Error Api::load() {
  // The name without a version is a development link, and may be the toolkit's stub.
  void *Library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  if (!Library)
    return {ErrorKind::Absent, format("no NVIDIA driver was found ({})", dlerror())};
#define FERRY_QUOTE(Name) #Name
#define FERRY_BIND(Function) FERRY_TRY(bind(Library, FERRY_QUOTE(Function), Function));
  FERRY_CUDA_FUNCTIONS(FERRY_BIND)
#undef FERRY_BIND
#undef FERRY_QUOTE
  postponeExitHandlers(reinterpret_cast<void *>(cuInit));
  (void)bind(Library, "cuFuncGetParamInfo", cuFuncGetParamInfo);
  if (bind(Library, "cuEventElapsedTime_v2", elapsedTime))
    return bind(Library, "cuEventElapsedTime", elapsedTime);
  return {};
}

Error Api::start() const {
  pid_t Nobody = 0;
  Starter.compare_exchange_strong(Nobody, getpid());
  return FERRY_CUDA(*this, cuInit, 0);
}

Error Api::describe(CUresult Result, const char *Call) const {
  const char *Name = nullptr, *Meaning = nullptr;
  std::string Message = cuGetErrorName(Result, &Name) == CUDA_SUCCESS && Name
                            ? format("{}: {}", Call, Name)
                            : format("{}: CUDA error {}", Call, static_cast<int>(Result));
  if (cuGetErrorString(Result, &Meaning) == CUDA_SUCCESS && Meaning)
    Message += format(" ({})", Meaning);
  if (getpid() != Starter)
    Message += "; a forked child cannot use its parent's GPU: fork before the first offload, and "
               "leave FERRY_EARLY_START off";
  else if (const char *Advice = adviceFor(Result))
    Message += format("; {}", Advice);
  return {kindOf(Result), std::move(Message)};
}

bool Context::knows(const void *Address) const {
  size_t Bytes = 0;
  return !FERRY_CUDA_IN(*this, cuPointerGetAttribute, &Bytes, CU_POINTER_ATTRIBUTE_RANGE_SIZE,
                        devicePointer(Address)) &&
         Bytes;
}

} // namespace ferry::plugin::cuda
