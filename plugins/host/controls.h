// The control variables of a region on the host device. Only image_runtime.cpp includes this, and
// an image may have no C++ library.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <cstring>

// libomp's own routines, under their Fortran names.
extern "C" {
int omp_get_num_procs_();
int omp_get_max_threads_();
int omp_get_dynamic_();
int omp_get_max_active_levels_();
int omp_get_default_device_();
uintptr_t omp_get_default_allocator_();
void omp_get_schedule_(unsigned *Kind, int *Chunk);
void omp_set_num_threads_(const int *Threads);
void omp_set_dynamic_(const int *IsOn);
void omp_set_max_active_levels_(const int *Levels);
void omp_set_default_device_(const int *Device);
void omp_set_default_allocator_(uintptr_t Allocator);
void omp_set_schedule_(const unsigned *Kind, const int *Chunk);
}

namespace ferry::host_device {

/// The number that the variable \p Name starts with, or else zero.
inline int numberFrom(const char *Name) {
  const char *Text = std::getenv(Name);
  return Text ? static_cast<int>(std::strtol(Text, nullptr, 10)) : 0;
}

/// Those that libomp keeps for each task.
struct Controls {
  int Threads, IsDynamic, ActiveLevels, DefaultDevice, Chunk;
  unsigned Schedule;
  uintptr_t Allocator;

  static Controls ofThisTask() {
    Controls Now{omp_get_max_threads_(),
                 omp_get_dynamic_(),
                 omp_get_max_active_levels_(),
                 omp_get_default_device_(),
                 0,
                 0,
                 omp_get_default_allocator_()};
    omp_get_schedule_(&Now.Schedule, &Now.Chunk);
    return Now;
  }

  /// The environment's values, or libomp's defaults, of the four that takeInitial() copies.
  static Controls fromEnvironment() {
    const auto Has = [](const char *Name, const char *Word) {
      const char *Text = std::getenv(Name);
      return Text ? strcasestr(Text, Word) : nullptr;
    };
    const char *const Name = "OMP_SCHEDULE", *const Comma = Has(Name, ",");
    constexpr unsigned Monotonic = 0x8000'0000;
    Controls Initial{};
    Initial.Threads = numberFrom("OMP_NUM_THREADS");
    Initial.IsDynamic = Has("OMP_DYNAMIC", "true") || numberFrom("OMP_DYNAMIC");
    Initial.Schedule = Has(Name, "dynamic")  ? 2
                       : Has(Name, "guided") ? 3
                       : Has(Name, "auto")   ? 4
                                             : 1;
    if (Has(Name, "monotonic") && !Has(Name, "nonmonotonic"))
      Initial.Schedule |= Monotonic;
    Initial.Chunk = Comma ? static_cast<int>(std::strtol(Comma + 1, nullptr, 10)) : 0;
    return Initial;
  }

  /// The limit on active levels stays, since libomp counts the host's levels against it too.
  void takeInitial(const Controls &Initial) {
    Threads = Initial.Threads > 0 ? Initial.Threads : omp_get_num_procs_();
    IsDynamic = Initial.IsDynamic;
    Schedule = Initial.Schedule;
    Chunk = Initial.Chunk;
  }

  /// Sets only those that differ from \p Now, since some of the routines are slow.
  void replace(const Controls &Now) const {
    if (Threads != Now.Threads)
      omp_set_num_threads_(&Threads);
    if (IsDynamic != Now.IsDynamic)
      omp_set_dynamic_(&IsDynamic);
    if (ActiveLevels != Now.ActiveLevels)
      omp_set_max_active_levels_(&ActiveLevels);
    if (DefaultDevice != Now.DefaultDevice)
      omp_set_default_device_(&DefaultDevice);
    if (Schedule != Now.Schedule || Chunk != Now.Chunk)
      omp_set_schedule_(&Schedule, &Chunk);
    if (Allocator != Now.Allocator)
      omp_set_default_allocator_(Allocator);
  }
};

} // namespace ferry::host_device
