// The contenders that call a function for each kernel.
#include "support/errors.h"
#include "utils/bench/kernels/contenders.h"

#include <cstring>
#include <deque>
#include <dlfcn.h>
#include <omp.h>

namespace ferry::bench {
namespace {

/// It is never closed, and neither is the OpenMP runtime that comes with it.
class Library {
public:
  explicit Library(const std::string &Path) : Handle(dlopen(Path.c_str(), RTLD_NOW)) {
    if (!Handle)
      fatal(failure("{}", dlerror()));
  }

  template <typename T = void> T *find(const std::string &Name) const {
    void *Found = dlsym(Handle, Name.c_str());
    if (!Found)
      fatal(failure("{}", dlerror()));
    return reinterpret_cast<T *>(Found);
  }

private:
  void *Handle;
};

class Serial : public Contender {
public:
  void *allocate(size_t Bytes) override { return Arrays.emplace_back(Bytes).data(); }
  void copyIn(void *To, const void *From, size_t Bytes) override { std::memcpy(To, From, Bytes); }
  void copyOut(void *To, const void *From, size_t Bytes) override { std::memcpy(To, From, Bytes); }
  double run(const Case &Kernel, const Problem &Operands) override {
    return Kernel.CallCpp(nullptr, Operands);
  }

private:
  std::deque<std::vector<std::byte>> Arrays;
};

/// Its kernels map the host's arrays themselves.
class Fortran final : public Serial {
public:
  explicit Fortran(const std::string &Path) : Code(Path) {}

  double run(const Case &Kernel, const Problem &Operands) override {
    if (!Kernel.CallFortran)
      fatal(failure("kernels.f90 has no {}", Kernel.Name));
    return Kernel.CallFortran(Code.find(format("{}_", Kernel.Name)), Operands);
  }
  int firstIndex() const override { return 1; }

private:
  Library Code;
};

#define ROUTINE(Name) Code.find<decltype(Name)>(#Name)

class OpenMp final : public Contender {
public:
  explicit OpenMp(const std::string &Path) : Code(Path) {}

  void *allocate(size_t Bytes) override {
    void *Memory = ROUTINE(omp_target_alloc)(Bytes, Gpu);
    if (!Memory)
      fatal(failure("the device has no room for {} bytes", Bytes));
    return Memory;
  }
  void copyIn(void *To, const void *From, size_t Bytes) override {
    copy(To, Gpu, From, Host, Bytes);
  }
  void copyOut(void *To, const void *From, size_t Bytes) override {
    copy(To, Host, From, Gpu, Bytes);
  }
  double run(const Case &Kernel, const Problem &Operands) override {
    return Kernel.CallCpp(Code.find(Kernel.Name), Operands);
  }

private:
  void copy(void *To, int ToDevice, const void *From, int FromDevice, size_t Bytes) const {
    if (ROUTINE(omp_target_memcpy)(To, From, Bytes, 0, 0, ToDevice, FromDevice))
      fatal(failure("a copy of {} bytes failed", Bytes));
  }

  Library Code;
  const int Gpu = ROUTINE(omp_get_default_device)(), Host = ROUTINE(omp_get_initial_device)();
};

} // namespace

std::unique_ptr<Contender> makeSerial() { return std::make_unique<Serial>(); }

std::unique_ptr<Contender> makeOpenMp(const std::string &Library) {
  return std::make_unique<OpenMp>(Library);
}

std::unique_ptr<Contender> makeFortran(const std::string &Library) {
  return std::make_unique<Fortran>(Library);
}

} // namespace ferry::bench
