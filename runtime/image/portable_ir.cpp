#include "runtime/image/portable_ir.h"

#include "support/order.h"

#include <charconv>

namespace ferry {
namespace {

using plugin::Vendor;

/// The device runtime needs threads that make progress on their own.
constexpr int OldestNvidia = 70;

int numberOfNvidia(std::string_view Arch) {
  int Number = 0;
  if (Arch.starts_with("sm_"))
    std::from_chars(Arch.begin() + 3, Arch.end(), Number);
  return Number;
}

/// IR for an older GPU always compiles, and that for a newer one or for one chip often does.
int rankNvidia(std::string_view From, std::string_view To) {
  constexpr int Band = 1000;
  const int Built = numberOfNvidia(From), Wanted = numberOfNvidia(To);
  const bool ForOneChip = From.ends_with('a');
  if (Wanted < OldestNvidia || !Built)
    return 0;
  if (Built == Wanted)
    return 3 * Band + ForOneChip;
  return Built < Wanted && !ForOneChip ? Band + Built : std::max(Band - Built, 1);
}

/// 64 for gfx9, 32 for what came later, and 0 for what came before.
int usualWavefront(std::string_view Arch) {
  return Arch.starts_with("gfx9") ? 64 : Arch.starts_with("gfx1") ? 32 : 0;
}

/// The link has folded the width of a wavefront into the IR.
int rankAmd(std::string_view From, std::string_view To) {
  if (!usualWavefront(To) || usualWavefront(From) != usualWavefront(To))
    return 0;
  return 1 + static_cast<int>(std::ranges::mismatch(From, To).in1 - From.begin());
}

int rankIr(const plugin::DeviceInfo &Target, const plugin::Image &Code) {
  if (Code.Ir.empty() || Code.Target != Target.Maker)
    return 0;
  return Target.Maker == Vendor::Nvidia ? rankNvidia(Code.Arch, Target.Arch)
                                        : rankAmd(Code.Arch, Target.TargetId);
}

} // namespace

std::vector<const plugin::Image *> irFor(const plugin::DeviceInfo &Target,
                                         std::span<const plugin::Image> Images) {
  std::vector<const plugin::Image *> Usable;
  for (const plugin::Image &Code : Images)
    if (rankIr(Target, Code))
      Usable.push_back(&Code);
  sortStably(Usable, [&](const plugin::Image *Code) { return -rankIr(Target, *Code); });
  return Usable;
}

std::string explainNoIr(const plugin::DeviceInfo &Target, std::span<const plugin::Image> Images,
                        bool JitIsOn) {
  auto IsOfVendor = [&](const plugin::Image &Code) { return Code.Target == Target.Maker; };
  if (Target.Maker == Vendor::Host || std::ranges::none_of(Images, IsOfVendor))
    return {};
  if (std::ranges::none_of(
          Images, [&](const plugin::Image &Code) { return IsOfVendor(Code) && !Code.Ir.empty(); }))
    return " (it has no IR to compile instead)";
  if (!irFor(Target, Images).empty())
    return JitIsOn ? "" : " (FERRY_JIT=off keeps its IR from being compiled)";
  return Target.Maker == Vendor::Amd && usualWavefront(Target.Arch)
             ? " (its IR is for wavefronts of another width)"
             : " (Ferry needs at least sm_70 or gfx900)";
}

} // namespace ferry
