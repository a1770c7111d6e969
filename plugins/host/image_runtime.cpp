// Linked into each image for the host device. libomp serves that device's regions, but cannot tell
// them from host code, so the routines that say where code runs are answered here.
//
// A region runs on the thread that met it, but is no part of that thread's team. So the levels
// outside it are hidden, and a region that uses OpenMP constructs first gets a team of one. That
// takes libomp several times as long as a whole launch, so other regions go without.
#include <ferry/device_abi.h>

#include <dlfcn.h>

extern "C" {
// libomp's own answers, under their Fortran names.
int omp_get_level_();
int omp_get_max_teams_();
int omp_get_thread_limit_();
int omp_get_thread_num_();
int omp_get_num_threads_();
int omp_get_team_size_(const int *Level);
int omp_get_ancestor_thread_num_(const int *Level);
void __kmpc_push_num_threads(const void *Location, int Thread, int Threads);
void __kmpc_set_thread_limit(const void *Location, int Thread, int Threads);
void __kmpc_serialized_parallel(const void *Location, int Thread);
void __kmpc_end_serialized_parallel(const void *Location, int Thread);
}

namespace {

struct Region {
  /// libomp is not asked until the region needs it: it crashes on a thread that is ending.
  bool AwaitsLevels;
  /// How many of libomp's levels lie outside the region.
  int OuterLevels;
  bool HasOwnTeam;
  /// The clauses of its teams construct, or zero.
  int Teams, ThreadLimit;
};
/// All zero on a thread that has not launched the region that it works for.
thread_local Region Current;

/// Without line information, as clang makes them: four flags and ";file;function;line;column;;".
constexpr struct {
  int Flags[4];
  const char *Source;
} Nowhere{{0, 2, 0, 0}, ";unknown;unknown;0;0;;"};

int (*LibompThreadId)(const void *);
void (*LibompPushTeams)(const void *, int, int, int);
void *LibompFork, *LibompForkTeams;

template <typename T> void findInLibomp(T &Function, const char *Name) {
  Function = reinterpret_cast<T>(dlsym(RTLD_NEXT, Name));
}

[[gnu::constructor(101)]] void findLibomp() {
  findInLibomp(LibompThreadId, "__kmpc_global_thread_num");
  findInLibomp(LibompPushTeams, "__kmpc_push_num_teams");
  findInLibomp(LibompFork, "__kmpc_fork_call");
  findInLibomp(LibompForkTeams, "__kmpc_fork_teams");
}

int outerLevels() {
  if (Current.AwaitsLevels)
    Current = {false, omp_get_level_(), false, 0, 0};
  return Current.OuterLevels;
}

int innerLevels() { return omp_get_level_() - outerLevels(); }
bool isInOuterTeam() { return outerLevels() && !innerLevels(); }

void takeOwnTeam(int Thread) {
  __kmpc_serialized_parallel(&Nowhere, Thread);
  ++Current.OuterLevels;
  Current.HasOwnTeam = true;
}

/// Inside `parallel`, libomp mistakes the outer team for a league of one: iterations are lost, and
/// reductions hang. A parallel region of one thread stands in for such a league.
bool needsStandIn() {
  return outerLevels() && (Current.Teams ? Current.Teams : omp_get_max_teams_()) <= 1;
}

} // namespace

extern "C" {

/// Each device loads its own copy of the image, and the host writes this when it does.
[[gnu::used, gnu::retain, gnu::weak,
  gnu::visibility("protected")]] ferry::abi::DeviceEnvironment __omp_rtl_device_environment = {};

/// The host calls every kernel through this.
[[gnu::used, gnu::retain, gnu::visibility("protected")]] void
__ferry_run_region(void (*Kernel)(void *), void *Parameters) {
  Region Outer = Current;
  Current = {true, 0, false, 0, 0};
  Kernel(Parameters);
  if (Current.HasOwnTeam)
    __kmpc_end_serialized_parallel(&Nowhere, LibompThreadId(&Nowhere));
  Current = Outer;
}

/// Compiled code asks for this before any construct that binds to the current team.
int __kmpc_global_thread_num(const void *Location) {
  int Thread = LibompThreadId(Location);
  if (isInOuterTeam() && omp_get_num_threads_() > 1)
    takeOwnTeam(Thread);
  return Thread;
}

void __kmpc_push_num_teams(const void *Location, int Thread, int Teams, int ThreadLimit) {
  Current.Teams = Teams;
  if (needsStandIn())
    Current.ThreadLimit = ThreadLimit;
  else
    LibompPushTeams(Location, Thread, Teams, ThreadLimit);
}

/// Gives the function that is to start the teams. They are the last thing that a region does.
[[gnu::used]] void *__ferry_before_teams() {
  int Thread = __kmpc_global_thread_num(&Nowhere);
  if (!needsStandIn())
    return LibompForkTeams;
  // `distribute` shares its loop out over the enclosing team, unless that has one thread too.
  if (!Current.HasOwnTeam)
    takeOwnTeam(Thread);
  ++Current.OuterLevels;
  if (Current.ThreadLimit > 0)
    __kmpc_set_thread_limit(&Nowhere, Thread, Current.ThreadLimit);
  __kmpc_push_num_threads(&Nowhere, Thread, 1);
  return LibompFork;
}

[[gnu::used]] void *__ferry_before_parallel() {
  outerLevels();
  return LibompFork;
}

/// C++ cannot pass variable arguments on. All of these are integers or pointers.
#define FERRY_FORWARD(Name, Chooser)                                                               \
  [[gnu::naked]] void Name() {                                                                     \
    asm("push %rdi; push %rsi; push %rdx; push %rcx; push %r8; push %r9; push %rax\n"              \
        "call " #Chooser "; mov %rax, %r11\n"                                                      \
        "pop %rax; pop %r9; pop %r8; pop %rcx; pop %rdx; pop %rsi; pop %rdi\n"                     \
        "jmp *%r11");                                                                              \
  }
FERRY_FORWARD(__kmpc_fork_teams, __ferry_before_teams)
FERRY_FORWARD(__kmpc_fork_call, __ferry_before_parallel)

int omp_is_initial_device() { return 0; }
int omp_get_device_num() { return __omp_rtl_device_environment.DeviceNum; }

int omp_get_level() { return innerLevels(); }
int omp_get_thread_num() { return isInOuterTeam() ? 0 : omp_get_thread_num_(); }
int omp_get_num_threads() { return isInOuterTeam() ? 1 : omp_get_num_threads_(); }

int omp_get_thread_limit() {
  return Current.ThreadLimit > 0 ? Current.ThreadLimit : omp_get_thread_limit_();
}

int omp_get_team_size(int Level) {
  int Real = Level > 0 ? Level + outerLevels() : Level;
  return omp_get_team_size_(&Real);
}

int omp_get_ancestor_thread_num(int Level) {
  int Real = Level > 0 ? Level + outerLevels() : Level;
  return omp_get_ancestor_thread_num_(&Real);
}

int omp_get_active_level() {
  int Active = 0;
  for (int Level = innerLevels(); Level > 0; --Level)
    Active += omp_get_team_size(Level) > 1;
  return Active;
}

int omp_in_parallel() { return omp_get_active_level() > 0; }

} // extern "C"
