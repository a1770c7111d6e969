// Kernels with known needs and the notes that name their modes. It is built without OpenMP.
#if defined(__NVPTX__) || defined(__AMDGCN__)
#include <ferry/compiler_abi.h>
#include <ferry/device_abi.h>

#include <gpuintrin.h>

using namespace ferry::abi;

#define EXPORTED extern "C" [[gnu::used, gnu::visibility("protected")]]

EXPORTED __gpu_kernel void a_flat(int *Out) { Out[__gpu_thread_id_x()] = 1; }
EXPORTED const LoweredKernel a_flat_kernel_shape{KernelShape::Flat, false, false, false};

[[clang::loader_uninitialized]] static __gpu_local volatile char Tile[40000];
EXPORTED __gpu_kernel void b_tiled(int *Out) { *Out = Tile[*Out]; }
EXPORTED const LoweredKernel b_tiled_kernel_shape{KernelShape::Hierarchical, false, false, false};

EXPORTED __gpu_kernel void c_stacked(int *Out) {
  volatile int Local[100];
  for (int I = 0; I < 100; ++I)
    Local[I] = I;
  *Out = Local[*Out];
}
EXPORTED const LoweredKernel c_stacked_kernel_shape{KernelShape::Serial, false, false, false};

constexpr KernelEnvironment environmentFor(ExecMode Mode) {
  KernelEnvironment Made{};
  Made.Mode = Mode;
  return Made;
}

// All 64 values are live at once.
EXPORTED __gpu_kernel void d_crowded(volatile double *Out) {
  double Held[64];
  Out += __gpu_thread_id_x();
#pragma unroll
  for (double &Value : Held)
    Value = *Out;
#pragma unroll
  for (double Value : Held)
    *Out = Value;
}
EXPORTED const KernelEnvironment d_crowded_kernel_environment = environmentFor(Spmd);

[[gnu::noinline]] static int fibonacci(int N) {
  return N < 2 ? N : fibonacci(N - 1) + fibonacci(N - 2);
}
EXPORTED __gpu_kernel void e_recursive(int *Out) { *Out = fibonacci(*Out); }
EXPORTED const KernelEnvironment e_recursive_kernel_environment = environmentFor(Generic);

EXPORTED __gpu_kernel void f_plain() {}
#endif
