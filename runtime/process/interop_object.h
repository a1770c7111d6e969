// What an omp_interop_t points at.
#pragma once

#include "runtime/launch/device.h"

#include <variant>

namespace ferry {

/// Threads: any. Ownership: the program's, until it destroys the object.
class Interop {
public:
  /// Nothing, or the value of a property, in the order int, pointer, string.
  using Value = std::variant<std::monostate, intptr_t, void *, const char *>;
  using Callback = void (*)(Interop *, void *Data);
  /// The properties that OpenMP defines are numbered from this up to -1.
  static constexpr int FirstProperty = -9;

  /// Null, which is omp_interop_none, for a device without a foreign runtime.
  static Expected<std::unique_ptr<Interop>> make(Device &Target);
  explicit Interop(Device &Target) : Target(Target) {}
  ~Interop();

  /// For an object that `dispatch` has made, which a taskwait or a barrier of \p Thread covers.
  void markImplicit(int32_t Thread);
  static std::vector<Interop *> implicitOf(int32_t Thread);

  /// \p Property is one of OpenMP's.
  Expected<Value> value(int Property);
  static const char *name(int Property);
  /// The C type of a property, or null if it has no value.
  const char *type(int Property) const;

  /// Waits for what the program has put in the stream, and then calls the callbacks.
  Error finish();
  void onCompletion(Callback Call, void *Data);
  bool hasCallbacks();

  int deviceNumber() const { return Target.number(); }
  Expected<plugin::ForeignStream *> stream();

private:
  Device &Target;
  std::mutex Mutex;
  /// Made when it is first asked for: clang passes `init(target, targetsync)` as plain `target`.
  std::unique_ptr<plugin::ForeignStream> Stream;
  std::vector<std::pair<Callback, void *>> Callbacks;
};

} // namespace ferry
