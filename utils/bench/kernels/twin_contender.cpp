// Launches the hand-written kernels through Ferry's plugins, which only translate to the drivers.
#include "plugins/plugins.h"
#include "runtime/image/images.h"
#include "support/errors.h"
#include "support/files.h"
#include "support/order.h"
#include "utils/bench/kernels/contenders.h"

#include <algorithm>
#include <map>

namespace ferry::bench {
namespace {

using namespace plugin;

void must(const Error &Result) {
  if (Result)
    fatal(Result);
}

template <typename T> T must(Expected<T> Result) {
  must(Result.error());
  return std::move(*Result);
}

class Twins final : public Contender {
public:
  explicit Twins(const std::vector<std::string> &Paths) {
    std::vector<Image> Images;
    Images.reserve(Paths.size());
    for (const std::string &Path : Paths)
      Images.push_back(identifyImage(Files.emplace_back(must(MappedFile::open(Path))).bytes()));
    const Image &Chosen = chooseGpu(Images);
    must(Gpu->open({}));
    Code = must(Gpu->load(Chosen));
    Queue = must(Gpu->makeStream());
    Pinned = static_cast<double *>(must(Gpu->allocate(MemoryKind::Pinned, sizeof *Pinned)));
  }

  void *allocate(size_t Bytes) override { return must(Gpu->allocate(MemoryKind::Device, Bytes)); }
  void copyIn(void *To, const void *From, size_t Bytes) override {
    must(Queue->copyToDevice(To, From, Bytes, HostMemory::Unknown));
    wait();
  }
  void copyOut(void *To, const void *From, size_t Bytes) override {
    must(Queue->copyToHost(To, From, Bytes, HostMemory::Unknown));
    wait();
  }

  double run(const Case &Twin, const Problem &Operands) override {
    std::unique_ptr<Kernel> &Entry = Kernels[Twin.Name];
    if (!Entry)
      Entry = must(Code->findKernel(Twin.Name));
    const TwinCall Call = Twin.CallTwin(Operands);
    Grid Shape{.Threads = {TwinThreads, 1, 1}};
    std::ranges::copy(Call.Blocks, Shape.Blocks.begin());
    *Pinned = 0;
    if (Call.IsReduction) {
      Shape.Blocks[0] = std::min(Shape.Blocks[0], Entry->ResidentThreads / TwinThreads);
      must(Queue->fill(Operands.Result, 0, sizeof *Pinned));
    }
    must(Queue->launchPacked(*Entry, Shape, Call.Parameters));
    if (Call.IsReduction)
      must(Queue->copyToHost(Pinned, Operands.Result, sizeof *Pinned, HostMemory::Pinned));
    wait();
    return *Pinned;
  }

private:
  /// Like the runtime, it prefers a GPU that is there for computing.
  const Image &chooseGpu(std::span<const Image> Images) {
    for (std::unique_ptr<Plugin> &Kind : makeGpuPlugins())
      if (Kind->vendor() == Images.front().Target)
        Driver = std::move(Kind);
    if (!Driver)
      fatal(failure("Ferry has no plugin for {}", listArchitectures(Images)));
    std::vector<std::unique_ptr<Device>> Found = must(Driver->findDevices());
    sortStably(Found, [](const auto &Each) { return Each->info().Use; });
    for (std::unique_ptr<Device> &Each : Found)
      if (const std::vector<const Image *> Fitting = imagesFor(*Each, Images); !Fitting.empty()) {
        Gpu = std::move(Each);
        return *Fitting.front();
      }
    fatal(failure("no GPU runs the twins for {}", listArchitectures(Images)));
  }

  void wait() { must(Queue->wait(Queue->tail().Sequence)); }

  std::vector<MappedFile> Files;
  std::unique_ptr<Plugin> Driver;
  std::unique_ptr<Device> Gpu;
  std::unique_ptr<Module> Code;
  std::map<std::string_view, std::unique_ptr<Kernel>> Kernels;
  std::unique_ptr<Stream> Queue;
  double *Pinned = nullptr;
};

} // namespace

std::unique_ptr<Contender> makeTwins(const std::vector<std::string> &Images) {
  return std::make_unique<Twins>(Images);
}

} // namespace ferry::bench
