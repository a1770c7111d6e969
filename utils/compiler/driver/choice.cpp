#include "utils/compiler/driver/choice.h"

#include "utils/compiler/driver/installation.h"
#include "utils/compiler/driver/vendor_files.h"

#include <fmt/format.h>

namespace ferry::wrapper {
namespace {

/// The oldest GPUs of \p Triple, whose IR the JIT can take to all later ones.
void addBaseline(Request &R, std::string_view Triple) {
  R.PortableTriples.insert(Triple);
  if (Triple == NvidiaTriple)
    return R.Offload.add("sm_75");
  for (const char *Arch : {"gfx900", "gfx1010"})
    R.Offload.add(Arch);
}

void addEveryBaseline(Request &R, std::string_view Wrapper) {
  const std::filesystem::path Libraries = installationDir() / "lib";
  auto LeaveOut = [&](const char *Why) {
    fmt::print(stderr, "{}: note: --jit leaves out {}\n", Wrapper, Why);
  };
  const bool HasNvidia =
      isPresent(Libraries / NvidiaTriple / "libompdevice.a") && findCudaToolkit(R);
  const bool HasAmd = isPresent(Libraries / AmdTriple / "libompdevice.a");
  if (!HasNvidia && !HasAmd)
    throw UsageError("--jit needs a Ferry that was built with a CUDA toolkit or the HSA headers; "
                     "rebuild it, or drop that option");
  if (HasNvidia)
    addBaseline(R, NvidiaTriple);
  else
    LeaveOut("NVIDIA's GPUs, which need a CUDA toolkit, and a Ferry that was built with one");
  if (HasAmd)
    addBaseline(R, AmdTriple);
  else
    LeaveOut("AMD's GPUs, which need a Ferry that was built with the HSA headers");
}

/// Gives the reason if there is no GPU to add.
std::optional<std::string> addNative(Targets &Into, bool Verbose, std::string_view Wrapper) {
  const NativeGpu Found = nativeGpu();
  if (Found.Arch.empty())
    return fmt::format("found no GPU ({})", Found.Details);
  if (Verbose)
    fmt::print(stderr, "{}: native is {} ({})\n", Wrapper, Found.Arch, Found.Details);
  try {
    Into.add(Found.Arch);
  } catch (const UsageError &) {
    return fmt::format("found {}, for which Ferry has no machine code", Found.Arch);
  }
  return std::nullopt;
}

/// A triple alone stands for the machine's GPU if that is of its kind, and else for any that is.
void addGpusOfTriples(Request &R, std::string_view Wrapper) {
  for (const std::string_view Triple : R.GpuTriples) {
    if (!R.Offload.of(Triple).empty())
      continue;
    Targets Own;
    if (!R.Jit)
      addNative(Own, R.Verbose, Wrapper);
    if (Own.of(Triple).empty())
      addBaseline(R, Triple);
    else
      R.Offload.add(Own.of(Triple).front());
  }
  // The JIT starts from the IR that is embedded in the oldest GPUs' machine code.
  R.EmbedIr |= !R.PortableTriples.empty();
}

void sayTargets(const Request &R, std::string_view Wrapper) {
  std::vector<std::string> Names = R.Offload.Nvidia;
  Names.insert(Names.end(), R.Offload.Amd.begin(), R.Offload.Amd.end());
  if (R.Offload.Host || Names.empty())
    Names.emplace_back("host");
  fmt::print(stderr, "{}: building for --offload-arch={}{}\n", Wrapper, fmt::join(Names, ","),
             R.Jit ? " --jit" : "");
}

} // namespace

std::optional<std::string> chooseTargets(Request &R, bool Compiles, std::string_view Wrapper) {
  std::optional<std::string> Reason;
  if (R.Native || (Compiles && R.Offload.empty() && R.GpuTriples.empty() && !R.Jit))
    Reason = addNative(R.Offload, R.Verbose, Wrapper);
  if (Reason && R.Native)
    throw UsageError(fmt::format("--offload-arch=native {}; name an architecture instead, as in "
                                 "--offload-arch=sm_90 or --offload-arch=host, or use --jit",
                                 *Reason));
  R.FoundNoGpu = Reason.has_value();
  if (Compiles)
    addGpusOfTriples(R, Wrapper);
  if (Compiles && R.Jit && R.Offload.Nvidia.empty() && R.Offload.Amd.empty())
    addEveryBaseline(R, Wrapper);
  if (Compiles && R.Verbose)
    sayTargets(R, Wrapper);
  return Reason;
}

void noteNoGpu(const Request &R, const std::string &Reason, std::string_view Wrapper) {
  fmt::print(stderr,
             "{}: note: {}, so building for the host device only; name a GPU with "
             "--offload-arch=sm_NN or gfxNNN, or use --jit\n",
             Wrapper, R.Verbose ? Reason : Reason.substr(0, Reason.find(" (")));
}

} // namespace ferry::wrapper
