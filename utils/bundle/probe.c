// Succeeds if a region runs on a GPU.
#pragma omp begin declare target
static int isGpu(void) {
#if defined(__NVPTX__) || defined(__AMDGCN__)
  return 1;
#else
  return 0;
#endif
}
#pragma omp end declare target

int main(void) {
  int OnGpu = 0;
#pragma omp target map(from : OnGpu)
  OnGpu = isGpu();
  return !OnGpu;
}
