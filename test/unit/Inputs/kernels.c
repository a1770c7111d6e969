// The kernels of the conformance suite, for every plugin. Each parameter is 8 bytes.
#ifdef __NVPTX__
#define KERNEL __attribute__((nvptx_kernel, visibility("protected"))) void
#define THREAD                                                                                     \
  (__nvvm_read_ptx_sreg_ctaid_x() * __nvvm_read_ptx_sreg_ntid_x() + __nvvm_read_ptx_sreg_tid_x())
#elif defined __AMDGCN__
#define KERNEL __attribute__((amdgpu_kernel, visibility("protected"))) void
#define THREAD                                                                                     \
  (__builtin_amdgcn_workgroup_id_x() * __builtin_amdgcn_workgroup_size_x() +                       \
   __builtin_amdgcn_workitem_id_x())
#else
#define KERNEL void
#define THREAD 0
#endif

__attribute__((visibility("protected"), used)) long Counter[2] = {40, 0};

KERNEL bump(long *Result) { *Result = ++Counter[0]; }

KERNEL scale(long *Data, long Factor) { Data[THREAD] *= Factor; }

KERNEL await(long *Flag) {
  while (!__scoped_atomic_load_n(Flag, __ATOMIC_RELAXED, __MEMORY_SCOPE_SYSTEM)) {
  }
}

KERNEL digits(long *Result, long A, long B, long C, long D, long E, long F, long G, long H) {
  *Result = ((((((A * 10 + B) * 10 + C) * 10 + D) * 10 + E) * 10 + F) * 10 + G) * 10 + H;
}
