// What a kind of device gives the runtime. A plugin translates to its driver and holds no policy:
// it knows nothing of OpenMP, and pools and stages only what its driver cannot do without.
//
// Everything here may be called from any thread at any time, unless its comment says otherwise.
// A Plugin outlives its Devices, a Device its Modules and Streams, and a Module its Kernels.
#pragma once

#include <ferry/error.h>
#include <ferry/interval.h>

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace ferry::plugin {

enum class Vendor { Host, Nvidia, Amd, Unknown };

/// Device code, and what its headers say about it. The bytes outlive every Module made of them.
struct Image {
  std::span<const std::byte> Bytes;
  Vendor Target = Vendor::Unknown;
  /// As --offload-arch spells it, or a description where no device can run the image.
  std::string Arch;
  /// Some kernel recurses, or may, so the linker could not size its stack.
  bool HasUnboundedStack = false;
  /// Its LLVM IR, if it has any: all of the bytes, or a part of them.
  std::span<const std::byte> Ir = {};
  /// It is for the host device only because its build found no GPU.
  bool IsForWantOfGpu = false;

  /// Such an image is never given to a plugin.
  bool isOnlyIr() const { return !Ir.empty() && Ir.size() == Bytes.size(); }
};

/// What a GPU is there for, best first.
enum class Role { Compute, Display, Integrated };

struct DeviceInfo {
  std::string Name;
  std::string Arch;
  /// Arch, with the features that code can depend on, such as "gfx90a:sramecc+:xnack-".
  std::string TargetId;
  /// For a driver that assembles code: its API's version, and text that differs between builds.
  uint32_t DriverVersion = 0;
  std::string DriverBuild;
  Role Use = Role::Compute;
  /// Identifies the hardware across processes, whatever its number.
  std::string Uid;
  Vendor Maker = Vendor::Unknown;
  uint64_t MemoryBytes = 0;
  uint32_t ComputeUnits = 1;
  /// Zero for a device without a grid: its kernel is one call, which makes its own threads.
  uint32_t WarpSize = 0;
  uint32_t MaxBlocks = 1;
  /// Blocks times threads. Like MaxBlocks, it is for the first axis.
  uint64_t MaxGridThreads = UINT64_MAX;
  uint32_t MaxResidentThreads = 1;
  /// The rate of the device's steady counter.
  uint64_t ClockHz = 0;
  /// Whether copies are quicker, and never block, with MemoryKind::Pinned on the host's side.
  bool PrefersPinnedCopies = false;
  /// Whether kernels can use any host memory at its own address.
  bool ReachesPageableMemory = false;
  /// Whether it uses the host's page tables, and so copies any host memory at full speed.
  bool SharesPageTables = false;
  /// Whether its memory is the host's own, so that a copy would gain nothing.
  bool HasHostsMemory = false;
  /// Whether its streams finish each operation before they return.
  bool CompletesAtOnce = false;
};

/// The user's wishes; zero leaves a choice to the plugin.
struct DeviceLimits {
  size_t StackBytes = 0;
  size_t HeapBytes = 0;
  /// The most hardware queues, where streams share them.
  unsigned Queues = 0;
};

enum class MemoryKind {
  Device,
  /// Host memory that every device of the plugin can reach.
  Pinned,
  /// Memory that both the host and the device can address. Where pages can move, they go to the
  /// device.
  Managed,
};
inline constexpr size_t AllocationAlignment = 256;

/// What the caller knows about the host's side of a copy. Finding out may take a driver's lock.
enum class HostMemory { Unknown, Pinned };

struct Global {
  void *Address;
  size_t Bytes;
};

class Kernel {
public:
  virtual ~Kernel() = default;
  /// The largest block that this kernel can be launched with.
  uint32_t MaxThreads = 1;
  /// Some GPUs run warps of two widths. Zero stands for the device's own.
  uint32_t WarpSize = 0;
  /// How many of its threads the whole device holds at once.
  uint32_t ResidentThreads = 1;
  /// Empty where the driver does not say.
  std::optional<uint32_t> ParameterCount;
};

/// One loaded copy of an image, with globals of its own. Destroy it only when none of its kernels
/// is unfinished.
class Module {
public:
  virtual ~Module() = default;
  /// Empty if there is no such global.
  virtual Expected<std::optional<Global>> findGlobal(const std::string &Name) = 0;
  /// May wait for the device, so keep the result.
  virtual Expected<std::unique_ptr<Kernel>> findKernel(const std::string &Name) = 0;
};

struct Grid {
  std::array<uint32_t, 3> Blocks{1, 1, 1};
  std::array<uint32_t, 3> Threads{1, 1, 1};
  uint32_t DynamicSharedBytes = 0;
  /// For a device that is the CPU: the calling thread is unfit to run this kernel.
  bool AvoidsCallersThread = false;
  /// Likewise: the calling thread is the runtime's own, so it is not in the middle of ending.
  bool IsOnWorker = false;

  uint64_t blockCount() const { return uint64_t{Blocks[0]} * Blocks[1] * Blocks[2]; }
  uint64_t blockThreads() const { return uint64_t{Threads[0]} * Threads[1] * Threads[2]; }
};

class Device;
class ForeignStream;
class Stream;

/// A point in a stream's work, and the one notion of completion. Making one costs no driver call.
struct Ticket {
  Stream *On = nullptr;
  uint64_t Sequence = 0;
};

/// An in-order queue of work. Streams are unordered with one another.
///
/// Threads: one thread at a time enqueues; any thread may query or wait meanwhile. An enqueued
/// operation may run before the call returns or long after, so its host memory stays valid and
/// unchanged until its ticket is complete. It may not even start until somebody queries or waits
/// for it. Sizes are never zero.
class Stream {
public:
  virtual ~Stream() = default;

  virtual Error copyToDevice(void *To, const void *From, size_t Bytes, HostMemory Kind) = 0;
  virtual Error copyToHost(void *To, const void *From, size_t Bytes, HostMemory Kind) = 0;
  /// \p Source is this stream's device, or another open device of the same plugin.
  virtual Error copyFromDevice(void *To, Device &Source, const void *From, size_t Bytes) = 0;
  virtual Error fill(void *To, uint8_t Value, size_t Bytes) = 0;
  /// Every parameter is 8 bytes, and is copied before the call returns.
  virtual Error launch(Kernel &Code, const Grid &Shape, std::span<void *const> Parameters) = 0;
  /// As launch, for parameters of any size, laid out as a struct of them would be.
  virtual Error launchPacked(Kernel &Code, const Grid &Shape,
                             std::span<const std::byte> Parameters) = 0;
  /// Orders later work behind \p Other, a ticket of the same device, without blocking the host.
  virtual Error orderAfter(Ticket Other) = 0;
  /// Orders the later work of each of the two streams behind the other's earlier work, likewise.
  virtual Error join(ForeignStream &Other) = 0;
  /// Without this, whatever waits for the present tail may also wait for work that comes later.
  virtual Error mark() { return {}; }

  /// Never blocks.
  virtual Expected<bool> query(uint64_t Sequence) = 0;
  virtual Error wait(uint64_t Sequence) = 0;

  /// The copies and launches that follow extend \p Into, by the device's own timestamps. Null stops
  /// that. Their part is there once they are known to be complete and readTimes() has been called.
  /// Only the enqueuing thread calls these two.
  void timeInto(std::shared_ptr<Interval> Into) { Timed = std::move(Into); }
  virtual Error readTimes() { return {}; }

  /// Covers everything enqueued so far. Sequence numbers never restart.
  Ticket tail() { return {this, Submitted.load(std::memory_order_acquire)}; }
  /// How far queries and waits have seen the stream get. Makes no driver call.
  uint64_t completed() const { return Completed.load(std::memory_order_acquire); }
  bool knownComplete(uint64_t Sequence) const { return completed() >= Sequence; }

protected:
  /// Call once the driver has accepted an operation that may still be unfinished.
  void noteSubmitted() { Submitted.store(tail().Sequence + 1, std::memory_order_release); }
  void noteComplete(uint64_t Sequence) {
    uint64_t Seen = Completed.load(std::memory_order_relaxed);
    while (Seen < Sequence && !Completed.compare_exchange_weak(Seen, Sequence)) {
    }
  }

  std::shared_ptr<Interval> Timed;

private:
  std::atomic<uint64_t> Submitted{0};
  std::atomic<uint64_t> Completed{0};
};

/// A queue of the driver's that the program fills itself. Ferry puts none of its own work there.
/// Threads: one at a time.
class ForeignStream {
public:
  virtual ~ForeignStream() = default;
  virtual void *handle() const = 0;
  /// Waits for everything that has been put there.
  virtual Error finish() = 0;
};

/// What the driver calls a device. A handle that the driver does not have is empty.
struct ForeignHandles {
  std::optional<void *> Device, Context;
};

class Device {
public:
  virtual ~Device() = default;

  virtual const DeviceInfo &info() const = 0;
  /// Zero if the device cannot run \p Code; otherwise, the higher the better the match.
  virtual unsigned rank(const Image &Code) const = 0;

  /// Takes the device into use. It must succeed, on one thread, before anything below is called.
  virtual Error open(const DeviceLimits &Limits) = 0;

  virtual Expected<std::unique_ptr<Module>> load(const Image &Code) = 0;
  virtual Expected<std::unique_ptr<Stream>> makeStream() = 0;
  /// Has the driver make an image of its portable assembly, such as PTX. This takes long.
  virtual Expected<std::vector<std::byte>> assemble(const std::string &) {
    return Error(ErrorKind::Failed, "the device's driver has no assembler");
  }

  /// Uninitialized, and aligned to AllocationAlignment. \p Bytes is not zero.
  virtual Expected<void *> allocate(MemoryKind Kind, size_t Bytes) = 0;
  /// No unfinished work may use the memory. May wait for the whole device.
  virtual Error free(MemoryKind Kind, void *Address) = 0;

  /// Pins the program's own memory for every device of the plugin, and gives the address at which
  /// this one reaches it. Pinned ranges may not overlap.
  virtual Expected<void *> pin(void *Host, size_t Bytes) = 0;
  /// \p Host is the start of a pinned range, which no unfinished work uses.
  virtual Error unpin(void *Host) = 0;
  /// Whether kernels can use this host memory at its own address.
  virtual bool canAccess(const void *Host, size_t Bytes) = 0;
  /// False for plain host memory, which a copy may not take for the device's.
  virtual bool isDriverMemory(const void *Address) = 0;
  /// The allocation of the driver's that holds \p Address, whoever has made it.
  virtual std::optional<Global> allocationAround(const void * /*Address*/) { return std::nullopt; }
  /// Whether a kernel's fast atomics work there. On some GPUs they do nothing in memory that is
  /// coherent with the host.
  virtual bool takesFastAtomics(const void *) { return true; }

  /// Good for as long as the device lasts.
  virtual ForeignHandles foreignHandles() = 0;
  virtual Expected<std::unique_ptr<ForeignStream>> makeForeignStream() = 0;
};

class Plugin {
public:
  virtual ~Plugin() = default;

  virtual const char *name() const = 0;
  virtual Vendor vendor() const = 0;
  /// Loads the driver's library, so that it outlasts the program's exit handlers. A process may
  /// still fork or choose its GPUs afterwards, unless \p Starts. This may run under the loader's
  /// lock, so it waits for no other thread; findDevices reports any failure.
  virtual void loadEarly(bool /*Starts*/) {}
  /// Does all that takes the loader's lock, for a caller that is about to call findDevices under a
  /// lock of its own. That reports any failure.
  virtual void start() {}
  /// Loads the driver and lists its devices; call it once. If there are none, the error says why.
  virtual Expected<std::vector<std::unique_ptr<Device>>> findDevices() = 0;
  /// Empty until findDevices has reached a driver.
  virtual std::string driverVersion() const = 0;
  /// The library that findDevices has loaded, even if that then gave no device. Else empty.
  virtual std::string driverFile() const { return {}; }
};

} // namespace ferry::plugin
