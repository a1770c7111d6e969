// A kernel that calls a function named like those of ROCm's ockl library.
static int __ockl_answer(void) { return 0; }

int main(void) {
  int Answer = 1;
#pragma omp target map(from : Answer)
  Answer = __ockl_answer();
  return Answer;
}
