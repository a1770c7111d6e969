// Ferry's device runtime is checked too: a build without the teams reduction's fences is reported.
// RUN: %compile -O0 -g %s -o %t && %check --strict %t
// DEFINE: %{faulty} = %compile -g %s -o %t -Xoffload-linker -L%build/test/faulty/deposit/%triple
// RUN: %{faulty} -O0 && %run %t && not %check %t 2>&1 | FileCheck %s
// RUN: %{faulty} -O2 && %run %t && not %check %t 2>&1 | FileCheck %s
// RUN: %{faulty} -O2 --general-runtime && not %check %t 2>&1 | FileCheck %s
// CHECK: error: kernel '{{.*}}' on device 0, team {{.*}}: data race: {{.*}} is not ordered with the write by team

int main(void) {
  long Sum = 0;
#pragma omp target teams distribute parallel for num_teams(4) thread_limit(64) reduction(+ : Sum)
  for (int I = 0; I < 1000; ++I)
    Sum += I;
  return Sum != 499500;
}
