// cuBLAS's handles, and its copies.
#include "utils/simulator/libraries/cublas.h"

#include <cuda_runtime_api.h>
#include <optional>

namespace {

template <typename T> cublasStatus_t set(cublasHandle_t Handle, T cublasContext::*Field, T Value) {
  if (Handle)
    Handle->*Field = Value;
  return Handle ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_NOT_INITIALIZED;
}

template <typename T> cublasStatus_t get(cublasHandle_t Handle, T cublasContext::*Field, T *Value) {
  if (!Handle || !Value)
    return Handle ? CUBLAS_STATUS_INVALID_VALUE : CUBLAS_STATUS_NOT_INITIALIZED;
  *Value = Handle->*Field;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t copy(int Rows, int Columns, int ElementBytes, const void *From, int FromStep,
                    void *To, int ToStep, std::optional<cudaStream_t> On = std::nullopt) {
  if (Rows < 0 || Columns < 0 || ElementBytes <= 0 || FromStep <= 0 || ToStep <= 0)
    return CUBLAS_STATUS_INVALID_VALUE;
  const size_t Unit = ElementBytes;
  const cudaError_t Failure = On ? cudaMemcpy2DAsync(To, ToStep * Unit, From, FromStep * Unit,
                                                     Rows * Unit, Columns, cudaMemcpyDefault, *On)
                                 : cudaMemcpy2D(To, ToStep * Unit, From, FromStep * Unit,
                                                Rows * Unit, Columns, cudaMemcpyDefault);
  return Failure ? CUBLAS_STATUS_MAPPING_ERROR : CUBLAS_STATUS_SUCCESS;
}

} // namespace

cublasStatus_t ferry::sim::cublas::enqueue(cublasHandle_t Handle, const LibraryCall &Call,
                                           bool Waits) {
  if (cuCtxPushCurrent(Handle->Context))
    return CUBLAS_STATUS_EXECUTION_FAILED;
  const bool HasFailed = cuFerryEnqueueLibraryCall(Handle->Stream, Call) ||
                         (Waits && cuStreamSynchronize(Handle->Stream));
  cuCtxPopCurrent(nullptr);
  return HasFailed ? CUBLAS_STATUS_EXECUTION_FAILED : CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasCreate(cublasHandle_t *Made) {
  CUcontext Current = nullptr;
  // Freeing null makes the runtime choose a context.
  if (!Made || cudaFree(nullptr) || cuCtxGetCurrent(&Current))
    return CUBLAS_STATUS_NOT_INITIALIZED;
  *Made = new cublasContext{Current};
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasDestroy(cublasHandle_t Handle) {
  if (!Handle)
    return CUBLAS_STATUS_NOT_INITIALIZED;
  cuCtxSynchronize_v2(Handle->Context);
  delete Handle;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasGetVersion(cublasHandle_t, int *Version) {
  if (Version)
    *Version = CUBLAS_VERSION;
  return Version ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_INVALID_VALUE;
}

cublasStatus_t cublasSetStream(cublasHandle_t Handle, cudaStream_t Value) {
  return set(Handle, &cublasContext::Stream, Value);
}

cublasStatus_t cublasGetStream(cublasHandle_t Handle, cudaStream_t *Value) {
  return get(Handle, &cublasContext::Stream, Value);
}

cublasStatus_t cublasSetPointerMode(cublasHandle_t Handle, cublasPointerMode_t Value) {
  return set(Handle, &cublasContext::PointerMode, Value);
}

cublasStatus_t cublasGetPointerMode(cublasHandle_t Handle, cublasPointerMode_t *Value) {
  return get(Handle, &cublasContext::PointerMode, Value);
}

cublasStatus_t cublasSetMathMode(cublasHandle_t Handle, cublasMath_t Value) {
  return set(Handle, &cublasContext::MathMode, Value);
}

cublasStatus_t cublasGetMathMode(cublasHandle_t Handle, cublasMath_t *Value) {
  return get(Handle, &cublasContext::MathMode, Value);
}

const char *cublasGetStatusName(cublasStatus_t Status) {
  switch (Status) {
#define FERRY_STATUS(Name)                                                                         \
  case CUBLAS_STATUS_##Name:                                                                       \
    return "CUBLAS_STATUS_" #Name;
    FERRY_STATUS(SUCCESS)
    FERRY_STATUS(NOT_INITIALIZED)
    FERRY_STATUS(ALLOC_FAILED)
    FERRY_STATUS(INVALID_VALUE)
    FERRY_STATUS(ARCH_MISMATCH)
    FERRY_STATUS(MAPPING_ERROR)
    FERRY_STATUS(EXECUTION_FAILED)
    FERRY_STATUS(INTERNAL_ERROR)
    FERRY_STATUS(NOT_SUPPORTED)
    FERRY_STATUS(LICENSE_ERROR)
  }
  return "an unknown status";
}

const char *cublasGetStatusString(cublasStatus_t Status) { return cublasGetStatusName(Status); }

#define FERRY_COPIES(Direction)                                                                    \
  cublasStatus_t cublas##Direction##Vector(int Count, int Bytes, const void *From, int FromStep,   \
                                           void *To, int ToStep) {                                 \
    return copy(1, Count, Bytes, From, FromStep, To, ToStep);                                      \
  }                                                                                                \
  cublasStatus_t cublas##Direction##VectorAsync(int Count, int Bytes, const void *From,            \
                                                int FromStep, void *To, int ToStep,                \
                                                cudaStream_t On) {                                 \
    return copy(1, Count, Bytes, From, FromStep, To, ToStep, On);                                  \
  }                                                                                                \
  cublasStatus_t cublas##Direction##Matrix(int Rows, int Columns, int Bytes, const void *From,     \
                                           int FromStep, void *To, int ToStep) {                   \
    return copy(Rows, Columns, Bytes, From, FromStep, To, ToStep);                                 \
  }                                                                                                \
  cublasStatus_t cublas##Direction##MatrixAsync(int Rows, int Columns, int Bytes,                  \
                                                const void *From, int FromStep, void *To,          \
                                                int ToStep, cudaStream_t On) {                     \
    return copy(Rows, Columns, Bytes, From, FromStep, To, ToStep, On);                             \
  }
FERRY_COPIES(Set)
FERRY_COPIES(Get)
