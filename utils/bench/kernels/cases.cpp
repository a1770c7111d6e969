#include "utils/bench/kernels/cases.h"

#include "utils/bench/kernels/kernels.h"

#include <bit>
#include <cstring>
#include <type_traits>

namespace ferry::bench {
namespace {

constexpr double Scale = 3;
constexpr int Depth = 8, BlocksInRow = Width / TwinThreads;

/// The stencil's box is Width by ny() by nz().
int ny(const Problem &P) { return 1 << (std::countr_zero<unsigned>(P.Rows) / 2); }
int nz(const Problem &P) { return P.Rows / ny(P); }

template <typename Result, typename... Parameters>
double call(Result (*Serial)(Parameters...), void *Function, auto... Arguments) {
  auto *Callee = Function ? reinterpret_cast<decltype(Serial)>(Function) : Serial;
  if constexpr (std::is_void_v<Result>)
    return Callee(Arguments...), 0;
  else
    return Callee(Arguments...);
}

/// Fortran takes everything by address.
template <typename T> const void *addressOf(const T &Scalar) { return &Scalar; }
template <typename T> const void *addressOf(T *Array) { return Array; }

template <typename Result = void> double callFortran(void *Function, const auto &...Arguments) {
  using Procedure = Result (*)(decltype(addressOf(Arguments))...);
  return call(Procedure(), Function, addressOf(Arguments)...);
}

template <typename... Ts> TwinCall onGrid(std::array<int, 3> Blocks, Ts... Arguments) {
  TwinCall Call{Blocks, {}};
  const auto Append = [&Bytes = Call.Parameters]<typename T>(T Value) {
    const size_t Offset = (Bytes.size() + sizeof(T) - 1) / sizeof(T) * sizeof(T);
    Bytes.resize(Offset + sizeof(T));
    std::memcpy(&Bytes[Offset], &Value, sizeof(T));
  };
  (Append(Arguments), ...);
  return Call;
}

TwinCall threadAnElement(const Problem &P, auto... Arguments) {
  return onGrid({P.Rows * BlocksInRow, 1, 1}, Arguments...);
}

TwinCall blockARow(const Problem &P, auto... Arguments) {
  return onGrid({P.Rows, 1, 1}, Arguments...);
}

TwinCall reducing(TwinCall Call) {
  Call.IsReduction = true;
  return Call;
}

constexpr Case Cases[] = {
    {"triad",
     [](void *F, const Problem &P) { return call(triad, F, P.Out, P.A, P.B, Scale, P.size()); },
     [](const Problem &P) { return threadAnElement(P, P.Out, P.A, P.B, Scale, size_t(P.size())); },
     [](void *F, const Problem &P) {
       return callFortran(F, P.Out, P.A, P.B, Scale, int64_t{P.size()});
     }},
    {"dot", [](void *F, const Problem &P) { return call(dot, F, P.A, P.B, P.size()); },
     [](const Problem &P) {
       return reducing(threadAnElement(P, P.Result, P.A, P.B, size_t(P.size())));
     },
     [](void *F, const Problem &P) { return callFortran<double>(F, P.A, P.B, int64_t{P.size()}); }},
    {"stencil",
     [](void *F, const Problem &P) { return call(stencil, F, P.Out, P.A, Width, ny(P), nz(P)); },
     [](const Problem &P) {
       return onGrid({BlocksInRow, ny(P) - 2, nz(P) - 2}, P.Out, P.A, Width, ny(P), nz(P));
     },
     [](void *F, const Problem &P) { return callFortran(F, P.Out, P.A, Width, ny(P), nz(P)); }},
    {"spmv",
     [](void *F, const Problem &P) {
       return call(spmv, F, P.Out, P.A, P.Keys, P.Starts, P.B, P.Rows);
     },
     [](const Problem &P) { return blockARow(P, P.Out, P.A, P.Keys, P.Starts, P.B); },
     [](void *F, const Problem &P) {
       return callFortran(F, P.Out, P.A, P.Keys, P.Starts, P.B, P.Rows, P.size());
     }},
    {"spline",
     [](void *F, const Problem &P) { return call(spline, F, P.Out, P.A, P.B, P.Rows, Width); },
     [](const Problem &P) { return blockARow(P, P.Out, P.A, P.B, Width); }},
    {"norm2", [](void *F, const Problem &P) { return call(norm2, F, P.A, P.Rows, Width); },
     [](const Problem &P) { return reducing(blockARow(P, P.Result, P.A, P.Rows, Width)); }},
    {"rows_loop",
     [](void *F, const Problem &P) { return call(rows_loop, F, P.Out, P.A, P.Rows, Width); },
     [](const Problem &P) { return blockARow(P, P.Out, P.A, Width); }},
    {"call_loop", [](void *F, const Problem &P) { return call(call_loop, F, P.Out, P.size()); },
     [](const Problem &P) { return threadAnElement(P, P.Out, P.size()); }},
    {"lanes", [](void *F, const Problem &P) { return call(lanes, F, P.Out, P.A, P.size()); },
     [](const Problem &P) { return threadAnElement(P, P.Out, P.A, P.size()); }},
    {"scatter",
     [](void *F, const Problem &P) { return call(scatter, F, P.Out, P.Keys, P.A, P.size()); },
     [](const Problem &P) { return threadAnElement(P, P.Out, P.Keys, P.A, P.size()); }},
    {"lambda",
     [](void *F, const Problem &P) { return call(lambda, F, P.Out, P.A, Scale, P.size()); },
     [](const Problem &P) { return threadAnElement(P, P.Out, P.A, Scale, P.size()); }},
    {"largest", [](void *F, const Problem &P) { return call(largest, F, P.A, P.size()); },
     [](const Problem &P) { return reducing(threadAnElement(P, P.Result, P.A, P.size())); }},
    {"matmul",
     [](void *F, const Problem &P) {
       return call(matmul, F, P.Out, P.A, P.B, P.Rows, Width, Depth);
     },
     [](const Problem &P) {
       return onGrid({P.Rows, BlocksInRow, 1}, P.Out, P.A, P.B, Width, Depth);
     }},
    {"row_sums",
     [](void *F, const Problem &P) { return call(row_sums, F, P.Out, P.A, P.Rows, Width); },
     [](const Problem &P) { return blockARow(P, P.Out, P.A, Width); }},
    {"jacobi", [](void *F, const Problem &P) { return call(jacobi, F, P.Out, P.A, Width, P.Rows); },
     [](const Problem &P) { return reducing(blockARow(P, P.Result, P.Out, P.A, Width, P.Rows)); }},
};

} // namespace

std::span<const Case> allCases() { return Cases; }

} // namespace ferry::bench
