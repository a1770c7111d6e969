// A declare target variable has one copy on a device, whatever its linkage and visibility.
// UNSUPPORTED: plain-clang
// RUN: %compile-cxx -fopenmp-version=52 -O0 -g -DOTHER -c %s -o %t.o && %compile-cxx -fopenmp-version=52 -O0 -g %s %t.o -o %t && %run %t
// RUN: %compile-cxx -fopenmp-version=52 -O2 -fvisibility=hidden -DOTHER -shared -fPIC %s -o %t.so
// RUN: %compile-cxx -fopenmp-version=52 -O2 -fvisibility=hidden %s %t.so -o %t && %run %t
#include "../Inputs/expect.h"

#pragma omp begin declare target
static int Local = 1, *Pointer;
static const int Table[3] = {7, 8, 9};
namespace {
struct Limits {
  int Width;
} Unnamed;
} // namespace
#pragma omp end declare target

static int Listed[4];
#pragma omp declare target enter(Listed)
#ifdef OTHER
#define Linked OthersLinked
#endif
static int Linked;
#pragma omp declare target link(Linked)

#pragma omp begin declare target
static int sum() { return Local + Unnamed.Width + Listed[2] + Pointer[1] + Table[Local % 3]; }
static int linked() { return Linked; }
#pragma omp end declare target

static void use(int Value) {
  int Data[2] = {0, Value}, Seen = 0;
  EXPECT(omp_target_is_present(&Local, omp_get_default_device()), "it is there from the start");
  Local = Unnamed.Width = Listed[2] = Linked = Value;
  Pointer = Data;
  UPDATE(to(Local, Listed [2:1]))
#pragma omp target enter data map(always, to : Unnamed) map(to : Pointer[0 : 2])
#pragma omp target map(from : Seen) map(to : Linked)
  Seen = sum() + linked();
  EXPECT_EQ(Seen, 5 * Value + Table[Value % 3], "updated, mapped and attached");
#pragma omp target exit data map(release : Pointer[0 : 2])
#pragma omp target
  ++Local;
}

#ifdef OTHER
[[gnu::visibility("default")]] void useOthers() { use(20); }
#else
[[gnu::visibility("default")]] void useOthers();

#pragma omp begin declare target
[[gnu::visibility("hidden")]] int Hidden;
template <typename T> struct Holder {
  static inline T Member;
};
inline int twice() { return Hidden + Holder<int>::Member; }
#pragma omp end declare target

template <typename T> void updateInTemplate(T Value) {
  Local = Value;
#pragma omp parallel num_threads(1) default(none) shared(Local)
  {
    UPDATE(to(Local))
  }
}

int main() {
  updateInTemplate(3);
  Local = 0;
  UPDATE(from(Local))
  EXPECT_EQ(Local, 3, "an update in a template");
  use(10);
  useOthers();
  UPDATE(from(Local))
  EXPECT_EQ(Local, 11, "each file has its own");

  Hidden = Holder<int>::Member = 6;
  UPDATE(to(Hidden, Holder<int>::Member))
#pragma omp target
  Hidden = twice();
  UPDATE(from(Hidden))
  EXPECT_EQ(Hidden, 12, "hidden variables");
}
#endif
