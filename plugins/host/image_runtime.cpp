// Linked into each image for the host device. libomp serves that device's regions, but cannot tell
// them from host code, so the routines that say where code runs are answered here.
//
// A region runs on the thread that met it, but is no part of that thread's team. So the levels
// outside it are hidden, and a region that uses OpenMP constructs first gets a team of one. That
// takes libomp several times as long as a whole launch, so other regions go without. Likewise, a
// region gets control variables of its own when it first needs them.
#include "plugins/host/controls.h"

#include <ferry/compiler_abi.h>
#include <ferry/device_abi.h>

#include <dlfcn.h>

extern "C" {
// libomp's own answers, under their Fortran names.
int omp_get_level_();
int omp_get_num_teams_();
int omp_get_teams_thread_limit_();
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

using ferry::host_device::Controls;

struct Region {
  /// This thread has launched it.
  bool IsHere = false;
  /// libomp is not asked until the region needs it: it crashes on a thread that is ending.
  bool KnowsLevels = false;
  /// How many of libomp's levels lie outside the region.
  int OuterLevels = 0;
  bool HasOwnTeam = false, HasOwnControls = false;
  /// The clauses of its teams construct, or zero.
  int Teams = 0, ThreadLimit = 0;
  /// What to put back, if it has controls of its own. It is on the launch's stack.
  Controls *Hosts = nullptr;
};
/// All zero on a thread that has not launched the region that it works for.
constinit thread_local Region Current;

Controls InitialControls;
/// The two control variables that the whole device has. Zero leaves the choice open.
int DeviceTeams, DeviceThreadLimit;

/// A region's other threads learn its outer levels from the default device, which they inherit and
/// have no other use for. It is this plus the levels.
constexpr int LevelsMark = 1 << 30;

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

[[gnu::constructor(101)]] void start() {
  findInLibomp(LibompThreadId, "__kmpc_global_thread_num");
  findInLibomp(LibompPushTeams, "__kmpc_push_num_teams");
  findInLibomp(LibompFork, "__kmpc_fork_call");
  findInLibomp(LibompForkTeams, "__kmpc_fork_teams");
  InitialControls = Controls::fromEnvironment();
  DeviceTeams = ferry::host_device::numberFrom("OMP_NUM_TEAMS");
  DeviceThreadLimit = ferry::host_device::numberFrom("OMP_TEAMS_THREAD_LIMIT");
}

int outerLevels() {
  if (!Current.IsHere) {
    const int Inherited = omp_get_default_device_();
    return Inherited > LevelsMark ? Inherited - LevelsMark : 0;
  }
  if (!Current.KnowsLevels) {
    Current.OuterLevels = omp_get_level_();
    Current.KnowsLevels = true;
  }
  return Current.OuterLevels;
}

/// Call it before anything reads, sets or inherits a control variable.
void takeOwnControls() {
  if (!Current.IsHere || Current.HasOwnControls)
    return;
  Current.HasOwnControls = true;
  Controls Own = *Current.Hosts = Controls::ofThisTask();
  Own.takeInitial(InitialControls);
  Own.replace(*Current.Hosts);
}

/// Call it before this thread starts others.
void handDown() {
  takeOwnControls();
  if (const int Marked = LevelsMark + outerLevels(); Current.IsHere && Marked > LevelsMark)
    omp_set_default_device_(&Marked);
}

int innerLevels() { return omp_get_level_() - outerLevels(); }
bool isInOuterTeam() { return Current.IsHere && outerLevels() && !innerLevels(); }

void takeOwnTeam(int Thread) {
  __kmpc_serialized_parallel(&Nowhere, Thread);
  ++Current.OuterLevels;
  Current.HasOwnTeam = true;
}

/// Inside `parallel`, libomp mistakes the outer team for a league of one: iterations are lost, and
/// reductions hang. A parallel region of one thread stands in for such a league.
bool needsStandIn() { return outerLevels() && Current.Teams <= 1; }

} // namespace

extern "C" {

/// Each device loads its own copy of the image, and the host writes this when it does.
[[gnu::used, gnu::retain, gnu::weak,
  gnu::visibility("protected")]] ferry::abi::DeviceEnvironment __omp_rtl_device_environment = {};

/// The host calls every kernel through this. libomp cannot hide a league as it can a team, so on a
/// thread of one this returns at once. The host then uses another thread.
[[gnu::used, gnu::retain, gnu::visibility("protected")]] void
__ferry_run_region(void (*Kernel)(void *), void *Parameters, bool ThreadIsEnding) {
  if (!ThreadIsEnding && omp_get_num_teams_() > 1)
    return;
  const Region Outer = Current;
  Controls Hosts;
  Current = {.IsHere = true, .Hosts = &Hosts};
  Kernel(Parameters);
  if (Current.HasOwnTeam)
    __kmpc_end_serialized_parallel(&Nowhere, LibompThreadId(&Nowhere));
  if (Current.HasOwnControls)
    Hosts.replace(Controls::ofThisTask());
  Current = Outer;
}

/// Compiled code asks for this before any construct that binds to the current team.
int __kmpc_global_thread_num(const void *Location) {
  int Thread = LibompThreadId(Location);
  takeOwnControls();
  if (isInOuterTeam() && omp_get_num_threads_() > 1)
    takeOwnTeam(Thread);
  return Thread;
}

void __kmpc_push_num_teams(const void *, int, int Teams, int ThreadLimit) {
  Current.Teams = Teams;
  Current.ThreadLimit = ThreadLimit;
}

/// Gives the function that is to start the teams. They are the last thing that a region does.
[[gnu::used]] void *__ferry_before_teams() {
  int Thread = __kmpc_global_thread_num(&Nowhere);
  if (Current.Teams <= 0)
    Current.Teams = DeviceTeams > 0 ? DeviceTeams : 1;
  if (Current.ThreadLimit <= 0)
    Current.ThreadLimit = DeviceThreadLimit;
  handDown();
  if (!needsStandIn()) {
    // Without a limit, libomp would take the host's.
    if (Current.ThreadLimit <= 0 && omp_get_teams_thread_limit_() > 0)
      Current.ThreadLimit = (omp_get_max_threads_() - 1) / Current.Teams + 1;
    LibompPushTeams(&Nowhere, Thread, Current.Teams, Current.ThreadLimit);
    Current.ThreadLimit = 0;
    return LibompForkTeams;
  }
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
  handDown();
  return LibompFork;
}

/// C++ cannot pass variable arguments on. All of these are integers or pointers.
#ifdef __aarch64__
#define FERRY_JUMP_TO_CHOICE_OF(Chooser)                                                           \
  "stp x0, x1, [sp, -80]!; stp x2, x3, [sp, 16]; stp x4, x5, [sp, 32]; stp x6, x7, [sp, 48]\n"     \
  "str x30, [sp, 64]; bl " #Chooser "; mov x16, x0; ldr x30, [sp, 64]\n"                           \
  "ldp x6, x7, [sp, 48]; ldp x4, x5, [sp, 32]; ldp x2, x3, [sp, 16]; ldp x0, x1, [sp], 80\n"       \
  "br x16"
#else
#define FERRY_JUMP_TO_CHOICE_OF(Chooser)                                                           \
  "push %rdi; push %rsi; push %rdx; push %rcx; push %r8; push %r9; push %rax\n"                    \
  "call " #Chooser "; mov %rax, %r11\n"                                                            \
  "pop %rax; pop %r9; pop %r8; pop %rcx; pop %rdx; pop %rsi; pop %rdi\n"                           \
  "jmp *%r11"
#endif
[[gnu::naked]] void __kmpc_fork_teams() { asm(FERRY_JUMP_TO_CHOICE_OF(__ferry_before_teams)); }
[[gnu::naked]] void __kmpc_fork_call() { asm(FERRY_JUMP_TO_CHOICE_OF(__ferry_before_parallel)); }

// NOLINTBEGIN(bugprone-macro-parentheses)
#define FERRY_CONTROL(Result, Name, Parameters, Arguments)                                         \
  Result Name Parameters {                                                                         \
    takeOwnControls();                                                                             \
    return Name##_ Arguments;                                                                      \
  }
// NOLINTEND(bugprone-macro-parentheses)
FERRY_CONTROL(int, omp_get_max_threads, (), ())
FERRY_CONTROL(int, omp_get_dynamic, (), ())
FERRY_CONTROL(void, omp_get_schedule, (unsigned *Kind, int *Chunk), (Kind, Chunk))
FERRY_CONTROL(void, omp_set_num_threads, (int Threads), (&Threads))
FERRY_CONTROL(void, omp_set_dynamic, (int IsOn), (&IsOn))
FERRY_CONTROL(void, omp_set_max_active_levels, (int Levels), (&Levels))
FERRY_CONTROL(void, omp_set_schedule, (unsigned Kind, int Chunk), (&Kind, &Chunk))
FERRY_CONTROL(void, omp_set_default_allocator, (uintptr_t Allocator), (Allocator))

void omp_set_nested(int IsOn) { omp_set_max_active_levels(IsOn ? INT32_MAX : 1); }
// OpenMP leaves these two unspecified in a region.
void omp_set_default_device(int) {}
int omp_get_default_device() { return __omp_rtl_device_environment.DeviceNum; }

void omp_set_num_teams(int Teams) { DeviceTeams = Teams; }
int omp_get_max_teams() { return DeviceTeams; }
void omp_set_teams_thread_limit(int Threads) { DeviceThreadLimit = Threads; }
int omp_get_teams_thread_limit() { return DeviceThreadLimit; }

void *__ferry_device_vtable(void *Pointer, const ferry::abi::TwinTable &Table) {
  return Table.onDevice(Pointer);
}
void *__ferry_device_function(void *Pointer, const ferry::abi::TwinTable &Table) {
  return Table.onDevice(Pointer);
}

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
