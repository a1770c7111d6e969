// Which function a name and a version select, and the names that exist only to be refused.
#include "utils/simulator/cuda/driver.h"

using namespace ferry::sim;
using namespace ferry::sim::cuda;

namespace {

void useObsoleteName(const char *Name) {
  breach("C3", fmt::format("{0}: this name is obsolete; cuda.h maps it to {0}_v2", Name));
}

CUresult refuseFunction(const char *Name, const char *Why) {
  return enter(Name, [&](Call &) { refuseUnsupported(Why); }, Call::Nothing);
}

} // namespace

// cuda.h turns the plain names into macros, so they can be given only as symbol labels. No function
// that was merely renamed has more than three arguments, each of which takes one register.
#define STABLE(Name, Since)
#define RENAMED(Name, Since, Current)                                                              \
  FERRY_CUDA_EXPORT CUresult Name##_obsolete(uintptr_t, uintptr_t, uintptr_t) asm(#Name);          \
  CUresult Name##_obsolete(uintptr_t A, uintptr_t B, uintptr_t C) {                                \
    useObsoleteName(#Name);                                                                        \
    return forward(Name##_v2, A, B, C);                                                            \
  }
#define WIDENED(Name, Since, Current)                                                              \
  FERRY_CUDA_EXPORT CUresult Name##_obsolete() asm(#Name);                                         \
  CUresult Name##_obsolete() {                                                                     \
    useObsoleteName(#Name);                                                                        \
    return refuseFunction(#Name, "the simulator lacks the obsolete ABI of this name");             \
  }

namespace {

template <typename... Parameters>
CUresult forward(CUresult (*Target)(Parameters...), uintptr_t A, uintptr_t B, uintptr_t C) {
  const uintptr_t Registers[] = {A, B, C};
  return [&]<size_t... I>(std::index_sequence<I...>) {
    return Target((Parameters)Registers[I]...);
  }(std::index_sequence_for<Parameters...>{});
}

} // namespace

#include "utils/simulator/cuda/entry_points.inc"

namespace {

struct EntryPoint {
  std::string_view Name;
  int Since;
  void *Function;
};

template <typename Function> void *erased(Function *F) { return reinterpret_cast<void *>(F); }

/// The forms of one name are in the order of their versions.
const std::vector<EntryPoint> &entryPoints() {
#define STABLE(Name, Since) {#Name, Since, erased(Name)},
#define RENAMED(Name, Since, Current)                                                              \
  {#Name, Since, erased(Name##_obsolete)}, {#Name, Current, erased(Name##_v2)},
#define WIDENED(Name, Since, Current)                                                              \
  {#Name, Since, erased(Name##_obsolete)}, {#Name, Current, erased(Name##_v2)},
  static const std::vector<EntryPoint> All = {
#include "utils/simulator/cuda/entry_points.inc"
      {"cuCtxCreate", 11040, erased(cuCtxCreate_v3)},
#if CUDA_VERSION >= 12050
      {"cuCtxCreate", 12050, erased(cuCtxCreate_v4)},
#endif
      {"cuCtxGetDevice", 2000, erased(cuCtxGetDevice)},
      {"cuCtxGetDevice", 13000, erased(cuCtxGetDevice_v2)},
      {"cuCtxSynchronize", 2000, erased(cuCtxSynchronize)},
      {"cuCtxSynchronize", 13000, erased(cuCtxSynchronize_v2)},
      {"cuFuncGetParamInfo", 12040, erased(getParameterInfo)},
  };
  return All;
}

} // namespace

std::optional<std::string_view> ferry::sim::cuda::findEntryPoint(std::string_view Function) {
  for (const EntryPoint &E : entryPoints())
    if (E.Name == Function && !Function.starts_with("cuGetError"))
      return E.Name;
  return std::nullopt;
}

CUresult cuGetProcAddress(const char *Name, void **Result, int Version, cuuint64_t Flags,
                          CUdriverProcAddressQueryResult *Status) {
  return enter(
      __func__,
      [&](Call &C) {
        require(Name && Result, "the name or the result is null");
        require(Version <= C.D.Traits.driverVersion(), "the version is newer than the driver");
        // A library asks for dozens of these when it starts, and one message is enough.
        static bool HasExplained = false;
        const bool IsPerThread = Flags == CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM;
        require(!IsPerThread || !std::exchange(HasExplained, true),
                "the simulator lacks the forms with a per-thread default stream",
                CUDA_ERROR_NOT_SUPPORTED);
        if (IsPerThread)
          refuseUnsupported(
              "the simulator lacks the forms with a per-thread default stream, so NVIDIA's own "
              "libraries cannot run on it. It has stand-ins for libcudart.so and libcublas.so "
              "alone: "
              "link those, not their static forms, and leave out the calls of any other library");
        require(Flags <= CU_GET_PROC_ADDRESS_LEGACY_STREAM, "the flags are not valid");
        *Result = nullptr;
        bool Known = false;
        for (const EntryPoint &E : entryPoints())
          if (E.Name == Name && E.Since <= C.D.Traits.driverVersion()) {
            Known = true;
            *Result = E.Since <= Version ? E.Function : *Result;
          }
        if (Status)
          *Status = *Result ? CU_GET_PROC_ADDRESS_SUCCESS
                    : Known ? CU_GET_PROC_ADDRESS_VERSION_NOT_SUFFICIENT
                            : CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND;
      },
      Call::Nothing);
}

CUresult cuMemcpy2D(const CUDA_MEMCPY2D *) {
  return refuseFunction(__func__, "the simulator has no 2D copies; copy each row");
}

CUresult cuMemcpy3D(const CUDA_MEMCPY3D *) {
  return refuseFunction(__func__, "the simulator has no 3D copies; copy each row");
}
