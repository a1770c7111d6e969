#include "plugins/amdgpu/foreign_queue.h"

#include "plugins/amdgpu/stream_resources.h"
#include "support/spin_lock.h"

namespace ferry::plugin::amdgpu {
namespace {

class ForeignQueue final : public ForeignStream {
public:
  ForeignQueue(const Agent &Gpu, Faults &Log) : Gpu(Gpu), Log(Log), Signals(Gpu.Hsa) {}
  Error open() { return Ring.open(Gpu, Log); }

  void *handle() const override { return Ring.raw(); }
  Queue &ring() { return Ring; }

  Error finish() override {
    FERRY_TRY(Gpu.Hsa.refuseForkedChild());
    Expected<Signal *> Done = Signals.idle();
    if (!Done)
      return Done.takeError();
    for (Backoff ForRoom; !Log.any() && !Ring.tryMarkEnd((*Done)->Raw);)
      ForRoom.pause();
    while (!Log.any())
      if (sleepBriefly(Gpu, **Done))
        return {};
    return Log.report();
  }

private:
  const Agent &Gpu;
  Faults &Log;
  SignalPool Signals;
  Queue Ring;
};

} // namespace

Expected<std::unique_ptr<ForeignStream>> makeForeignQueue(const Agent &Gpu, Faults &Log) {
  FERRY_TRY(Gpu.Hsa.refuseForkedChild());
  auto Made = std::make_unique<ForeignQueue>(Gpu, Log);
  FERRY_TRY(Made->open());
  return std::move(Made);
}

Queue &ringOf(ForeignStream &Made) { return static_cast<ForeignQueue &>(Made).ring(); }

} // namespace ferry::plugin::amdgpu
