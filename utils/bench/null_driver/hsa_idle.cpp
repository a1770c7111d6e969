// These ignore their arguments, so the headers stay away.
#define ANSWER(Name, Status)                                                                       \
  extern "C" int Name() { return Status; }
#define SUCCEED(Name) ANSWER(Name, 0)
#define REFUSE(Name) ANSWER(Name, 0x1000)

// With nothing running, these have nothing to do.
SUCCEED(hsa_init)
SUCCEED(hsa_shut_down)
SUCCEED(hsa_amd_agents_allow_access)
SUCCEED(hsa_amd_memory_unlock)
SUCCEED(hsa_amd_profiling_set_profiler_enabled)
SUCCEED(hsa_amd_register_system_event_handler)

SUCCEED(hsa_executable_freeze)
SUCCEED(hsa_queue_destroy)
SUCCEED(hsa_signal_destroy)

// A runtime binds these, but no benchmark calls them.
REFUSE(hsa_amd_memory_fill)
REFUSE(hsa_amd_profiling_async_copy_enable)
REFUSE(hsa_amd_profiling_get_async_copy_time)
REFUSE(hsa_amd_profiling_get_dispatch_time)
REFUSE(hsa_amd_svm_attributes_set)

REFUSE(hsa_code_object_deserialize)
REFUSE(hsa_code_object_destroy)
REFUSE(hsa_executable_create)
REFUSE(hsa_executable_iterate_symbols)
REFUSE(hsa_executable_load_code_object)
REFUSE(hsa_memory_copy)
