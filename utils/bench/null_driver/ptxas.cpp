// usage: ptxas [OPTION...] --output-file CUBIN PTX
// LLVM's JIT runs ptxas where Ferry's calls the driver. This does what the null driver does, so
// that neither runtime's time includes NVIDIA's compiler.
#include "support/files.h"
#include "utils/simulator/ptx/ptx.h"

#include <fstream>
#include <iostream>

int main(int Count, char **Words) {
  using namespace ferry;
  if (Count < 4 || std::string_view(Words[Count - 3]) != "--output-file") {
    std::cerr << "usage: ptxas [OPTION...] --output-file CUBIN PTX\n";
    return 2;
  }
  const Blob Cubin = ptx::writeCubin(ptx::read(readText(Words[Count - 1])), 90, false);
  return !(std::ofstream(Words[Count - 2], std::ios::binary) << textOf(Cubin) << std::flush);
}
