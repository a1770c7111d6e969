// Runs the kernels of a code object on the engine, one at a time, as a driver would.
#pragma once

#include "utils/simulator/hsa/amdgcn_dialect.h"

#include <gtest/gtest.h>

#include <source_location>

namespace ferry::sim::test {

inline constexpr int Junk = static_cast<int>(0xdbdbdbdb);

/// One way in which the kernels are compiled.
struct Build {
  const char *Name, *Processor;
  uint32_t WaveSize;
};
inline constexpr Build Wave64{"gfx90a", "gfx90a", 64}, Wave32{"gfx1100", "gfx1100", 32},
    Unoptimized{"unoptimized", "gfx90a", 64};

inline std::ostream &operator<<(std::ostream &Out, const Build &B) { return Out << B.Name; }

struct Shape {
  Dim3 Items{1, 1, 1}, Group{1, 1, 1};
  uint32_t DynamicLdsBytes = 0;
  uint32_t DynamicStackBytes = 1024;
};
inline Shape groups(uint32_t Count, uint32_t Size) { return {{Count * Size, 1, 1}, {Size, 1, 1}}; }

/// Empty if the kernel ran to its end. One that only spins has a fault of the kind Deadlock.
using Outcome = std::optional<Fault>;

class Bench : public testing::TestWithParam<Build> {
protected:
  void load(const std::string &Kernels);

  static uint32_t waveSize() { return GetParam().WaveSize; }

  /// Zeroed memory that both the test and kernels can use.
  template <typename T = int> T *words(size_t Count = 1) {
    return reinterpret_cast<T *>(allocate(MemoryKind::Pinned, Count * sizeof(T)).Data.get());
  }
  int readVariable(const std::string &Name) const;

  template <typename... Arguments>
  Outcome attempt(const std::string &Kernel, const Shape &S, Arguments... Values) {
    return dispatch(Kernel, S, {std::as_bytes(std::span(&Values, 1))...});
  }
  template <typename... Arguments>
  void run(const std::string &Kernel, const Shape &S, Arguments... Values) {
    if (Outcome Failure = attempt(Kernel, S, Values...))
      ADD_FAILURE() << Failure->Text;
  }

  /// \p Pattern is a regular expression for a part of the report.
  static void expectFault(FaultKind Kind, const std::string &Pattern, const Outcome &Actual,
                          std::source_location At = std::source_location::current());

private:
  Allocation &allocate(MemoryKind Kind, uint64_t Bytes, uint64_t Alignment = 256);
  Outcome dispatch(const std::string &Name, const Shape &S,
                   const std::vector<std::span<const std::byte>> &Arguments);

  Domain Home;
  std::shared_ptr<Program> Code;
  /// The 64 bytes of each kernel's descriptor.
  std::map<std::string, std::string> Descriptors;
  std::shared_ptr<Timeline> Line = std::make_shared<Timeline>();
};

template <typename T> std::vector<T> listOf(const T *First, size_t Count) {
  return {First, First + Count};
}

} // namespace ferry::sim::test
