#include "utils/compiler/driver/gpu_options.h"

#include "support/parse.h"

#include <algorithm>
#include <fmt/format.h>

using namespace clang::options;

namespace ferry::wrapper {
namespace {

/// Case and spaces do not matter.
std::vector<std::string> namesIn(const Option &List) {
  std::string Spaced = lowercase(fmt::format("{}", fmt::join(List.Values, " ")));
  std::ranges::replace(Spaced, ',', ' ');
  std::vector<std::string> Names;
  for (const std::string_view Part : split(Spaced, ' '))
    if (!trim(Part).empty())
      Names.emplace_back(trim(Part));
  return Names;
}

[[noreturn]] void refuseEmptyList() {
  throw UsageError("--offload-arch names no architecture; write, for example, "
                   "--offload-arch=sm_90,host");
}

void addArchitectures(Request &R, const Option &List) {
  const std::vector<std::string> Names = namesIn(List);
  if (Names.empty())
    refuseEmptyList();
  for (const std::string &Name : Names)
    if (Name == "native")
      R.Native = true;
    else
      R.Offload.add(Name);
}

void removeArchitectures(Request &R, const Option &List) {
  for (const std::string &Name : namesIn(List)) {
    R.Native &= Name != "native" && Name != "all";
    if (Name == "all")
      R.Offload = {};
    else if (Name != "native")
      R.Offload.remove(Name);
  }
}

/// Without its vendor and system, which users spell in several ways.
std::string_view processorOf(std::string_view Triple) { return Triple.substr(0, Triple.find('-')); }

std::string_view knownTriple(const std::string &Typed) {
  for (const std::string_view Triple : {HostTriple, NvidiaTriple, AmdTriple})
    if (processorOf(Triple) == processorOf(lowercase(trim(Typed))))
      return Triple;
  throw UsageError(fmt::format("Ferry has no device for the target '{}'; choose from {}, {} and {}",
                               Typed, NvidiaTriple, AmdTriple, HostTriple));
}

void addTriples(Request &R, const Option &List) {
  for (const std::string &Name : namesIn(List))
    if (const std::string_view Triple = knownTriple(Name); Triple == HostTriple)
      R.Offload.Host = true;
    else
      R.GpuTriples.insert(Triple);
}

bool namesGpu(const Option &Given) {
  if (!Given.is(OPT_march_EQ, OPT_mcpu_EQ))
    return false;
  const std::string Name = lowercase(trim(Given.Values.front()));
  return Name.starts_with("sm_") || Name.starts_with("gfx");
}

/// \p Triple is empty if \p Word is for every device.
bool takeForwarded(Request &R, std::string_view Triple, const std::string &Word) {
  const std::vector<Option> Inner = parseOptions({Word});
  if (Inner.empty() || Triple == HostTriple)
    return false;
  const Option &Given = Inner.front();
  if (!Given.is(OPT_march_EQ, OPT_mcpu_EQ, OPT_offload_arch_EQ))
    return Given.is(OPT_no_offload_arch_EQ) && takeGpuOption(R, Given);
  if (Triple.empty() && R.Offload.Host && R.GpuTriples.empty() && !Given.is(OPT_offload_arch_EQ) &&
      !namesGpu(Given))
    return false;
  for (const std::string &Name : namesIn(Given))
    if (!Triple.empty() && Name.starts_with(Triple == AmdTriple ? "sm_" : "gfx"))
      throw UsageError(fmt::format("'{}' is not a GPU of the target {}; change one of the two, or "
                                   "write only --offload-arch={}",
                                   Name, Triple, Name));
  addArchitectures(R, Given);
  return true;
}

} // namespace

bool takeGpuOption(Request &R, const Option &Given) {
  if (Given.Words.front() == "--offload-arch")
    refuseEmptyList();
  if (Given.is(OPT_offload_arch_EQ) || namesGpu(Given)) {
    addArchitectures(R, Given);
  } else if (Given.is(OPT_no_offload_arch_EQ)) {
    removeArchitectures(R, Given);
  } else if (Given.is(OPT_offload_targets_EQ)) {
    addTriples(R, Given);
  } else if (Given.is(OPT_fopenmp_target_jit, OPT_fno_openmp_target_jit)) {
    R.Jit = Given.is(OPT_fopenmp_target_jit);
  } else if (Given.is(OPT_Xopenmp_target, OPT_Xopenmp_target_EQ)) {
    const std::string_view Triple =
        Given.is(OPT_Xopenmp_target) ? "" : knownTriple(Given.Values.front());
    if (!takeForwarded(R, Triple, Given.Values.back()))
      R.DeviceOptions.emplace_back(Triple, Given.Values.back());
  } else if (Given.is(OPT_Xarch_device)) {
    return takeForwarded(R, "", Given.Values.back());
  } else if (Given.is(OPT_Xarch__)) {
    const std::string &For = Given.Values.front();
    return (For.starts_with("nvptx") || For.starts_with("amdgcn")) &&
           takeForwarded(R, knownTriple(For), Given.Values.back());
  } else {
    // Device code is always IR until the link, which needs it in one piece.
    return Given.is(OPT_foffload_lto_EQ, OPT_fno_offload_lto);
  }
  return true;
}

} // namespace ferry::wrapper
