// The forms in which the benchmark's kernels run. Any failure ends the program.
#pragma once

#include "utils/bench/kernels/cases.h"

#include <memory>
#include <string>

namespace ferry::bench {

class Contender {
public:
  virtual ~Contender() = default;

  /// Memory for its kernels, which lasts as long as the process.
  virtual void *allocate(size_t Bytes) = 0;
  virtual void copyIn(void *To, const void *From, size_t Bytes) = 0;
  virtual void copyOut(void *To, const void *From, size_t Bytes) = 0;
  /// Waits for the kernel, and gives its reduction or 0.
  virtual double run(const Case &Kernel, const Problem &Operands) = 0;
  /// The index of an array's first element.
  virtual int firstIndex() const { return 0; }
};

std::unique_ptr<Contender> makeSerial();
/// \p Library is a shared library of kernels.cpp, or of kernels.f90.
std::unique_ptr<Contender> makeOpenMp(const std::string &Library);
std::unique_ptr<Contender> makeFortran(const std::string &Library);
/// Takes the first GPU that runs one of \p Images, which are of kernels.cu.
std::unique_ptr<Contender> makeTwins(const std::vector<std::string> &Images);

} // namespace ferry::bench
