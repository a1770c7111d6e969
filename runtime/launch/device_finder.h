// Which of the machine's devices a program gets, and in what order.
#pragma once

#include "support/settings.h"

#include <ferry/plugin.h>

namespace ferry {

using Plugins = std::vector<std::unique_ptr<plugin::Plugin>>;

/// Loads the drivers for \p Images ahead of the program's constructors, so that they are still
/// there for its destructors and exit handlers. It is safe under the loader's lock.
void loadDriversEarly(std::span<const plugin::Image> Images);

/// GPUs come first, by role. Within one, NVIDIA's precede AMD's, each in its driver's order.
/// The host device stands in when none can run the program, and never silently
/// in place of a GPU that is there. A driver is loaded only for a program with an image for it, or
/// for one whose build found no GPU. Threads: one at a time. Ownership: owns the plugins, so it
/// outlives the devices that it finds.
class DeviceFinder {
public:
  explicit DeviceFinder(const Settings &Chosen);

  /// Starts the drivers that findNew would. That needs the loader's lock, so any thread may call
  /// this at any time, ahead of its turn. It does not read the images' bytes.
  Plugins startDrivers(std::span<const plugin::Image> Images) const;
  /// The devices to add, now that the program has \p Images. None is given twice. It takes those of
  /// \p Started that it needs.
  std::vector<std::unique_ptr<plugin::Device>> findNew(std::span<const plugin::Image> Images,
                                                       Plugins &Started);

  /// Why findNew has given nothing.
  std::string explainAbsence(std::span<const plugin::Image> Images) const;

private:
  using Devices = std::vector<std::unique_ptr<plugin::Device>>;

  /// Gives the plugin's devices, or notes why there are none. True in \p Broken means a fault.
  Devices probe(std::unique_ptr<plugin::Plugin> Kind, bool &Broken);
  bool fits(const plugin::Device &Gpu, std::span<const plugin::Image> Images) const;
  /// Gives each of a node's ranks the next GPU as its first.
  void rotateByRank(std::span<const plugin::Image> Images);
  bool wasProbed(const plugin::Plugin &Kind) const {
    return ProbedVendors >> int(Kind.vendor()) & 1;
  }
  void warnIfThereIsAGpu(Plugins &Started);

  const Settings &Chosen;
  Plugins Probed;
  /// A bit for each.
  std::atomic<unsigned> ProbedVendors{0};
  std::string Reasons;
  /// GPUs that no image fits, passed over for the host device.
  Devices SetAside;
  /// GPUs of a vendor for which the program has no image.
  Devices Unused;
  bool GaveGpus = false, GaveHost = false;
};

} // namespace ferry
