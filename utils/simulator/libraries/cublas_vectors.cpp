// cuBLAS's routines on vectors.
#include "utils/simulator/libraries/cublas.h"

using namespace ferry::sim::cublas;

namespace {

cublasStatus_t refusal(cublasHandle_t Handle) {
  return Handle ? CUBLAS_STATUS_INVALID_VALUE : CUBLAS_STATUS_NOT_INITIALIZED;
}

template <auto Compute, typename T>
cublasStatus_t axpy(const char *Name, cublasHandle_t Handle, int Count, const T *Factor,
                    Matrix<T> X, Matrix<T> Y) {
  if (!Handle || !Factor)
    return refusal(Handle);
  if (Count <= 0)
    return CUBLAS_STATUS_SUCCESS;
  const Scalar Alpha(Handle, Factor);
  LibraryCall Call{Name, {}, [=](DeviceAccess &Device) {
                     const T Value = Alpha.fetch(Device);
                     if (isZero(Value))
                       return;
                     std::vector<T> Sum = Y.fetch(Device);
                     Compute(Count, passed(Value), X.fetch(Device).data(), 1, Sum.data(), 1);
                     Y.store(Device, Sum);
                   }};
  if (Alpha.isKnownNonzero()) {
    X.listIn(Call, false);
    Y.listIn(Call, true);
  }
  return enqueue(Handle, Call);
}

template <auto Compute, typename Real, typename T>
cublasStatus_t scal(const char *Name, cublasHandle_t Handle, int Count, const Real *Factor,
                    Matrix<T> X) {
  if (!Handle || !Factor)
    return refusal(Handle);
  if (Count <= 0 || X.Step <= 0)
    return CUBLAS_STATUS_SUCCESS;
  LibraryCall Call{Name, {}, [=, Alpha = Scalar(Handle, Factor)](DeviceAccess &Device) {
                     std::vector<T> Scaled = X.fetch(Device);
                     Compute(Count, passed(Alpha.fetch(Device)), Scaled.data(), 1);
                     X.store(Device, Scaled);
                   }};
  X.listIn(Call, true);
  return enqueue(Handle, Call);
}

template <typename T>
cublasStatus_t copy(const char *Name, cublasHandle_t Handle, Matrix<T> X, Matrix<T> Y) {
  if (!Handle || X.Columns <= 0)
    return Handle ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_NOT_INITIALIZED;
  LibraryCall Call{Name, {}, [=](DeviceAccess &Device) { Y.store(Device, X.fetch(Device)); }};
  X.listIn(Call, false);
  Y.listIn(Call, true);
  return enqueue(Handle, Call);
}

/// A result on the host is there when the call returns.
template <typename T, typename Function>
cublasStatus_t reduce(cublasHandle_t Handle, LibraryCall &Call, T *Result, Function Compute) {
  if (!Handle || !Result)
    return refusal(Handle);
  const bool IsOnHost = Handle->PointerMode == CUBLAS_POINTER_MODE_HOST;
  if (!IsOnHost)
    Call.Operands.push_back({Result, sizeof(T), true});
  Call.Work = [=](DeviceAccess &Device) {
    const T Value = Compute(Device);
    if (IsOnHost)
      *Result = Value;
    else
      Device.write(Result, &Value, sizeof Value);
  };
  return enqueue(Handle, Call, /*Waits=*/IsOnHost);
}

template <auto Compute, typename T>
cublasStatus_t dot(const char *Name, cublasHandle_t Handle, Matrix<T> X, Matrix<T> Y, T *Result) {
  X.Columns = Y.Columns = std::max<int64_t>(X.Columns, 0);
  LibraryCall Call{Name, {}, {}};
  X.listIn(Call, false);
  Y.listIn(Call, false);
  return reduce(Handle, Call, Result, [=](DeviceAccess &Device) {
    T Sum{};
    if constexpr (IsComplex<T>)
      Compute(X.Columns, X.fetch(Device).data(), 1, Y.fetch(Device).data(), 1, &Sum);
    else
      Sum = Compute(X.Columns, X.fetch(Device).data(), 1, Y.fetch(Device).data(), 1);
    return Sum;
  });
}

template <auto Compute, typename Real, typename T>
cublasStatus_t nrm2(const char *Name, cublasHandle_t Handle, Matrix<T> X, Real *Result) {
  if (X.Columns < 0 || X.Step <= 0)
    X.Columns = 0;
  LibraryCall Call{Name, {}, {}};
  X.listIn(Call, false);
  return reduce(Handle, Call, Result, [=](DeviceAccess &Device) {
    return Compute(X.Columns, X.fetch(Device).data(), 1);
  });
}

} // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types.
#define FERRY_AXPY_AND_COPY(Letter, letter, T)                                                     \
  cublasStatus_t cublas##Letter##axpy_v2(cublasHandle_t Handle, int Count, const T *Factor,        \
                                         const T *X, int XStep, T *Y, int YStep) {                 \
    return axpy<cblas_##letter##axpy>("cublas" #Letter "axpy", Handle, Count, Factor,              \
                                      Matrix<T>::vector(X, Count, XStep),                          \
                                      Matrix<T>::vector(Y, Count, YStep));                         \
  }                                                                                                \
  cublasStatus_t cublas##Letter##copy_v2(cublasHandle_t Handle, int Count, const T *X, int XStep,  \
                                         T *Y, int YStep) {                                        \
    return copy("cublas" #Letter "copy", Handle, Matrix<T>::vector(X, Count, XStep),               \
                Matrix<T>::vector(Y, Count, YStep));                                               \
  }
#define FERRY_SCAL(Name, Compute, Real, T)                                                         \
  cublasStatus_t Name##_v2(cublasHandle_t Handle, int Count, const Real *Factor, T *X, int Step) { \
    return scal<Compute>(#Name, Handle, Count, Factor, Matrix<T>::vector(X, Count, Step));         \
  }
#define FERRY_DOT(Name, Compute, T)                                                                \
  cublasStatus_t Name##_v2(cublasHandle_t Handle, int Count, const T *X, int XStep, const T *Y,    \
                           int YStep, T *Result) {                                                 \
    return dot<Compute>(#Name, Handle, Matrix<T>::vector(X, Count, XStep),                         \
                        Matrix<T>::vector(Y, Count, YStep), Result);                               \
  }
#define FERRY_NRM2(Name, Compute, Real, T)                                                         \
  cublasStatus_t Name##_v2(cublasHandle_t Handle, int Count, const T *X, int Step, Real *Result) { \
    return nrm2<Compute>(#Name, Handle, Matrix<T>::vector(X, Count, Step), Result);                \
  }
// NOLINTEND(bugprone-macro-parentheses)

FERRY_AXPY_AND_COPY(S, s, float)
FERRY_AXPY_AND_COPY(D, d, double)
FERRY_AXPY_AND_COPY(C, c, cuComplex)
FERRY_AXPY_AND_COPY(Z, z, cuDoubleComplex)
FERRY_SCAL(cublasSscal, cblas_sscal, float, float)
FERRY_SCAL(cublasDscal, cblas_dscal, double, double)
FERRY_SCAL(cublasCscal, cblas_cscal, cuComplex, cuComplex)
FERRY_SCAL(cublasZscal, cblas_zscal, cuDoubleComplex, cuDoubleComplex)
FERRY_SCAL(cublasCsscal, cblas_csscal, float, cuComplex)
FERRY_SCAL(cublasZdscal, cblas_zdscal, double, cuDoubleComplex)
FERRY_DOT(cublasSdot, cblas_sdot, float)
FERRY_DOT(cublasDdot, cblas_ddot, double)
FERRY_DOT(cublasCdotu, cblas_cdotu_sub, cuComplex)
FERRY_DOT(cublasCdotc, cblas_cdotc_sub, cuComplex)
FERRY_DOT(cublasZdotu, cblas_zdotu_sub, cuDoubleComplex)
FERRY_DOT(cublasZdotc, cblas_zdotc_sub, cuDoubleComplex)
FERRY_NRM2(cublasSnrm2, cblas_snrm2, float, float)
FERRY_NRM2(cublasDnrm2, cblas_dnrm2, double, double)
FERRY_NRM2(cublasScnrm2, cblas_scnrm2, float, cuComplex)
FERRY_NRM2(cublasDznrm2, cblas_dznrm2, double, cuDoubleComplex)
