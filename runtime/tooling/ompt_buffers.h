// OMPT's device tracing interface: records, in buffers that the tool lends.
#pragma once

#include <omp-tools.h>

#include <atomic>
#include <cstdint>
#include <mutex>

namespace ferry::ompt {

/// What a tool knows as an ompt_device_t. Device time is the steady clock's nanoseconds.
/// Threads: any. The tool's callbacks run under its lock, and may call back in.
class DeviceTrace {
public:
  static ompt_interface_fn_t lookUp(const char *Name);

  bool isOn() const { return Now == State::Running; }
  /// Keeps it if the tool has asked for its type, in either form, and gives it that form.
  void add(ompt_record_ompt_t Record);

  // The entry points.
  ompt_set_result_t choose(bool Enables, unsigned Type);
  bool start(ompt_callback_buffer_request_t OnRequest, ompt_callback_buffer_complete_t OnComplete);
  bool pause(bool Begins);
  bool flush();
  bool stop();

  /// Constant once the tool has heard of the device.
  int Number = 0, Processors = 0;

private:
  enum class State { Off, Paused, Running };
  void enter(State Next);

  std::recursive_mutex Mutex;
  std::atomic<State> Now{State::Off};
  /// A bit for each ompt_callbacks_t.
  uint64_t Chosen = 0;
  ompt_callback_buffer_request_t Request = nullptr;
  ompt_callback_buffer_complete_t Complete = nullptr;
  ompt_buffer_t *Buffer = nullptr;
  size_t Capacity = 0, Used = 0;
};

} // namespace ferry::ompt
