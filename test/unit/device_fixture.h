// An open device with a stream, for tests that drive a plugin directly.
#pragma once

#include "runtime/image/images.h"
#include "test/unit/conformance_images.h"
#include "test/unit/outcome.h"

#include <algorithm>
#include <numeric>

namespace ferry::plugin {

using test::conformanceImages;
using test::must;
using test::succeeded;

class DeviceFixture : public testing::Test {
protected:
  static constexpr size_t Length = 256, Bytes = Length * sizeof(long);
  static constexpr HostMemory Unknown = HostMemory::Unknown;

  void start(Device &Subject, const DeviceLimits &Limits = {}) {
    Target = &Subject;
    ASSERT_OK(Target->open(Limits));
    Queue = must(Target->makeStream());
  }

  void TearDown() override {
    if (Queue)
      ASSERT_OK(finish(*Queue));
    Queue.reset();
    for (auto [Owner, Kind, Address] : Allocations)
      ASSERT_OK(Owner->free(Kind, Address));
  }

  long *allocate(MemoryKind Kind, Device *Owner = nullptr, size_t Size = Bytes) {
    Owner = Owner ? Owner : Target;
    void *Address = must(Owner->allocate(Kind, Size));
    Allocations.emplace_back(Owner, Kind, Address);
    return static_cast<long *>(Address);
  }

  /// Pinned memory that holds 0, 1, 2 and so on.
  long *counting() {
    long *Data = allocate(MemoryKind::Pinned);
    std::iota(Data, Data + Length, 0);
    return Data;
  }

  std::unique_ptr<Module> load() {
    std::vector<Image> Images;
    std::ranges::transform(conformanceImages(), std::back_inserter(Images), identifyImage);
    std::vector<const Image *> Usable = imagesFor(*Target, Images);
    if (Usable.empty())
      throw std::runtime_error(explainMismatch(Target->info(), Images, /*JitIsOn=*/false));
    return must(Target->load(*Usable.front()));
  }

  static Error finish(Stream &On) { return On.wait(On.tail().Sequence); }

  static Error launch(Stream &On, Kernel &Code, void *First, const std::vector<long> &Rest = {},
                      const Grid &Shape = {}) {
    std::vector<void *> Parameters{First};
    for (long Value : Rest)
      Parameters.push_back(reinterpret_cast<void *>(Value));
    Error Result = On.launch(Code, Shape, Parameters);
    std::ranges::fill(Parameters, nullptr); // They must have been copied by now.
    return Result;
  }

  /// Through pageable memory.
  std::vector<long> read(const void *From, size_t Count = Length) {
    std::vector<long> Data(Count);
    EXPECT_TRUE(succeeded(Queue->copyToHost(Data.data(), From, Count * sizeof(long), Unknown)));
    EXPECT_TRUE(succeeded(finish(*Queue)));
    return Data;
  }

  Device *Target = nullptr;
  std::unique_ptr<Stream> Queue;
  std::vector<std::tuple<Device *, MemoryKind, void *>> Allocations;
};

} // namespace ferry::plugin
