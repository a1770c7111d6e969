#pragma omp begin declare target
void setToFive(int *Value) { *Value = 5; }
#pragma omp end declare target
