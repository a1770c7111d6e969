// cuBLAS on the system's BLAS. A routine fetches its operands from the simulated device when its
// turn in the stream comes, computes on the host, and stores the result.
#pragma once

#include "utils/simulator/cuda/library_calls.h"

#pragma GCC visibility push(default)
#include <cublas_v2.h>
#pragma GCC visibility pop

#include <array>
#include <cblas.h>

/// Threads: one at a time, as in cuBLAS.
struct cublasContext {
  CUcontext Context = nullptr;
  CUstream Stream = nullptr;
  cublasPointerMode_t PointerMode = CUBLAS_POINTER_MODE_HOST;
  cublasMath_t MathMode = CUBLAS_DEFAULT_MATH;
};

namespace ferry::sim::cublas {

using cuda::DeviceAccess;
using cuda::LibraryCall;

/// With \p Waits, returns when the work is done.
cublasStatus_t enqueue(cublasHandle_t Handle, const LibraryCall &Call, bool Waits = false);

template <typename T> constexpr bool IsComplex = !std::is_floating_point_v<T>;

template <typename T> bool isZero(T Value) {
  if constexpr (IsComplex<T>)
    return Value.x == 0 && Value.y == 0;
  else
    return Value == 0;
}

/// CBLAS takes a complex scalar by its address.
template <typename T> auto passed(const T &Value) {
  if constexpr (IsComplex<T>)
    return &Value;
  else
    return Value;
}

/// A scalar on the host is read at the call, and one on the device in stream order.
template <typename T> class Scalar {
public:
  Scalar(cublasHandle_t Handle, const T *Given)
      : OnDevice(Handle->PointerMode == CUBLAS_POINTER_MODE_DEVICE ? Given : nullptr),
        Value(OnDevice ? T{} : *Given) {}

  T fetch(DeviceAccess &Device) const {
    T Now = Value;
    if (OnDevice)
      Device.read(&Now, OnDevice, sizeof Now);
    return Now;
  }
  bool isKnownNonzero() const { return !isZero(Value); }

private:
  const T *OnDevice;
  T Value;
};

/// A matrix in device memory, by columns. A vector is one row, and its step may be negative.
template <typename T> struct Matrix {
  const T *Data;
  int64_t Rows, Columns, Step;

  static Matrix vector(const T *Data, int64_t Count, int64_t Step) {
    return {Data + (Step < 0 ? (1 - Count) * Step : 0), 1, Count, Step};
  }

  /// With no gaps between the columns. Unless \p IsRead, the device is not touched.
  std::vector<T> fetch(DeviceAccess &Device, bool IsRead = true) const {
    std::vector<T> Dense(Rows * Columns);
    for (int64_t Run = 0; IsRead && Run < runs(); ++Run)
      Device.read(Dense.data() + Run * Rows, Data + Run * Step, runBytes());
    return Dense;
  }
  void store(DeviceAccess &Device, const std::vector<T> &Dense) const {
    for (int64_t Run = 0; Run < runs(); ++Run)
      Device.write(const_cast<T *>(Data + Run * Step), Dense.data() + Run * Rows, runBytes());
  }

  /// The gaps may be another stream's, so of a matrix with gaps this lists only the two ends.
  void listIn(LibraryCall &Call, bool IsWritten) const {
    if (Rows && Columns)
      for (const int64_t Run : {int64_t{0}, runs() - 1})
        Call.Operands.push_back({Data + Run * Step, runBytes(), IsWritten});
  }

private:
  int64_t runs() const { return Step == Rows ? 1 : Columns; }
  size_t runBytes() const { return Rows * (Step == Rows ? Columns : 1) * sizeof(T); }
};

} // namespace ferry::sim::cublas
