// Threads that are alive together have a stream each, and threads that end give theirs back.
// RUN: %compile -O1 %s -o %t
// RUN: env FERRY_LOG=on %run %t 2>&1 | %python %S/Inputs/log.py | FileCheck %s
// CHECK: launches=60 streams=3{{$}}
#include <pthread.h>

enum { Waves = 10, Width = 3 };
static pthread_barrier_t AllAlive;
static pthread_key_t Late;

static void launch(void *Unused) {
  (void)Unused;
  // libomp has forgotten an ending thread, and cannot say which is its default device.
#pragma omp target device(0)
  {
  }
}

static void *work(void *Unused) {
  launch(Unused);
  pthread_barrier_wait(&AllAlive);
  // Its destructor offloads after the runtime's own has run.
  static pthread_mutex_t Once = PTHREAD_MUTEX_INITIALIZER;
  pthread_mutex_lock(&Once);
  if (!Late)
    pthread_key_create(&Late, launch);
  pthread_mutex_unlock(&Once);
  pthread_setspecific(Late, &Late);
  return NULL;
}

int main(void) {
  pthread_barrier_init(&AllAlive, NULL, Width);
  for (int Wave = 0; Wave < Waves; ++Wave) {
    pthread_t Threads[Width];
    for (int Id = 0; Id < Width; ++Id)
      pthread_create(&Threads[Id], NULL, work, NULL);
    for (int Id = 0; Id < Width; ++Id)
      pthread_join(Threads[Id], NULL);
  }
}
