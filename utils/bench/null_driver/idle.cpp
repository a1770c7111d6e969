// With nothing running, these have nothing to do. They ignore their arguments, so cuda.h stays
// away.
#define SUCCEED(Name)                                                                              \
  extern "C" [[gnu::visibility("default")]] int Name() { return 0; }

SUCCEED(cuInit)
SUCCEED(cuCtxSetLimit)
SUCCEED(cuDevicePrimaryCtxRelease_v2)
SUCCEED(cuDevicePrimaryCtxSetFlags_v2)
SUCCEED(cuEventDestroy_v2)
SUCCEED(cuEventQuery)
SUCCEED(cuEventRecord)
SUCCEED(cuEventSynchronize)
SUCCEED(cuFuncSetAttribute)
SUCCEED(cuLaunchKernel)
SUCCEED(cuStreamDestroy_v2)
SUCCEED(cuStreamQuery)
SUCCEED(cuStreamSynchronize)
SUCCEED(cuStreamWaitEvent)
// LLVM's runtime binds these under their obsolete names.
SUCCEED(cuDeviceGetUuid)
SUCCEED(cuEventDestroy)
