#pragma once

#include <ferry/device_services.h>

#include <array>
#include <atomic>
#include <mutex>

namespace ferry {

/// Prints what kernels put into a print ring. A kernel that finds the ring full waits for it, so
/// whoever waits for a kernel must keep calling drain().
///
/// Threads: any number may call drain() at once.
/// Ownership: borrows the ring, which has no other reader.
class PrintReader {
public:
  explicit PrintReader(services::PrintRing &Ring) : Ring(Ring) {}

  /// On return, every record that was finished before the call is on the standard output, whole.
  void drain() {
    // In this order: whoever has taken the news is printing by then.
    if (std::atomic_ref(Ring.HasNews).load() || Printing.load()) [[unlikely]]
      printNews();
  }

private:
  void printNews();

  services::PrintRing &Ring;
  std::atomic<bool> Printing = false;
  std::mutex Lock;
  /// The slots whose record is printed, but that lie behind an unfinished one.
  std::array<bool, services::PrintRing::SlotCount> Printed = {};
};

} // namespace ferry
