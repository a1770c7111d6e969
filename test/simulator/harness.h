// Runs each scenario in a process of its own: the driver reads its settings once, and a breach ends
// the process. The parent never calls the driver.
#pragma once

#include <cuda.h>
#include <gtest/gtest.h>

#include <functional>
#include <map>
#include <source_location>
#include <string>
#include <vector>

namespace ferry::sim::test {

using Environment = std::map<std::string, std::string>;
using Scenario = std::function<void()>;
using Here = std::source_location;

inline const Environment Lazy{{"FERRY_SIM_MODE", "lazy"}}, Eager{{"FERRY_SIM_MODE", "eager"}};
inline const Environment Impatient{{"FERRY_SIM_WATCHDOG", "50ms"}};
inline Environment profile(const char *Names) { return {{"FERRY_SIM_PROFILE", Names}}; }
inline Environment operator+(Environment A, const Environment &B) {
  A.insert(B.begin(), B.end());
  return A;
}

inline constexpr int SimulatorFailure = 70;
inline constexpr int Junk = static_cast<int>(0xdbdbdbdb);

struct Outcome {
  int Status; ///< Negative for a signal.
  std::string Output;
  std::vector<std::string> Record;
};

Outcome runInChild(const Environment &Settings, const Scenario &Body);

// Each of these runs Body in both modes, unless Settings has one.

/// Every check in the scenario holds, and nothing is printed.
void passes(const Environment &Settings, const Scenario &Body, Here At = Here::current());
/// Every check holds, and the output matches a regular expression.
void prints(const std::string &Pattern, const Environment &Settings, const Scenario &Body,
            Here At = Here::current());
/// The simulator ends the process, with a message that matches.
void dies(const std::string &Pattern, const Environment &Settings, const Scenario &Body,
          Here At = Here::current());
void breaches(const std::string &Rule, const Environment &Settings, const Scenario &Body,
              Here At = Here::current());
/// The scenario passes, and the summary has \p Expected under \p Path, such as "counts/frees".
void tallies(const std::string &Path, int64_t Expected, const Environment &Settings,
             const Scenario &Body, Here At = Here::current());

/// The value under \p Path in a line of the record, as JSON; empty if there is none.
std::string field(const std::string &Line, const std::string &Path);

// The rest is for use inside a scenario.

void gives(CUresult Expected, CUresult Actual, Here At = Here::current());
inline void ok(CUresult Actual, Here At = Here::current()) { gives(CUDA_SUCCESS, Actual, At); }

std::string readCubin(const std::string &Name);
int attribute(CUdevice_attribute Which, CUdevice Ordinal = 0);
CUstream newStream(unsigned Flags = CU_STREAM_NON_BLOCKING);
CUevent newEvent();
CUevent recordedEvent(CUstream Stream);
CUdeviceptr deviceWords(size_t Count = 1);
/// Pinned and zeroed, so that both the test and kernels can use it.
void *pinnedBytes(size_t Bytes);
template <typename T = int> T *pinned(size_t Count = 1) {
  return static_cast<T *>(pinnedBytes(Count * sizeof(T)));
}
int readWord(CUdeviceptr Address);
void onAnotherThread(const Scenario &Body);

struct Shape {
  unsigned Blocks = 1, Threads = 1, SharedBytes = 0;
};

/// A device whose primary context is made current, with one stream and one module.
struct Gpu {
  explicit Gpu(const std::string &Cubin = "basic", CUdevice Ordinal = 0);

  CUfunction kernel(const char *Name) const;

  template <typename... Arguments>
  CUresult launchOn(CUstream Where, const char *Name, Shape S, Arguments... Values) const {
    void *Pointers[] = {static_cast<void *>(&Values)..., nullptr};
    return cuLaunchKernel(kernel(Name), S.Blocks, 1, 1, S.Threads, 1, 1, S.SharedBytes, Where,
                          Pointers, nullptr);
  }
  template <typename... Arguments>
  CUresult launch(const char *Name, Shape S, Arguments... Values) const {
    return launchOn(Stream, Name, S, Values...);
  }
  /// Launches, and returns the result of the wait.
  template <typename... Arguments>
  CUresult run(const char *Name, Shape S, Arguments... Values) const {
    ok(launch(Name, S, Values...));
    return cuStreamSynchronize(Stream);
  }

  CUcontext Context = nullptr;
  CUmodule Module = nullptr;
  CUstream Stream = nullptr;
};

} // namespace ferry::sim::test
