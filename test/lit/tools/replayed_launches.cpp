// Whatever way a kernel reaches its data, its replay gives the results that were recorded.
// UNSUPPORTED: eager, sanitized
// RUN: %compile-cxx -fopenmp-version=52 -O2 %s -o %t && rm -rf %t.records
// RUN: sh %S/Inputs/replay_each.sh %ferry %t %t.records section closure globals links ends shapes large
// RUN: %if lazy %{ %compile-cxx -fopenmp-version=52 --jit -O0 -g %s -o %t && \
// RUN:   sh %S/Inputs/replay_each.sh %ferry %t %t.records section closure globals %}
#include <numeric>
#include <omp.h>
#include <vector>

namespace {

struct Window {
  int *Cells;
};

// The pointers lie far before what is mapped.
int section() {
  std::vector<int> A(9000, 2), B(9000, 3);
  Window W{A.data()};
  int *P = B.data(), Sum = 0;
#pragma omp target teams distribute parallel for map(W, W.Cells[8001 : 64], P[5003 : 64])          \
    reduction(+ : Sum)
  for (int I = 0; I < 64; ++I)
    Sum += W.Cells[8001 + I] += P[5003 + I] * I;
  return Sum;
}

int closure() {
  int Out[32] = {}, Table[4] = {1, 2, 3, 4};
  const double Scale = 2.5;
  const auto Work = [=, &Out](int I) { Out[I] = static_cast<int>(Scale * Table[I % 4]); };
#pragma omp target teams distribute parallel for firstprivate(Work) map(Out)
  for (int I = 0; I < 32; ++I)
    Work(I);
  return Out[3];
}

} // namespace

int Counter = 5, Linked[4] = {1, 2, 3, 4};
extern const int Weights[2] = {7, 9};
#pragma omp declare target enter(Counter, Weights)
#pragma omp declare target link(Linked)

namespace {

int globals() {
  Counter = 40;
#pragma omp target update to(Counter)
  int Seen = 0;
#pragma omp target map(Linked, Seen)
  {
    ++Counter;
    Seen = Linked[2] += Counter + Weights[Counter % 2];
  }
  return Seen;
}

struct Node {
  Node *Next;
  long Value;
};

// Only a kernel has ever known these pointers.
Node *prepend(Node *Rest, long Value) {
  auto *Made = static_cast<Node *>(omp_target_alloc(sizeof(Node), 0));
#pragma omp target is_device_ptr(Made, Rest)
  *Made = {Rest, Value};
  return Made;
}

int links() {
  Node *Third = prepend(nullptr, 1), *Second = prepend(Third, 20), *First = prepend(Second, 300);
  int Sum = 0;
#pragma omp target is_device_ptr(First) map(Sum)
  for (Node *Each = First; Each; Each = Each->Next)
    Sum += static_cast<int>(Each->Value++);
  for (Node *Each : {First, Second, Third})
    omp_target_free(Each, 0);
  return Sum;
}

// A pool would put the end of one block at the start of the next.
int ends() {
  auto *Begin = static_cast<char *>(omp_target_alloc(256, 0)), *End = Begin + 256;
  auto *Other = static_cast<char *>(omp_target_alloc(256, 0));
  int Length = 0;
#pragma omp target is_device_ptr(Begin, End, Other) map(Length)
  Length = End - Begin + (Other == Begin);
  omp_target_free(Begin, 0);
  omp_target_free(Other, 0);
  return Length;
}

int shapes() {
  int Threads[3] = {};
#pragma omp target teams num_teams(3) thread_limit(2) map(Threads)
#pragma omp parallel
  if (omp_get_thread_num() == 0)
    Threads[omp_get_team_num()] = 1 + omp_get_num_teams();
  return Threads[0] > 1;
}

int large() {
  std::vector<int> Cells(700'000);
  std::iota(Cells.begin(), Cells.end(), 0);
  int *P = Cells.data();
#pragma omp target map(P[0 : 700'000])
  P[699'999] += P[1] + P[350'000];
  return P[699'999];
}

} // namespace

int main() {
  return section() != 6176 || closure() != 10 || globals() != 53 || links() != 321 ||
         ends() != 256 || !shapes() || large() != 1'050'000;
}
