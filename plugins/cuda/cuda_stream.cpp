#include "plugins/cuda/cuda_stream.h"

#include "plugins/cuda/cuda_device.h"
#include "plugins/cuda/cuda_module.h"
#include "plugins/cuda/event_timer.h"
#include "plugins/cuda/marks.h"
#include "plugins/cuda/pageable_copier.h"

namespace ferry::plugin::cuda {
namespace {

class CudaStream final : public Stream {
public:
  CudaStream(const Context &In, CUstream Raw, bool StagesLargeCopies)
      : In(In), Raw(Raw), Pageable(In, Raw, StagesLargeCopies), Timer(In, Raw), Points(In, Raw) {}
  ~CudaStream() override {
    if (Link)
      warnOnFailure(FERRY_CUDA_IN(In, cuEventDestroy, Link));
    warnOnFailure(FERRY_CUDA_IN(In, cuStreamDestroy, Raw));
  }

  Error copyToDevice(void *To, const void *From, size_t Bytes, HostMemory Kind) override {
    return submit([&] {
      if (Kind == HostMemory::Unknown && Pageable.suits(From, Bytes))
        return Pageable.toDevice(To, From, Bytes);
      return FERRY_CUDA(In.Cuda, cuMemcpyHtoDAsync, devicePointer(To), From, Bytes, Raw);
    });
  }

  Error copyToHost(void *To, const void *From, size_t Bytes, HostMemory Kind) override {
    return submit([&] {
      if (Kind == HostMemory::Unknown && Pageable.suits(To, Bytes))
        return Pageable.toHost(To, From, Bytes);
      return FERRY_CUDA(In.Cuda, cuMemcpyDtoHAsync, To, devicePointer(From), Bytes, Raw);
    });
  }

  Error copyFromDevice(void *To, Device &Source, const void *From, size_t Bytes) override {
    CUcontext Other = static_cast<CudaDevice &>(Source).context().Raw;
    if (Other == In.Raw)
      return submit([&] {
        return FERRY_CUDA(In.Cuda, cuMemcpyDtoDAsync, devicePointer(To), devicePointer(From), Bytes,
                          Raw);
      });
    return submit([&] {
      return FERRY_CUDA(In.Cuda, cuMemcpyPeerAsync, devicePointer(To), In.Raw, devicePointer(From),
                        Other, Bytes, Raw);
    });
  }

  Error fill(void *To, uint8_t Value, size_t Bytes) override {
    return submit(
        [&] { return FERRY_CUDA(In.Cuda, cuMemsetD8Async, devicePointer(To), Value, Bytes, Raw); });
  }

  Error launch(Kernel &Code, const Grid &Shape, std::span<void *const> Parameters) override {
    return launchPacked(Code, Shape, std::as_bytes(Parameters));
  }

  Error launchPacked(Kernel &Code, const Grid &Shape,
                     std::span<const std::byte> Parameters) override {
    auto &Target = static_cast<CudaKernel &>(Code);
    FERRY_TRY(Target.allowDynamicShared(Shape.DynamicSharedBytes));
    // The driver takes too few bytes without a word, but not the padding at a struct's end.
    size_t Bytes = Target.ParameterBytes.value_or(Parameters.size());
    if (Bytes > Parameters.size()) [[unlikely]]
      return failure("the kernel takes {} bytes of parameters, not {}", Bytes, Parameters.size());
    std::array<void *, 5> Packed{CU_LAUNCH_PARAM_BUFFER_POINTER,
                                 const_cast<std::byte *>(Parameters.data()),
                                 CU_LAUNCH_PARAM_BUFFER_SIZE, &Bytes, CU_LAUNCH_PARAM_END};
    const std::array<uint32_t, 3> &Blocks = Shape.Blocks, &Threads = Shape.Threads;
    return submit([&] {
      return FERRY_CUDA(In.Cuda, cuLaunchKernel, Target.Function, Blocks[0], Blocks[1], Blocks[2],
                        Threads[0], Threads[1], Threads[2], Shape.DynamicSharedBytes, Raw, nullptr,
                        Bytes ? Packed.data() : nullptr);
    });
  }

  Error orderAfter(Ticket Other) override {
    if (Other.On == this || Other.On->knownComplete(Other.Sequence))
      return {};
    return submit([&] {
      Expected<Marks::Mark> Point = static_cast<CudaStream *>(Other.On)->cover(Other.Sequence);
      return Point ? FERRY_CUDA(In.Cuda, cuStreamWaitEvent, Raw, Point->Event.get(), 0)
                   : Point.takeError();
    });
  }

  Error join(ForeignStream &Other) override {
    auto *const Foreign = static_cast<CUstream>(Other.handle());
    return submit([&]() -> Error {
      if (!Link)
        FERRY_TRY(FERRY_CUDA(In.Cuda, cuEventCreate, &Link, CU_EVENT_DISABLE_TIMING));
      // A wait binds to the latest record, so one event serves every time.
      for (const auto [First, Second] : {std::pair{Foreign, Raw}, {Raw, Foreign}}) {
        FERRY_TRY(FERRY_CUDA(In.Cuda, cuEventRecord, Link, First));
        FERRY_TRY(FERRY_CUDA(In.Cuda, cuStreamWaitEvent, Second, Link, 0));
      }
      return {};
    });
  }

  Error mark() override {
    if (knownComplete(tail().Sequence))
      return {};
    return In.run([&] { return cover(tail().Sequence).takeError(); });
  }

  Expected<bool> query(uint64_t Sequence) override {
    if (knownComplete(Sequence))
      return true;
    FERRY_TRY(In.run([&]() -> Error {
      Expected<Marks::Mark> Point = cover(Sequence);
      if (Point)
        Point = Points.lastPassed(*Point);
      // Only a wait delivers what kernels have printed. This one is over already.
      return Point && Point->Event ? waitFor(*Point) : Point.takeError();
    }));
    return knownComplete(Sequence);
  }

  Error wait(uint64_t Sequence) override {
    if (knownComplete(Sequence))
      return {};
    // Read first: the wait says nothing of what is enqueued while it lasts.
    const uint64_t Covered = tail().Sequence;
    if (const Marks::Mark Point = Points.find(Sequence); Point.Event)
      return In.run([&] { return waitFor(Point); });
    FERRY_TRY(FERRY_CUDA_IN(In, cuStreamSynchronize, Raw));
    noteComplete(Covered);
    return {};
  }

  Error readTimes() override {
    return Timer.hasUnread() ? In.run([&] { return Timer.read(completed()); }) : Error();
  }

private:
  // These two need the context to be current.
  Expected<Marks::Mark> cover(uint64_t Sequence) {
    return Points.findOrRecord(Sequence, tail().Sequence, completed());
  }
  Error waitFor(const Marks::Mark &Point) {
    FERRY_TRY(FERRY_CUDA(In.Cuda, cuEventSynchronize, Point.Event.get()));
    noteComplete(Point.Sequence);
    return {};
  }

  template <typename Function> Error submit(Function &&Enqueue) {
    return In.run([&]() -> Error {
      if (Timed) [[unlikely]]
        FERRY_TRY(Timer.start());
      Error Result = Enqueue();
      if (Timed && !Result) [[unlikely]]
        Result = Timer.stop(tail().Sequence + 1, Timed);
      // After a failure too, since a part of the work may be on its way.
      noteSubmitted();
      return Result;
    });
  }

  const Context &In;
  CUstream Raw;
  PageableCopier Pageable;
  EventTimer Timer;
  Marks Points;
  /// Carries a join. Only the enqueuing thread touches it.
  CUevent Link = nullptr;
};

class CudaForeignStream final : public ForeignStream {
public:
  CudaForeignStream(const Context &In, CUstream Raw) : In(In), Raw(Raw) {}
  ~CudaForeignStream() override { warnOnFailure(FERRY_CUDA_IN(In, cuStreamDestroy, Raw)); }

  void *handle() const override { return Raw; }
  Error finish() override { return FERRY_CUDA_IN(In, cuStreamSynchronize, Raw); }

private:
  const Context &In;
  CUstream Raw;
};

template <typename Interface, typename Made>
Expected<std::unique_ptr<Interface>> make(const Context &In, auto... More) {
  CUstream Raw = nullptr;
  // A blocking stream would wait for whatever CUDA libraries put in the default one.
  FERRY_TRY(FERRY_CUDA_IN(In, cuStreamCreate, &Raw, CU_STREAM_NON_BLOCKING));
  return std::make_unique<Made>(In, Raw, More...);
}

} // namespace

Expected<std::unique_ptr<Stream>> makeStream(const Context &In, bool StagesLargeCopies) {
  return make<Stream, CudaStream>(In, StagesLargeCopies);
}

Expected<std::unique_ptr<ForeignStream>> makeForeignStream(const Context &In) {
  return make<ForeignStream, CudaForeignStream>(In);
}

} // namespace ferry::plugin::cuda
