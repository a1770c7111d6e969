// The part of the HSA runtime that Ferry uses, bound at run time.
#pragma once

#include "support/errors.h"

#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>

#include <atomic>
#include <vector>

#define FERRY_HSA_FUNCTIONS(X)                                                                     \
  X(hsa_init)                                                                                      \
  X(hsa_shut_down)                                                                                 \
  X(hsa_status_string)                                                                             \
  X(hsa_system_get_info)                                                                           \
  X(hsa_iterate_agents)                                                                            \
  X(hsa_agent_get_info)                                                                            \
  X(hsa_agent_iterate_isas)                                                                        \
  X(hsa_isa_get_info_alt)                                                                          \
  X(hsa_signal_create)                                                                             \
  X(hsa_signal_destroy)                                                                            \
  X(hsa_signal_load_scacquire)                                                                     \
  X(hsa_signal_store_screlease)                                                                    \
  X(hsa_signal_wait_scacquire)                                                                     \
  X(hsa_queue_create)                                                                              \
  X(hsa_queue_destroy)                                                                             \
  X(hsa_queue_load_read_index_scacquire)                                                           \
  X(hsa_queue_load_write_index_relaxed)                                                            \
  X(hsa_queue_cas_write_index_relaxed)                                                             \
  X(hsa_code_object_reader_create_from_memory)                                                     \
  X(hsa_code_object_reader_destroy)                                                                \
  X(hsa_executable_create_alt)                                                                     \
  X(hsa_executable_destroy)                                                                        \
  X(hsa_executable_load_agent_code_object)                                                         \
  X(hsa_executable_freeze)                                                                         \
  X(hsa_executable_get_symbol_by_name)                                                             \
  X(hsa_executable_symbol_get_info)                                                                \
  X(hsa_amd_agent_iterate_memory_pools)                                                            \
  X(hsa_amd_agent_memory_pool_get_info)                                                            \
  X(hsa_amd_memory_pool_get_info)                                                                  \
  X(hsa_amd_memory_pool_allocate)                                                                  \
  X(hsa_amd_memory_pool_free)                                                                      \
  X(hsa_amd_agents_allow_access)                                                                   \
  X(hsa_amd_memory_async_copy)                                                                     \
  X(hsa_amd_memory_lock)                                                                           \
  X(hsa_amd_memory_unlock)                                                                         \
  X(hsa_amd_pointer_info)                                                                          \
  X(hsa_amd_profiling_async_copy_enable)                                                           \
  X(hsa_amd_profiling_get_async_copy_time)                                                         \
  X(hsa_amd_profiling_get_dispatch_time)                                                           \
  X(hsa_amd_profiling_set_profiler_enabled)                                                        \
  X(hsa_amd_svm_attributes_set)                                                                    \
  X(hsa_amd_register_system_event_handler)

/// Calls the driver, and gives an Error that names the call if it fails.
#define FERRY_HSA(Api, Function, ...) (Api).check((Api).Function(__VA_ARGS__), #Function)

namespace ferry::plugin::amdgpu {

struct Api {
  // NOLINTNEXTLINE(bugprone-macro-parentheses)
#define FERRY_DECLARE(Function) decltype(&::Function) Function = nullptr;
  FERRY_HSA_FUNCTIONS(FERRY_DECLARE)
#undef FERRY_DECLARE

  /// Opens libhsa-runtime64.so.1, for good, and fills the table.
  Error load();

  Error check(hsa_status_t Status, const char *Call) const {
    if (Status == HSA_STATUS_SUCCESS) [[likely]]
      return {};
    return describe(Status, Call);
  }
  std::string meaning(hsa_status_t Status) const;

  /// The driver does not notice a fork, and a child that used it would ring its parent's doorbells.
  bool isInForkedChild() const { return Forks.load(std::memory_order_relaxed) != ForksAtLoad; }
  Error refuseForkedChild() const { return isInForkedChild() ? describeFork() : Error(); }

  /// For hsa_iterate_agents and its like, with a std::vector<T> as their data.
  template <typename T> static hsa_status_t collect(T Next, void *List) {
    static_cast<std::vector<T> *>(List)->push_back(Next);
    return HSA_STATUS_SUCCESS;
  }

private:
  Error describe(hsa_status_t Status, const char *Call) const;
  static Error describeFork();

  /// How many forks lie between this process and the first that loaded the driver.
  static inline std::atomic<unsigned> Forks{0};
  unsigned ForksAtLoad = 0;
};

} // namespace ferry::plugin::amdgpu
