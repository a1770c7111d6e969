// How each kernel of the benchmark is called, in each of its forms.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace ferry::bench {

inline constexpr int Width = 256, TwinThreads = 128;

/// The operands of every kernel. Each array but Starts has Rows * Width elements.
struct Problem {
  int Rows;
  double *Out;
  const double *A, *B;
  /// Keys are indices into the other arrays, and Starts has the first index of each row.
  const int *Keys, *Starts;
  /// Where a twin leaves its reduction.
  double *Result;

  int size() const { return Rows * Width; }
};

struct TwinCall {
  std::array<int, 3> Blocks;
  std::vector<std::byte> Parameters;
  /// It strides over its work, so it gets no more blocks than the GPU holds at once.
  bool IsReduction = false;
};

struct Case {
  const char *Name;
  /// These give the kernel's reduction, or 0. A null \p Function stands for the serial code.
  double (*CallCpp)(void *Function, const Problem &);
  TwinCall (*CallTwin)(const Problem &);
  /// Null if kernels.f90 does not have it.
  double (*CallFortran)(void *Function, const Problem &) = nullptr;
};

std::span<const Case> allCases();

} // namespace ferry::bench
