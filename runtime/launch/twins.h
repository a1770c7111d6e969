// Tells an image where the host has the virtual tables and indirect functions that it has too.
#pragma once

#include "runtime/launch/symbol.h"

#include <ferry/compiler_abi.h>
#include <ferry/plugin.h>

namespace ferry {

class Stream;

/// Ownership: owns the list on the device, and so must last as long as the image's kernels.
class TwinList {
public:
  explicit TwinList(plugin::Device &Target) : Target(Target) {}
  TwinList(const TwinList &) = delete;
  ~TwinList();

  /// Call it once. It gives what to write to the image's abi::TwinTableName.
  Expected<abi::TwinTable> build(Stream &On, plugin::Module &Loaded, SharedSymbols Shared);

private:
  plugin::Device &Target;
  void *Storage = nullptr;
};

} // namespace ferry
