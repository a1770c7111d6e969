// 200 modules with direct and indirect calls, compiled on 8 threads, are byte for byte what one
// thread gives, and the vendor's tool accepts them.
// UNSUPPORTED: check && !exhaustive
// REQUIRES: lazy, nvidia || wave64
// RUN: rm -rf %t.dir && %python %S/Inputs/modules.py %triple 200 %t.dir && cd %t.dir
// RUN: ls | xargs -n 1 llvm-as
// RUN: %clang --driver-mode=g++ -std=c++20 -I%source %s -o %t && %t %ferry-lib/ferry/jit.so %arch 200
// RUN: %if nvidia %{ grep -l callprototype *.out | count 200 %}
// RUN: %if nvidia %{ ls *.out | xargs -n 1 %cuda/bin/ptxas -O0 -arch=%arch -o /dev/null %}
// RUN: %if amd %{ ls *.out | xargs -n 1 ld.lld -shared --no-undefined -o linked %}
#include "runtime/jit/interface.h"

#include <atomic>
#include <cstdio>
#include <dlfcn.h>
#include <fstream>
#include <pthread.h>
#include <set>
#include <string>
#include <vector>

using namespace ferry::jit;

namespace {

struct Work {
  decltype(&ferry_jit_compile_1) Compile;
  const char *Arch;
  std::vector<std::string> Outputs;
  std::atomic<size_t> Next = 0;
};

void *compileSome(void *Context) {
  Work &All = *static_cast<Work *>(Context);
  for (size_t Index; (Index = All.Next++) < All.Outputs.size();) {
    std::ifstream File(std::to_string(Index) + ".bc");
    const std::string Ir(std::istreambuf_iterator<char>(File), {});
    const Job Wanted{Ir.data(), Ir.size(), All.Arch, All.Arch, 13000, 3, true};
    auto Keep = [](void *Into, const void *Bytes, size_t Size) {
      static_cast<std::string *>(Into)->assign(static_cast<const char *>(Bytes), Size);
    };
    if (All.Compile(&Wanted, Keep, &All.Outputs[Index]) != Outcome::Done) {
      std::fprintf(stderr, "module %zu: %s\n", Index, All.Outputs[Index].c_str());
      std::_Exit(1);
    }
  }
  return nullptr;
}

std::vector<std::string> compileAll(char **Words, int Threads) {
  Work All{reinterpret_cast<decltype(&ferry_jit_compile_1)>(
               dlsym(dlopen(Words[1], RTLD_NOW), "ferry_jit_compile_1")),
           Words[2], std::vector<std::string>(std::stoi(Words[3]))};
  // Too small for a back end, which must bring its own.
  pthread_attr_t SmallStack;
  pthread_attr_init(&SmallStack);
  pthread_attr_setstacksize(&SmallStack, 32 << 10);
  std::vector<pthread_t> Workers(Threads);
  for (pthread_t &Each : Workers)
    pthread_create(&Each, &SmallStack, compileSome, &All);
  for (pthread_t Each : Workers)
    pthread_join(Each, nullptr);
  return All.Outputs;
}

} // namespace

int main(int, char **Words) {
  // The threads go first, so that they also race to start the library.
  const std::vector<std::string> Together = compileAll(Words, 8), Alone = compileAll(Words, 1);
  for (size_t Index = 0; Index < Alone.size(); ++Index) {
    std::ofstream(std::to_string(Index) + ".out") << Together[Index];
    if (Together[Index] != Alone[Index]) {
      std::fprintf(stderr, "module %zu differs\n", Index);
      return 1;
    }
  }
  return std::set(Alone.begin(), Alone.end()).size() != Alone.size();
}
