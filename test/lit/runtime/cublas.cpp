// Under the simulator, cuBLAS's common routines give what their definitions say, on mapped data.
// REQUIRES: simulated, nvidia, cublas, !sanitized
// RUN: %compile-cxx -O1 %cuda-flags %s -lcublas -lcudart -o %t && %run %t
#include "../Inputs/expect.h"

#include <complex>
#include <cublas_v2.h>
#include <omp.h>
#include <vector>

#define BLAS(Call) EXPECT_EQ(Call, CUBLAS_STATUS_SUCCESS, #Call)

namespace {

cublasHandle_t Handle;

/// Mapped while it lasts. It starts as 1, 2, 3 and so on.
template <typename T> struct Array {
  explicit Array(size_t Count) : Host(Count) {
    for (size_t I = 0; I < Count; ++I)
      Host[I] = I + 1;
    [[maybe_unused]] T *Data = Host.data();
#pragma omp target enter data map(to : Data[0 : Count])
    Device = static_cast<T *>(omp_get_mapped_ptr(Data, 0));
  }
  ~Array() {
    [[maybe_unused]] T *Data = fetch().data();
#pragma omp target exit data map(release : Data[0 : Host.size()])
  }
  std::vector<T> &fetch() {
    cudaDeviceSynchronize();
    [[maybe_unused]] T *Data = Host.data();
#pragma omp target update from(Data[0 : Host.size()])
    return Host;
  }

  std::vector<T> Host;
  T *Device;
};

void vectors() {
  Array<double> X(6), Y(6), Scalars(2);
  const double Two = 2;
  double Result = 0;
  BLAS(cublasDaxpy(Handle, 3, &Two, X.Device, -2, Y.Device, 1));
  EXPECT_EQ((Y.fetch() == std::vector<double>{11, 8, 5, 4, 5, 6}), true, "axpy, backwards");
  BLAS(cublasDscal(Handle, 2, &Two, X.Device, 3));
  BLAS(cublasDdot(Handle, 4, X.Device, 1, Y.Device, 1, &Result));
  EXPECT_EQ(Result == 2 * 11 + 2 * 8 + 3 * 5 + 8 * 4, true, "dot after scal, with no wait");
  BLAS(cublasDnrm2(Handle, 2, Y.Device + 1, 4, &Result));
  EXPECT_EQ(Result == 10, true, "nrm2");

  BLAS(cublasSetPointerMode(Handle, CUBLAS_POINTER_MODE_DEVICE));
  BLAS(cublasDnrm2(Handle, 2, Y.Device + 1, 4, Scalars.Device));
  BLAS(cublasDscal(Handle, 1, Scalars.Device, Scalars.Device + 1, 1));
  BLAS(cublasSetPointerMode(Handle, CUBLAS_POINTER_MODE_HOST));
  EXPECT_EQ(Scalars.fetch()[1] == 20, true, "scalars on the device");
}

void complexNumbers() {
  Array<std::complex<double>> X(2);
  auto *Data = reinterpret_cast<cuDoubleComplex *>(X.Device);
  const cuDoubleComplex I{0, 1};
  cuDoubleComplex Plain{}, Conjugated{};
  BLAS(cublasZscal(Handle, 2, &I, Data, 1));
  BLAS(cublasZdotu(Handle, 2, Data, 1, Data, 1, &Plain));
  BLAS(cublasZdotc(Handle, 2, Data, 1, Data, 1, &Conjugated));
  EXPECT_EQ(Plain.x == -5 && Conjugated.x == 5, true, "the two complex dots");
}

enum { M = 2, N = 3, K = 4, Step = 5, Stride = Step * Step, Batches = 2 };

/// \p Form chooses among the plain, the strided and the batched routine.
void products(cublasOperation_t OnA, cublasOperation_t OnB, int Form) {
  Array<float> A(size_t{Batches} * Stride), B(size_t{Batches} * Stride),
      C(size_t{Batches} * Stride);
  const float Alpha = 2, Beta = 3;
  std::vector<float> Wanted = C.Host;
  for (int Base = 0; Base < (Form ? Batches : 1) * Stride; Base += Stride)
    for (int Cell = 0; Cell < M * N; ++Cell) {
      const int Row = Cell % M, Column = Cell / M;
      float &Sum = Wanted[Base + Column * Step + Row] *= Beta;
      for (int Term = 0; Term < K; ++Term)
        Sum += Alpha * A.Host[Base + (OnA ? Row * Step + Term : Term * Step + Row)] *
               B.Host[Base + (OnB ? Term * Step + Column : Column * Step + Term)];
    }
  float *const Lists[] = {A.Device,          A.Device + Stride, B.Device,
                          B.Device + Stride, C.Device,          C.Device + Stride};
  float **Pointers = nullptr;
  cudaMalloc(reinterpret_cast<void **>(&Pointers), sizeof Lists);
  BLAS(cublasSetVector(6, sizeof(float *), static_cast<const void *>(Lists), 1,
                       static_cast<void *>(Pointers), 1));
  if (Form == 0)
    BLAS(cublasSgemm(Handle, OnA, OnB, M, N, K, &Alpha, A.Device, Step, B.Device, Step, &Beta,
                     C.Device, Step));
  else if (Form == 1)
    BLAS(cublasSgemmStridedBatched(Handle, OnA, OnB, M, N, K, &Alpha, A.Device, Step, Stride,
                                   B.Device, Step, Stride, &Beta, C.Device, Step, Stride, Batches));
  else
    BLAS(cublasSgemmBatched(Handle, OnA, OnB, M, N, K, &Alpha, Pointers, Step, Pointers + 2, Step,
                            &Beta, Pointers + 4, Step, Batches));
  EXPECT_EQ(C.fetch() == Wanted, true, "gemm");
  cudaFree(static_cast<void *>(Pointers));
}

void matrixTimesVector() {
  Array<double> A(6), X(3), Y(6);
  const double One = 1, Zero = 0;
  BLAS(cublasDgemv(Handle, CUBLAS_OP_N, 2, 3, &One, A.Device, 2, X.Device, 1, &Zero, Y.Device, 1));
  BLAS(cublasDgemv(Handle, CUBLAS_OP_T, 2, 3, &One, A.Device, 2, X.Device, 2, &One, Y.Device + 3,
                   -1));
  EXPECT_EQ((Y.fetch() == std::vector<double>{22, 28, 3, 27, 20, 13}), true, "gemv");
  EXPECT_EQ(
      cublasDgemv(Handle, CUBLAS_OP_N, 2, 3, &One, A.Device, 1, X.Device, 1, &Zero, Y.Device, 1),
      CUBLAS_STATUS_INVALID_VALUE, "a step that is shorter than a column");
}

} // namespace

int main() {
  BLAS(cublasCreate(&Handle));
  vectors();
  complexNumbers();
  matrixTimesVector();
  for (int Case = 0; Case < 12; ++Case)
    products(Case & 1 ? CUBLAS_OP_T : CUBLAS_OP_N, Case & 2 ? CUBLAS_OP_T : CUBLAS_OP_N, Case / 4);
  BLAS(cublasDestroy(Handle));
}
