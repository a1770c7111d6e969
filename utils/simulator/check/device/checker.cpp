#include "utils/simulator/check/device/checker.h"

#include "utils/simulator/check/device/effective_loads.h"
#include "utils/simulator/check/device/host_side.h"
#include "utils/simulator/check/device/instrumentation.h"
#include "utils/simulator/check/device/launches.h"
#include "utils/simulator/check/device/services.h"
#include "utils/simulator/engine/instrumenter.h"
#include "utils/simulator/engine/settings.h"

namespace ferry::sim::check {
namespace {

class DeviceChecker final : public Monitor, Instrumenter {
public:
  DeviceChecker() {
    Access = checkedAccess;
    Fence = fence;
    AnnounceBarrier = announceBarrier;
  }

  void noteFresh(const Allocation &A) override { check::noteFresh(A); }
  void noteFreed(const Allocation &A) override { check::noteFreed(A); }
  std::shared_ptr<const LaunchMonitor> watchLaunch(const Launch &What, int Device, Ticket Self,
                                                   const Clock &Before) override {
    return admitLaunch(What, Device, Self, Before);
  }
  const Instrumenter &instrumenter() const override { return *this; }

private:
  bool watches(const llvm::Value *Pointer) const override { return isChecked(Pointer); }
  uint32_t orderingOf(const llvm::Instruction &I, const Dialect &Vendor) const override {
    return check::orderingOf(I, Vendor);
  }
  llvm::DenseSet<const llvm::Instruction *> findEffectiveLoads(llvm::Function &F) const override {
    return check::findEffectiveLoads(F);
  }
  void instrument(llvm::Function &F, llvm::ArrayRef<llvm::Instruction *> Original,
                  SiteTable &Table) const override {
    check::instrument(F, Original, Table);
  }
};

} // namespace

void install(AddressSpace &Memory, Scheduler &Work) {
  if (!settings().Checks)
    return;
  Checker = new DeviceChecker;
  offerToTool(Memory, Work);
}

} // namespace ferry::sim::check
