// A device, and what the program has put on it.
#pragma once

#include "runtime/launch/device.h"
#include "runtime/mapping/allocations.h"
#include "runtime/mapping/present_table.h"

namespace ferry {

/// Threads: any.
class DataEnvironment {
public:
  DataEnvironment(int Number, std::unique_ptr<plugin::Device> Native, const Settings &Chosen);

  Device Hardware;
  PresentTable Table;
  Allocations Allocated;

  /// Makes the library's variables present. The library is loaded when one is first touched.
  void addVariables(const std::shared_ptr<Library> &Owner);
  void removeVariables(const Library &Owner);

  /// Null if \p Host is not mapped. Its copy in, if any, is complete on return.
  Expected<void *> deviceAddress(const void *Host);
  Error associate(const void *Host, const void *Storage, size_t Bytes);
  Error disassociate(const void *Host);

  /// Gives memory of the kind \p Made, which Allocated will know as \p Asked.
  Expected<void *> allocate(plugin::MemoryKind Asked, plugin::MemoryKind Made, size_t Bytes,
                            const void *Caller);
  /// \p Made has been taken from Allocated.
  Error free(const Allocation &Made);

  /// Drops every mapping and allocation, with no copy back, and leaves the libraries' variables
  /// Unloaded. Fails, and changes nothing, if an unfinished construct is using a mapping.
  Error clear();
  /// Prints the present table on standard error.
  void printMappings();

private:
  /// Removes the mapping that starts at \p Begin if \p Chosen says so, and says whether it did.
  template <typename Predicate> bool removePermanent(uintptr_t Begin, Predicate Chosen);

  Error report(const DataEvent &Event);
};

} // namespace ferry
