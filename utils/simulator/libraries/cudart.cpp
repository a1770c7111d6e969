#include "utils/simulator/libraries/cudart.h"

#include <map>
#include <mutex>
#include <utility>

namespace ferry::sim::cudart {
namespace {

thread_local cudaError_t LastError = cudaSuccess;

} // namespace

cudaError_t conclude(int Result) {
  if (Result != cudaSuccess && Result != cudaErrorNotReady)
    LastError = static_cast<cudaError_t>(Result);
  return static_cast<cudaError_t>(Result);
}

CUresult choose(int Device) {
  static std::mutex Mutex;
  static auto &Retained = *new std::map<int, CUcontext>;
  if (const CUresult Failure = cuInit(0))
    return Failure;
  const std::scoped_lock Lock(Mutex);
  CUcontext &Primary = Retained[Device];
  const CUresult Failure = Primary ? CUDA_SUCCESS : cuDevicePrimaryCtxRetain(&Primary, Device);
  return Failure ? Failure : cuCtxSetCurrent(Primary);
}

CUresult ensureContext() {
  static const CUresult Started = cuInit(0);
  CUcontext Current = nullptr;
  const CUresult Failure = Started ? Started : cuCtxGetCurrent(&Current);
  return Failure || Current ? Failure : choose(0);
}

} // namespace ferry::sim::cudart

using namespace ferry::sim::cudart;

cudaError_t cudaGetLastError() { return std::exchange(LastError, cudaSuccess); }
cudaError_t cudaPeekAtLastError() { return LastError; }

const char *cudaGetErrorName(cudaError_t Code) {
  switch (Code) {
#define FERRY_CUDART_ERROR(Name)                                                                   \
  case Name:                                                                                       \
    return #Name;
    FERRY_CUDART_ERROR(cudaSuccess)
#include "errors.inc"
  }
  return "unrecognized error code";
}

const char *cudaGetErrorString(cudaError_t Code) {
  const char *Text = nullptr;
  return cuGetErrorString(static_cast<CUresult>(Code), &Text) ? cudaGetErrorName(Code) : Text;
}

cudaError_t cudaDriverGetVersion(int *Version) { return conclude(cuDriverGetVersion(Version)); }

cudaError_t cudaRuntimeGetVersion(int *Version) {
  if (Version)
    *Version = CUDART_VERSION;
  return conclude(Version ? cudaSuccess : cudaErrorInvalidValue);
}
