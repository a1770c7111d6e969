// The cases of overheads.c and throughput.c, written directly on the CUDA Driver API. It takes the
// first cubin that loads from the folder PROGRAM.kernels. harness.h has the command line.
#include "plugins/cuda/cuda_api.h"
#include "support/files.h"
#include "utils/bench/harness.h"

using namespace ferry;

#define CUDA(Function, ...) must(FERRY_CUDA(Cuda, Function, __VA_ARGS__))

namespace {

constexpr size_t Row = 16, RowBytes = Row * sizeof(long);
constexpr unsigned BlockThreads = 256;

plugin::cuda::Api Cuda;
std::string KernelFolder;
CUcontext Context;
CUmodule Module;
int Units;

void must(Error Result) {
  if (Result)
    fatal(Result);
}

int start() {
  CUdevice Gpu = 0;
  must(Cuda.load());
  CUDA(cuInit, 0);
  CUDA(cuDeviceGet, &Gpu, 0);
  CUDA(cuDeviceGetAttribute, &Units, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, Gpu);
  CUDA(cuDevicePrimaryCtxRetain, &Context, Gpu);
  CUDA(cuCtxSetCurrent, Context);
  for (const std::string &Name : namesIn(KernelFolder))
    if (Cuda.cuModuleLoadDataEx(&Module, readText(format("{}/{}", KernelFolder, Name)).data(), 0,
                                nullptr, nullptr) == CUDA_SUCCESS)
      return true;
  fatal(failure("no cubin in {} fits the GPU", KernelFolder));
}

/// What a host thread owns: a stream, and four rows on each side.
struct Lane {
  Lane() {
    CUDA(cuCtxSetCurrent, Context);
    CUDA(cuStreamCreate, &Stream, CU_STREAM_NON_BLOCKING);
    CUDA(cuMemAlloc, &Device, 4 * RowBytes);
    CUDA(cuMemHostAlloc, reinterpret_cast<void **>(&Host), 4 * RowBytes, 0);
  }

  /// The rows start with 0, 1, 2 and 3.
  static Lane &fresh() {
    static thread_local Lane Own;
    for (size_t Index = 0; Index < 4 * Row; ++Index)
      Own.Host[Index] = Index % Row ? 0 : Index / Row;
    Own.send(4 * RowBytes);
    Own.wait();
    return Own;
  }

  void launch(CUfunction Code, unsigned Blocks, unsigned Threads, auto... Arguments) const {
    void *Pointers[] = {&Arguments..., nullptr};
    CUDA(cuLaunchKernel, Code, Blocks, 1, 1, Threads, 1, 1, 0, Stream, Pointers, nullptr);
  }
  void wait() const { CUDA(cuStreamSynchronize, Stream); }
  void send(size_t Bytes) const { CUDA(cuMemcpyHtoDAsync, Device, Host, Bytes, Stream); }
  template <typename T = long> T fetch(CUdeviceptr From, size_t Bytes = sizeof(T)) const {
    CUDA(cuMemcpyDtoHAsync, Host, From, Bytes, Stream);
    wait();
    return std::bit_cast<T>(*Host);
  }
  CUdeviceptr row(size_t Index) const { return Device + Index * RowBytes; }

  CUstream Stream = nullptr;
  CUdeviceptr Device = 0;
  long *Host = nullptr;
};

/// Calls \p Region(lane, kernel) that many times.
const Lane &repeat(long Regions, const char *Kernel, auto Region) {
  const Lane &Own = Lane::fresh();
  CUfunction Code = nullptr;
  CUDA(cuModuleGetFunction, &Code, Module, Kernel);
  for (long Done = 0; Done < Regions; ++Done)
    Region(Own, Code);
  return Own;
}

int addsSix(long Regions, const char *Kernel, auto Region) {
  const Lane &Own = repeat(Regions, Kernel, Region);
  return Own.fetch(Own.Device) == 6 * Regions;
}

int empty(long Regions) {
  repeat(Regions, "empty", [](const Lane &L, CUfunction Code) {
    L.launch(Code, 1, 1);
    L.wait();
  });
  return true;
}

int present(long Regions) {
  return addsSix(Regions, "add_three", [](const Lane &L, CUfunction Code) {
    L.launch(Code, 1, 1, L.row(0), L.row(1), L.row(2), L.row(3));
    L.wait();
  });
}

int mapped(long Regions) {
  return addsSix(Regions, "add_three", [](const Lane &L, CUfunction Code) {
    L.send(4 * RowBytes);
    L.launch(Code, 1, 1, L.row(0), L.row(1), L.row(2), L.row(3));
    L.fetch(L.Device, RowBytes);
  });
}

int reduction(long Regions) {
  return addsSix(Regions, "add_halves", [](const Lane &L, CUfunction Code) {
    L.send(sizeof(long));
    L.launch(Code, 2, 1, L.Device);
    L.fetch(L.Device);
  });
}

int nowait(long Regions) {
  return addsSix(Regions, "add_six",
                 [](const Lane &L, CUfunction Code) { L.launch(Code, 1, 1, L.Device); });
}

int generic(long Regions) {
  return addsSix(Regions, "add_six", [](const Lane &L, CUfunction Code) {
    L.launch(Code, 1, Row, L.Device);
    L.wait();
  });
}

template <typename T> CUdeviceptr onDevice(const std::vector<T> &Values) {
  const Lane &Own = Lane::fresh();
  CUdeviceptr Address = 0;
  CUDA(cuMemAlloc, &Address, Values.size() * sizeof(T));
  CUDA(cuMemcpyHtoDAsync, Address, Values.data(), Values.size() * sizeof(T), Own.Stream);
  Own.wait();
  return Address;
}

CUdeviceptr A, B, C;
long Count;

void makeTable(long Rows) { A = onDevice(std::vector<long>((Count = Rows) * Row, 6)); }

int lookUp(long Regions) {
  unsigned Seed = 1 + omp_get_thread_num();
  return addsSix(Regions, "add_one", [&](const Lane &L, CUfunction Code) {
    L.launch(Code, 1, 1, L.Device, A + rand_r(&Seed) % Count * RowBytes);
    L.wait();
  });
}

std::vector<double> Pageable;

void makeOne(long Bytes) {
  Count = (Bytes + sizeof(double) - 1) / sizeof(double);
  A = onDevice(Pageable = std::vector<double>(Count, 1));
}

void makeThree(long Bytes) {
  makeOne(Bytes);
  B = onDevice(std::vector<double>(Count, 2));
  C = onDevice(std::vector<double>(Count, 3));
}

double lastOfA(const Lane &Own) { return Own.fetch<double>(A + (Count - 1) * sizeof(double)); }

int triad(long Regions) {
  return lastOfA(repeat(Regions, "triad", [](const Lane &L, CUfunction Code) {
           L.launch(Code, (Count - 1) / BlockThreads + 1, BlockThreads, A, B, C, Count);
           L.wait();
         })) == 11;
}

int dot(long Regions) {
  double Sum = 0;
  repeat(Regions, "dot", [&](const Lane &L, CUfunction Code) {
    L.send(sizeof Sum);
    L.launch(Code, 8 * Units, BlockThreads, L.Device, B, C, Count);
    Sum = L.fetch<double>(L.Device);
  });
  return Sum == 6.0 * Count * Regions;
}

int upload(long Regions) {
  Pageable.back() = Regions;
  return lastOfA(repeat(Regions, "empty", [](const Lane &L, CUfunction) {
           CUDA(cuMemcpyHtoDAsync, A, Pageable.data(), Count * sizeof(double), L.Stream);
           L.wait();
         })) == Regions;
}

int download(long Regions) {
  Pageable.back() = 0;
  repeat(Regions, "empty", [](const Lane &L, CUfunction) {
    CUDA(cuMemcpyDtoHAsync, Pageable.data(), A, Count * sizeof(double), L.Stream);
    L.wait();
  });
  return Pageable.back() == 1;
}

} // namespace

int main(int Argc, char **Argv) {
  static const Case Cases[] = {
      {"empty", empty, nullptr, 0},         {"present", present, nullptr, 0},
      {"mapped", mapped, nullptr, 0},       {"shared", lookUp, makeTable, 1},
      {"nowait", nowait, nullptr, 0},       {"reduction", reduction, nullptr, 0},
      {"generic", generic, nullptr, 0},     {"crowded", lookUp, makeTable, 100000},
      {"triad", triad, makeThree, 1 << 28}, {"dot", dot, makeThree, 1 << 28},
      {"upload", upload, makeOne, 1 << 20}, {"download", download, makeOne, 1 << 20}};
  KernelFolder = format("{}.kernels", Argv[0]);
  return run_benchmark(Argc, Argv, Cases, std::size(Cases), start);
}
