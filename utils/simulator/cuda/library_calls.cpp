#include "utils/simulator/cuda/library_calls.h"

#include "utils/simulator/common/tool.h"
#include "utils/simulator/cuda/driver.h"
#include "utils/simulator/engine/places.h"
#include "utils/simulator/engine/services.h"
#include "utils/simulator/engine/settings.h"

using namespace ferry::sim;
using namespace ferry::sim::cuda;

namespace {

/// The system's BLAS runs on this thread's stack, which is many times as large.
constexpr uint32_t StackBytes = 128 << 10;

struct Job final : DeviceAccess {
  void read(void *To, const void *From, size_t Bytes) override {
    readBytes(At, To, reinterpret_cast<uint64_t>(From), Bytes);
  }
  void write(void *To, const void *From, size_t Bytes) override {
    writeBytes(At, reinterpret_cast<uint64_t>(To), From, Bytes);
  }

  Site At;
  std::function<void(DeviceAccess &)> Work;
};

void runJob(const std::byte *Arguments) {
  Job *Own = nullptr;
  std::memcpy(static_cast<void *>(&Own), Arguments, sizeof(void *));
  Own->Work(*Own);
}

/// \p Caller is "file:line", or empty.
Frame frameOf(const char *Routine, const std::string &Caller) {
  const size_t Colon = Caller.rfind(':');
  if (Colon == std::string::npos)
    return {Routine};
  return {fmt::format("call of {}", Routine), "", Caller.substr(0, Colon),
          static_cast<uint32_t>(parseNumber(Caller.substr(Colon + 1)).value_or(0))};
}

} // namespace

CUresult cuFerryEnqueueLibraryCall(CUstream Handle, const LibraryCall &Wanted) {
  const std::string Caller = tool() ? tool()->hostPlace() : "";
  return enter(Wanted.Name, [&](Call &C) {
    C.context();
    const std::shared_ptr<CudaStream> S = C.stream(Handle);
    for (const auto &[Pointer, Bytes, IsWritten] : Wanted.Operands) {
      const auto Address = reinterpret_cast<uint64_t>(Pointer);
      if (const std::shared_ptr<Allocation> A = C.D.Memory.find(Address))
        C.noteUse(*S, *A, {Address, Address + Bytes}, IsWritten, Wanted.Name, Caller);
    }
    const auto Own = std::make_shared<Job>();
    Own->At.Place = numberPlace(frameOf(Wanted.Name, Caller), 0);
    Own->Work = Wanted.Work;

    Launch L;
    L.Id = nextNumber(Numbered::Launch);
    L.Name = Wanted.Name;
    L.Entry = runJob;
    L.Closure = Own;
    const auto Argument = std::bit_cast<std::array<std::byte, sizeof(void *)>>(Own.get());
    L.Parameters.assign(Argument.begin(), Argument.end());
    L.Grid = L.BlockSize = {1, 1, 1};
    L.WarpSize = WarpSize;
    L.StackBytes = StackBytes;
    C.submit(S, std::move(L));
  });
}

CUresult cuFerryCompleteEvent(CUevent Handle) {
  return enter(__func__, [&](Call &C) { C.event(Handle)->Work = Clock(); });
}
