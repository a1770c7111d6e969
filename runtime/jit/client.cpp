#include "runtime/jit/client.h"

#include "runtime/cache/entry.h"
#include "runtime/jit/interface.h"
#include "support/child_process.h"
#include "support/errors.h"
#include "support/parse.h"

#include <dlfcn.h>

namespace ferry::jit {
namespace {

/// There is no once-only guard: whoever waited at one might hold the loader's lock.
Expected<std::string> callLibrary(const char *Export, const Job &Wanted,
                                  const JitSettings &Chosen) {
  void *Library = dlopen(Chosen.Library.c_str(), RTLD_NOW | RTLD_LOCAL);
  void *Function = Library ? dlsym(Library, Export) : nullptr;
  if (!Function)
    return failure(
        "Ferry's JIT cannot be loaded ({}); keep the folder 'ferry' beside "
        "libomptarget.so, build Ferry with FERRY_ENABLE_JIT, or build the program for this GPU",
        dlerror());
  std::string Output;
  auto Receive = [](void *Into, const void *Bytes, size_t Size) {
    static_cast<std::string *>(Into)->assign(static_cast<const char *>(Bytes), Size);
  };
  const Outcome Result =
      reinterpret_cast<decltype(&ferry_jit_compile_1)>(Function)(&Wanted, Receive, &Output);
  if (Result == Outcome::Done)
    return Output;
  return Error(Result == Outcome::Unfit ? ErrorKind::WrongImage : ErrorKind::Failed, Output);
}

/// The one that Ferry was built with, or else the first on the PATH.
std::string findLinker() {
  std::vector<std::string> Candidates{FERRY_LLVM_BIN "/ld.lld"};
  const char *Path = std::getenv("PATH");
  for (const std::string &Name : {format("ld.lld-{}", FERRY_LLVM_MAJOR), std::string("ld.lld")})
    for (std::string_view Folder : split(Path ? Path : "", ':'))
      if (Folder.starts_with('/'))
        Candidates.push_back(format("{}/{}", Folder, Name));
  for (const std::string &Each : Candidates)
    if (access(Each.c_str(), X_OK) == 0)
      return Each;
  return Candidates.front();
}

/// lld keeps its state in globals, so each link has a process of its own.
Expected<Blob> linkCodeObject(std::string_view Object, const JitSettings &Chosen) {
  const std::string Linker = Chosen.Linker.empty() ? findLinker() : Chosen.Linker;
  if (access(Linker.c_str(), X_OK) != 0)
    return failure("code for AMD GPUs is linked with lld, and '{}' cannot be run; install lld {}, "
                   "or set FERRY_LLD to the path of ld.lld",
                   Linker, FERRY_LLVM_MAJOR);
  Expected<Blob> Linked =
      runFilter({Linker, "-shared", "--no-undefined", "--threads=1", "/proc/self/fd/0", "-o", "-"},
                bytesOf(Object));
  return Linked ? std::move(Linked) : Linked.takeError().context("running " + Linker);
}

Expected<Blob> compile(plugin::Device &Target, const plugin::Image &Source,
                       const JitSettings &Chosen) {
  const plugin::DeviceInfo &Info = Target.info();
  const Job Wanted{Source.Ir.data(),      Source.Ir.size(),   Source.Arch.c_str(),
                   Info.TargetId.c_str(), Info.DriverVersion, static_cast<uint32_t>(Chosen.Level),
                   Chosen.EmbedsIr};
  Expected<std::string> Output = callLibrary("ferry_jit_compile_1", Wanted, Chosen);
  if (!Output)
    return Output.takeError();
  Expected<Blob> Image = Info.Maker == plugin::Vendor::Amd ? linkCodeObject(*Output, Chosen)
                                                           : Target.assemble(*Output);
  if (Image && !ElfFile::open(*Image))
    return failure("the linker's output is not an ELF file");
  return Image;
}

} // namespace

std::string keyOf(const plugin::DeviceInfo &Target, const plugin::Image &Source,
                  const JitSettings &Chosen) {
  return format("{} from={} ir={}:{} O={} embed={:d} ferry={} llvm={} jit={} driver={}:{}",
                Target.TargetId, Source.Arch, cache::digestOf(Source.Ir), Source.Ir.size(),
                Chosen.Level, Chosen.EmbedsIr, FERRY_VERSION, FERRY_LLVM_VERSION,
                buildIdOf(Chosen.Library), Target.DriverVersion, Target.DriverBuild);
}

Expected<cache::Product> compileFor(plugin::Device &Target, const plugin::Image &Source,
                                    const JitSettings &Chosen) {
  return cache::findOrMake(Chosen.Cache, keyOf(Target.info(), Source, Chosen),
                           [&] { return compile(Target, Source, Chosen); });
}

Expected<std::vector<std::string>> kernelsIn(ByteSpan Ir, const JitSettings &Chosen) {
  Job Wanted{};
  Wanted.Ir = Ir.data();
  Wanted.IrBytes = Ir.size();
  Expected<std::string> Lines = callLibrary("ferry_jit_kernels_1", Wanted, Chosen);
  if (!Lines)
    return Lines.takeError();
  std::vector<std::string> Names;
  for (std::string_view Name : split(*Lines, '\n'))
    if (!Name.empty())
      Names.emplace_back(Name);
  return Names;
}

} // namespace ferry::jit
