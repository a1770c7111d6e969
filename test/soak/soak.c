// usage: soak LIBRARY
// Runs ten million regions, 10,000 short-lived threads and 1,000 dlopen cycles, in ten rounds.
// Fails if memory, streams or file descriptors grow after the second. -DLIBRARY builds the library.
#include <dirent.h>
#include <dlfcn.h>
#include <omp.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { Rounds = 10, WarmRounds = 2, Together = 4, SlackKib = 512 };

static void addOne(long *Count) {
  long Step[4] = {1};
#pragma omp target map(tofrom : Count[0 : 1]) map(to : Step)
  *Count += Step[0];
}

#ifdef LIBRARY
void libraryAddsOne(long *Count) { addOne(Count); }
#else
int __tgt_print_device_info(long Device);

struct Usage {
  long Kib, Streams, Files;
};

/// The number behind the first line that \p Format matches.
static long scan(FILE *Text, const char *Format) {
  long Found = -1;
  for (char Line[256]; Found < 0 && Text && fgets(Line, sizeof Line, Text);)
    sscanf(Line, Format, &Found); // NOLINT(bugprone-unchecked-string-to-number-conversion)
  if (Text)
    fclose(Text);
  return Found;
}

static struct Usage measure(void) {
  struct Usage Now = {scan(fopen("/proc/self/status", "r"), "VmRSS: %ld"), 0, 0};
  char Description[1024] = "";
  FILE *Own = stdout;
  stdout = fmemopen(Description, sizeof Description, "w");
  __tgt_print_device_info(0);
  fclose(stdout);
  stdout = Own;
  Now.Streams = scan(fmemopen(Description, sizeof Description, "r"), " streams: %ld");
  DIR *Open = opendir("/proc/self/fd");
  while (Open && readdir(Open))
    ++Now.Files;
  if (Open)
    closedir(Open);
  return Now;
}

static pthread_barrier_t AllHaveStreams;

static void *shortLife(void *Count) {
  addOne(Count);
  pthread_barrier_wait(&AllHaveStreams);
  return NULL;
}

/// Gives the number of regions that had no effect.
static long oneRound(const char *Library, long Regions) {
  long Counts[Together] = {0}, Due = Regions;
  for (long Done = 0; Done < Regions; ++Done)
    addOne(Counts);
  for (long Done = 0; Done < Regions / 1000; Done += Together, Due += Together) {
    pthread_t Threads[Together];
    for (int Each = 0; Each < Together; ++Each)
      pthread_create(&Threads[Each], NULL, shortLife, &Counts[Each]);
    for (int Each = 0; Each < Together; ++Each)
      pthread_join(Threads[Each], NULL);
  }
  for (long Done = 0; Done < Regions / 10000; ++Done, ++Due) {
    void *Handle = dlopen(Library, RTLD_NOW);
    if (!Handle) {
      fprintf(stderr, "%s\n", dlerror());
      exit(2);
    }
    ((void (*)(long *))dlsym(Handle, "libraryAddsOne"))(Counts);
    dlclose(Handle);
  }
  for (int Each = 0; Each < Together; ++Each)
    Due -= Counts[Each];
  return Due;
}

int main(int Count, char **Words) {
  if (Count < 2)
    return 2;
  pthread_barrier_init(&AllHaveStreams, NULL, Together);
  struct Usage Warm = {0}, Now = {0};
  for (int Round = 1; Round <= Rounds; ++Round) {
    // A null driver runs no kernel.
    if (oneRound(Words[1], 1000000) && !getenv("OVERHEADS_NO_CHECK"))
      return puts("wrong result"), 1;
    Now = measure();
    if (Round == WarmRounds)
      Warm = Now;
    if (Round == WarmRounds || Round == Rounds)
      printf("after round %2d: %ld KiB, %ld streams, %ld descriptors\n", Round, Now.Kib,
             Now.Streams, Now.Files - 3);
  }
  return Now.Streams < 1 || Now.Kib > Warm.Kib + SlackKib || Now.Streams != Warm.Streams ||
         Now.Files != Warm.Files;
}
#endif
