// The vendor's declarations, so that the compiler checks each entry point against them.
#pragma once

#pragma GCC visibility push(default)
#include <cuda.h>
#pragma GCC visibility pop

#define FERRY_CUDA_EXPORT extern "C" __attribute__((visibility("default")))

// Not every version of cuda.h declares these.
FERRY_CUDA_EXPORT CUresult cuCtxCreate_v2(CUcontext *, unsigned, CUdevice);
FERRY_CUDA_EXPORT CUresult cuCtxCreate_v3(CUcontext *, CUexecAffinityParam *, int, unsigned,
                                          CUdevice);
FERRY_CUDA_EXPORT CUresult cuCtxGetDevice_v2(CUdevice *, CUcontext);
FERRY_CUDA_EXPORT CUresult cuCtxSynchronize_v2(CUcontext);
FERRY_CUDA_EXPORT CUresult cuEventElapsedTime_v2(float *, CUevent, CUevent);
