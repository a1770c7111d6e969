// cuBLAS's products of matrices. A gemv is a gemm with one column.
#include "utils/simulator/libraries/cublas.h"

using namespace ferry::sim::cublas;

namespace {

/// One operand of each product of a batch: in an array of pointers on the device, or a stride
/// apart.
template <typename T> struct Batch {
  Matrix<T> First;
  int64_t Stride = 0;
  const T *const *Pointers = nullptr;

  Matrix<T> at(DeviceAccess &Device, int Index) const {
    Matrix<T> One = First;
    if (Pointers)
      Device.read(static_cast<void *>(&One.Data), static_cast<const void *>(Pointers + Index),
                  sizeof(void *));
    else
      One.Data += Index * Stride;
    return One;
  }
  void listIn(LibraryCall &Call, int Count, bool IsWritten) const {
    if (Pointers)
      return Call.Operands.push_back(
          {static_cast<const void *>(Pointers), Count * sizeof(void *), false});
    Matrix<T> Last = First;
    Last.Data += (Count - 1) * Stride;
    First.listIn(Call, IsWritten);
    Last.listIn(Call, IsWritten);
  }
};

/// C = Alpha * op(A) * op(B) + Beta * C, where C is M by N.
template <typename T> struct Product {
  cublasOperation_t OnA, OnB;
  int M, N, K;
  const T *Alpha, *Beta;
  Batch<T> A, B, C;
  int Count = 1;
};

/// The operand as it is stored, given its shape after \p Operation.
template <typename T>
Matrix<T> stored(const T *Data, cublasOperation_t Operation, int Rows, int Columns, int Step) {
  return Operation == CUBLAS_OP_N ? Matrix<T>{Data, Rows, Columns, Step}
                                  : Matrix<T>{Data, Columns, Rows, Step};
}

template <typename T> bool fitsItsStep(const Matrix<T> &Operand) {
  return Operand.Step >= std::max<int64_t>(Operand.Rows, 1);
}

CBLAS_TRANSPOSE translate(cublasOperation_t Operation) {
  return std::array{CblasNoTrans, CblasTrans, CblasConjTrans}[Operation];
}

template <auto Compute, typename T>
cublasStatus_t multiply(const char *Name, cublasHandle_t Handle, const Product<T> &P,
                        bool StepsAreValid) {
  if (!Handle)
    return CUBLAS_STATUS_NOT_INITIALIZED;
  if (!StepsAreValid || (P.M | P.N | P.K | P.Count) < 0 || !P.Alpha || !P.Beta ||
      std::max<unsigned>(P.OnA, P.OnB) > CUBLAS_OP_C)
    return CUBLAS_STATUS_INVALID_VALUE;
  if (!P.M || !P.N || !P.Count)
    return CUBLAS_STATUS_SUCCESS;
  const Scalar Alpha(Handle, P.Alpha), Beta(Handle, P.Beta);
  LibraryCall Call{Name, {}, [=](DeviceAccess &Device) {
                     const T Factor = Alpha.fetch(Device), Kept = Beta.fetch(Device);
                     const auto LeadingOf = [](cublasOperation_t Operation, int Rows, int Columns) {
                       return std::max(Operation == CUBLAS_OP_N ? Rows : Columns, 1);
                     };
                     for (int Index = 0; Index < P.Count; ++Index) {
                       const Matrix<T> C = P.C.at(Device, Index);
                       // An operand whose factor is zero need not have been written.
                       std::vector<T> Sum = C.fetch(Device, !isZero(Kept));
                       Compute(CblasColMajor, translate(P.OnA), translate(P.OnB), P.M, P.N, P.K,
                               passed(Factor),
                               P.A.at(Device, Index).fetch(Device, !isZero(Factor)).data(),
                               LeadingOf(P.OnA, P.M, P.K),
                               P.B.at(Device, Index).fetch(Device, !isZero(Factor)).data(),
                               LeadingOf(P.OnB, P.K, P.N), passed(Kept), Sum.data(), P.M);
                       C.store(Device, Sum);
                     }
                   }};
  if (Alpha.isKnownNonzero()) {
    P.A.listIn(Call, P.Count, false);
    P.B.listIn(Call, P.Count, false);
  }
  P.C.listIn(Call, P.Count, true);
  return enqueue(Handle, Call);
}

template <auto Compute, typename T>
cublasStatus_t gemm(const char *Name, cublasHandle_t Handle, const Product<T> &P) {
  return multiply<Compute>(
      Name, Handle, P, fitsItsStep(P.A.First) && fitsItsStep(P.B.First) && fitsItsStep(P.C.First));
}

template <auto Compute, typename T>
cublasStatus_t gemv(const char *Name, cublasHandle_t Handle, cublasOperation_t OnA, const T *Alpha,
                    Matrix<T> A, const T *X, int XStep, const T *Beta, T *Y, int YStep) {
  const int M = OnA == CUBLAS_OP_N ? A.Rows : A.Columns,
            K = OnA == CUBLAS_OP_N ? A.Columns : A.Rows;
  // Unlike a gemm, it leaves Y alone if the matrix is empty.
  const Product<T> P{OnA,
                     CUBLAS_OP_N,
                     M,
                     K ? 1 : 0,
                     K,
                     Alpha,
                     Beta,
                     {A},
                     {Matrix<T>::vector(X, K, XStep)},
                     {Matrix<T>::vector(Y, M, YStep)}};
  return multiply<Compute>(Name, Handle, P, fitsItsStep(A) && XStep && YStep);
}

} // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types.
#define FERRY_PRODUCTS(Letter, Compute, T)                                                         \
  cublasStatus_t cublas##Letter##gemv_v2(cublasHandle_t Handle, cublasOperation_t OnA, int M,      \
                                         int N, const T *Alpha, const T *A, int AStep, const T *X, \
                                         int XStep, const T *Beta, T *Y, int YStep) {              \
    return gemv<Compute, T>("cublas" #Letter "gemv", Handle, OnA, Alpha, {A, M, N, AStep}, X,      \
                            XStep, Beta, Y, YStep);                                                \
  }                                                                                                \
  cublasStatus_t cublas##Letter##gemm_v2(cublasHandle_t Handle, cublasOperation_t OnA,             \
                                         cublasOperation_t OnB, int M, int N, int K,               \
                                         const T *Alpha, const T *A, int AStep, const T *B,        \
                                         int BStep, const T *Beta, T *C, int CStep) {              \
    return gemm<Compute, T>("cublas" #Letter "gemm", Handle,                                       \
                            {OnA,                                                                  \
                             OnB,                                                                  \
                             M,                                                                    \
                             N,                                                                    \
                             K,                                                                    \
                             Alpha,                                                                \
                             Beta,                                                                 \
                             {stored(A, OnA, M, K, AStep)},                                        \
                             {stored(B, OnB, K, N, BStep)},                                        \
                             {{C, M, N, CStep}}});                                                 \
  }                                                                                                \
  cublasStatus_t cublas##Letter##gemmStridedBatched(                                               \
      cublasHandle_t Handle, cublasOperation_t OnA, cublasOperation_t OnB, int M, int N, int K,    \
      const T *Alpha, const T *A, int AStep, long long AStride, const T *B, int BStep,             \
      long long BStride, const T *Beta, T *C, int CStep, long long CStride, int Count) {           \
    return gemm<Compute, T>(__func__, Handle,                                                      \
                            {OnA,                                                                  \
                             OnB,                                                                  \
                             M,                                                                    \
                             N,                                                                    \
                             K,                                                                    \
                             Alpha,                                                                \
                             Beta,                                                                 \
                             {stored(A, OnA, M, K, AStep), AStride},                               \
                             {stored(B, OnB, K, N, BStep), BStride},                               \
                             {{C, M, N, CStep}, CStride},                                          \
                             Count});                                                              \
  }                                                                                                \
  cublasStatus_t cublas##Letter##gemmBatched(                                                      \
      cublasHandle_t Handle, cublasOperation_t OnA, cublasOperation_t OnB, int M, int N, int K,    \
      const T *Alpha, const T *const A[], int AStep, const T *const B[], int BStep, const T *Beta, \
      T *const C[], int CStep, int Count) {                                                        \
    return gemm<Compute, T>(__func__, Handle,                                                      \
                            {OnA,                                                                  \
                             OnB,                                                                  \
                             M,                                                                    \
                             N,                                                                    \
                             K,                                                                    \
                             Alpha,                                                                \
                             Beta,                                                                 \
                             {stored<T>(nullptr, OnA, M, K, AStep), 0, A},                         \
                             {stored<T>(nullptr, OnB, K, N, BStep), 0, B},                         \
                             {{nullptr, M, N, CStep}, 0, C},                                       \
                             Count});                                                              \
  }
// NOLINTEND(bugprone-macro-parentheses)

FERRY_PRODUCTS(S, cblas_sgemm, float)
FERRY_PRODUCTS(D, cblas_dgemm, double)
FERRY_PRODUCTS(C, cblas_cgemm, cuComplex)
FERRY_PRODUCTS(Z, cblas_zgemm, cuDoubleComplex)
