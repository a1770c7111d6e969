// The CPU as a device, with its own copies of mapped data.
#include "plugins/host/host_module.h"
#include "plugins/host/runner.h"
#include "plugins/plugins.h"
#include "support/errors.h"

#include <cstdlib>
#include <cstring>
#include <unistd.h>

namespace ferry::plugin {
namespace host {
namespace {

/// Does each operation before it returns. Nothing is ever outstanding, so
/// its tail stays at the sequence number that is complete from the start.
class HostStream final : public Stream {
public:
  Error copyToDevice(void *To, const void *From, size_t Bytes, HostMemory) override {
    return copy(To, From, Bytes);
  }
  Error copyToHost(void *To, const void *From, size_t Bytes, HostMemory) override {
    return copy(To, From, Bytes);
  }
  Error copyFromDevice(void *To, Device &, const void *From, size_t Bytes) override {
    return copy(To, From, Bytes);
  }
  Error fill(void *To, uint8_t Value, size_t Bytes) override {
    return perform([&] {
      std::memset(To, Value, Bytes);
      return Error();
    });
  }
  Error launch(Kernel &Code, const Grid &Shape, std::span<void *const> Parameters) override {
    if (Shape.DynamicSharedBytes)
      return failure("the host device has no dynamic shared memory; run this region on a GPU, or "
                     "on a simulated one");
    return perform([&] {
      if (!Shape.AvoidsCallersThread)
        if (Expected<bool> Ran = callKernel(Code, Parameters, !Shape.IsOnWorker); !Ran || *Ran)
          return Ran.takeError();
      return Elsewhere.run([&] { return callKernel(Code, Parameters, false).takeError(); });
    });
  }
  Error launchPacked(Kernel &, const Grid &, std::span<const std::byte>) override {
    return failure("the host device cannot run a kernel written for a grid; run it on a GPU, or on "
                   "a simulated one");
  }
  Error orderAfter(Ticket) override { return {}; }
  Error join(ForeignStream &) override { return {}; }
  Expected<bool> query(uint64_t) override { return true; }
  Error wait(uint64_t) override { return {}; }

private:
  template <typename Function> Error perform(Function &&Work) {
    if (!Timed) [[likely]]
      return Work();
    // A kernel may use this stream itself.
    const std::shared_ptr<Interval> Into = std::exchange(Timed, nullptr);
    const uint64_t Start = steadyNow();
    Error Result = Work();
    Into->cover(Start, steadyNow());
    Timed = Into;
    return Result;
  }

  Error copy(void *To, const void *From, size_t Bytes) {
    return perform([&] {
      std::memcpy(To, From, Bytes);
      return Error();
    });
  }

  Runner Elsewhere;
};

class HostDevice final : public Device {
public:
  explicit HostDevice(unsigned Index) {
    Info.Name = "CPU";
    Info.Arch = "host";
    Info.Uid = format("host-{}", Index);
    Info.Maker = Vendor::Host;
    Info.MemoryBytes = static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
    Info.ComputeUnits = sysconf(_SC_NPROCESSORS_ONLN);
    Info.ReachesPageableMemory = true;
    Info.CompletesAtOnce = true;
  }

  const DeviceInfo &info() const override { return Info; }
  unsigned rank(const Image &Code) const override { return Code.Target == Vendor::Host; }
  // Kernels use the calling thread's stack and the process's heap.
  Error open(const DeviceLimits &) override { return {}; }

  Expected<std::unique_ptr<Module>> load(const Image &Code) override { return loadModule(Code); }
  Expected<std::unique_ptr<Stream>> makeStream() override { return std::make_unique<HostStream>(); }

  Expected<void *> allocate(MemoryKind, size_t Bytes) override {
    void *Address = nullptr;
    if (posix_memalign(&Address, AllocationAlignment, Bytes) != 0)
      return Error(ErrorKind::OutOfMemory, "posix_memalign: out of memory");
    return Address;
  }
  Error free(MemoryKind, void *Address) override {
    std::free(Address);
    return {};
  }

  // All host memory is within its reach already.
  Expected<void *> pin(void *Host, size_t) override { return Host; }
  Error unpin(void *) override { return {}; }
  bool canAccess(const void *, size_t) override { return true; }
  bool isDriverMemory(const void *) override { return false; }

  ForeignHandles foreignHandles() override { return {}; }
  Expected<std::unique_ptr<ForeignStream>> makeForeignStream() override {
    return failure("the host device has no driver, and so no streams to hand out");
  }

private:
  DeviceInfo Info;
};

class HostPlugin final : public Plugin {
public:
  explicit HostPlugin(unsigned Count) : Count(Count) {}

  const char *name() const override { return "host"; }
  Vendor vendor() const override { return Vendor::Host; }
  std::string driverVersion() const override { return {}; }

  Expected<std::vector<std::unique_ptr<Device>>> findDevices() override {
    if (Count == 0)
      return failure("turned off by FERRY_HOST_DEVICES=0");
    std::vector<std::unique_ptr<Device>> Devices;
    Devices.reserve(Count);
    for (unsigned Index = 0; Index < Count; ++Index)
      Devices.push_back(std::make_unique<HostDevice>(Index));
    return Devices;
  }

private:
  unsigned Count;
};

} // namespace
} // namespace host

std::unique_ptr<Plugin> makeHostPlugin(unsigned Devices) {
  return std::make_unique<host::HostPlugin>(Devices);
}

} // namespace ferry::plugin
