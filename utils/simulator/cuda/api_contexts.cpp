#include "utils/simulator/cuda/driver.h"

using namespace ferry::sim;
using namespace ferry::sim::cuda;

namespace {

constexpr size_t MaxStackBytes = 512 << 10;

/// Lets the context's work finish, and frees its memory. Its other handles stay, to be refused.
void destroy(Call &C, Context &Doomed) {
  Doomed.Destroyed = true;
  Clock Work = Doomed.AllWork;
  C.D.Work.wait(C.Lock, Work);
  if (!Work.completed())
    return;
  Work.observe();
  flushOutput(Doomed);
  std::vector<std::shared_ptr<Allocation>> Owned;
  for (const auto &[Base, A] : C.D.Memory.allocations())
    if (A->Owner == &Doomed)
      Owned.push_back(A);
  for (const std::shared_ptr<Allocation> &A : Owned)
    C.D.release(*A);
  for (const auto &[Handle, M] : C.D.Modules.all())
    if (&M->Owner == &Doomed) {
      M->Code.reset();
      M->Variables.clear();
    }
  for (const auto &[Handle, Other] : C.D.Contexts.all())
    std::erase(Other->Peers, &Doomed);
  C.D.updateManagedProtection();
}

CUresult createContext(CUcontext *Result, bool HasOptions, CUdevice Ordinal) {
  return enter("cuCtxCreate", [&](Call &C) {
    C.device(Ordinal);
    if (HasOptions)
      refuseUnsupported("the simulator has no execution affinity or graphics mode");
    CUcontext &Handle = output(Result);
    contextStack().push_back(&C.D.createContext(Ordinal));
    Handle = contextStack().back()->Handle;
  });
}

Context &givenOrCurrent(Call &C, CUcontext Handle) {
  return Handle ? C.context(Handle) : C.context();
}

size_t roundUp(size_t Value, size_t Step) { return (Value + Step - 1) / Step * Step; }

} // namespace

CUresult cuDevicePrimaryCtxRetain(CUcontext *Result, CUdevice Ordinal) {
  return enter(__func__, [&](Call &C) {
    Device &Gpu = C.device(Ordinal);
    CUcontext &Handle = output(Result);
    if (!Gpu.Primary) {
      Gpu.Primary = &C.D.createContext(Ordinal);
      Gpu.Primary->IsPrimary = true;
    }
    ++Gpu.PrimaryRetains;
    Handle = Gpu.Primary->Handle;
  });
}

CUresult cuDevicePrimaryCtxRelease(CUdevice Ordinal) {
  return enter(__func__, [&](Call &C) {
    Device &Gpu = C.device(Ordinal);
    require(Gpu.PrimaryRetains, "the primary context is not retained", CUDA_ERROR_INVALID_CONTEXT);
    if (--Gpu.PrimaryRetains == 0 && Gpu.Primary)
      destroy(C, *std::exchange(Gpu.Primary, nullptr));
  });
}

CUresult cuDevicePrimaryCtxReset(CUdevice Ordinal) {
  return enter(__func__, [&](Call &C) {
    if (Device &Gpu = C.device(Ordinal); Gpu.Primary) {
      C.breach("C8", "the primary context is active, and others in the process may be using it");
      destroy(C, *std::exchange(Gpu.Primary, nullptr));
    }
  });
}

CUresult cuDevicePrimaryCtxSetFlags(CUdevice Ordinal, unsigned Flags) {
  return enter(__func__, [&](Call &C) {
    Device &Gpu = C.device(Ordinal);
    require((Flags & ~CU_CTX_FLAGS_MASK) == 0, "the flags are not valid");
    if (Gpu.Primary && Flags != Gpu.PrimaryFlags)
      C.breach("C8", "this overwrites the flags of an active primary context");
    Gpu.PrimaryFlags = Flags;
  });
}

CUresult cuDevicePrimaryCtxGetState(CUdevice Ordinal, unsigned *Flags, int *Active) {
  return enter(__func__, [&](Call &C) {
    output(Flags) = C.device(Ordinal).PrimaryFlags;
    output(Active) = C.device(Ordinal).Primary != nullptr;
  });
}

CUresult cuCtxCreate_v2(CUcontext *Result, unsigned, CUdevice Ordinal) {
  return createContext(Result, false, Ordinal);
}

CUresult cuCtxCreate_v3(CUcontext *Result, CUexecAffinityParam *, int Count, unsigned,
                        CUdevice Ordinal) {
  return createContext(Result, Count != 0, Ordinal);
}

#if CUDA_VERSION >= 12050
CUresult cuCtxCreate_v4(CUcontext *Result, CUctxCreateParams *Options, unsigned, CUdevice Ordinal) {
  return createContext(Result, Options && (Options->numExecAffinityParams || Options->cigParams),
                       Ordinal);
}
#endif

CUresult cuCtxDestroy(CUcontext Handle) {
  return enter(__func__, [&](Call &C) {
    if (auto Known = C.D.Contexts.find(Handle); Known && Known->Destroyed)
      C.breach("C10", "the context no longer exists");
    Context &Doomed = C.context(Handle);
    require(!Doomed.IsPrimary, "a primary context is released, not destroyed",
            CUDA_ERROR_INVALID_CONTEXT);
    if (!contextStack().empty() && contextStack().back() == &Doomed)
      contextStack().pop_back();
    destroy(C, Doomed);
  });
}

CUresult cuCtxGetCurrent(CUcontext *Result) {
  return enter(__func__, [&](Call &) {
    output(Result) = contextStack().empty() ? nullptr : contextStack().back()->Handle;
  });
}

CUresult cuCtxSetCurrent(CUcontext Handle) {
  return enter(__func__, [&](Call &C) {
    Context *New = Handle ? &C.context(Handle) : nullptr;
    if (!contextStack().empty())
      contextStack().pop_back();
    if (New)
      contextStack().push_back(New);
  });
}

CUresult cuCtxPushCurrent(CUcontext Handle) {
  return enter(__func__, [&](Call &C) { contextStack().push_back(&C.context(Handle)); });
}

CUresult cuCtxPopCurrent(CUcontext *Popped) {
  return enter(__func__, [&](Call &) {
    require(!contextStack().empty(), "this thread has no current context",
            CUDA_ERROR_INVALID_CONTEXT);
    if (Popped)
      *Popped = contextStack().back()->Handle;
    contextStack().pop_back();
  });
}

CUresult cuCtxGetDevice_v2(CUdevice *Result, CUcontext Handle) {
  return enter(__func__, [&](Call &C) { output(Result) = givenOrCurrent(C, Handle).Device; });
}

CUresult cuCtxGetDevice(CUdevice *Result) { return cuCtxGetDevice_v2(Result, nullptr); }

CUresult cuCtxSynchronize_v2(CUcontext Handle) {
  return enter(__func__, [&](Call &C) {
    Context &Target = givenOrCurrent(C, Handle);
    C.synchronize(Target.AllWork, Target);
  });
}

CUresult cuCtxSynchronize() { return cuCtxSynchronize_v2(nullptr); }

CUresult cuCtxGetLimit(size_t *Value, CUlimit Which) {
  return enter(__func__, [&](Call &C) {
    const Context &Current = C.context();
    switch (Which) {
    case CU_LIMIT_STACK_SIZE:
      output(Value) = Current.StackLimit;
      break;
    case CU_LIMIT_MALLOC_HEAP_SIZE:
      output(Value) = Current.HeapLimit;
      break;
    case CU_LIMIT_PRINTF_FIFO_SIZE:
      output(Value) = Current.PrintfLimit;
      break;
    default:
      refuse(CUDA_ERROR_UNSUPPORTED_LIMIT, "only the stack, heap and printf limits exist");
    }
  });
}

CUresult cuCtxSetLimit(CUlimit Which, size_t Value) {
  return enter(__func__, [&](Call &C) {
    Context &Current = C.context();
    require(Value < size_t{1} << 48, "the value is too large");
    switch (Which) {
    case CU_LIMIT_STACK_SIZE:
      require(Value <= MaxStackBytes, "a thread's stack is at most 512 KiB");
      ++C.D.Slow.StackResizes;
      C.stallDevice(Current);
      Current.StackLimit = roundUp(Value, 16);
      break;
    case CU_LIMIT_MALLOC_HEAP_SIZE:
      require(!Current.HeapIsFixed, "a kernel that uses malloc has been launched");
      Current.HeapLimit = roundUp(Value, 64 << 10);
      break;
    case CU_LIMIT_PRINTF_FIFO_SIZE:
      require(!Current.PrintfIsFixed, "a kernel that uses printf has been launched");
      Current.PrintfLimit = roundUp(Value, 256);
      break;
    default:
      refuse(CUDA_ERROR_UNSUPPORTED_LIMIT, "only the stack, heap and printf limits exist");
    }
  });
}
