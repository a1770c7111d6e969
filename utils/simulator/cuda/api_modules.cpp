// Loading modules, and finding their kernels and variables.
#include "utils/simulator/cuda/driver.h"
#include "utils/simulator/cuda/image.h"
#include "utils/simulator/cuda/nvptx_dialect.h"
#include "utils/simulator/engine/services.h"

using namespace ferry::sim;
using namespace ferry::sim::cuda;

namespace {

// The code generator makes the kernels that run constructors and destructors, so the embedded IR
// lacks them and their symbols. The client sorts the functions, each held by an "object" variable,
// into an array, and points two more variables at its ends.
struct StructorKernel {
  std::string_view Name, Prefix;
  KernelEntry Entry;
};

template <bool Backward> void runStructors(const std::byte *Parameters) {
  static const Site At{.File = {},
                       .Function = Backward ? "nvptx$device$fini" : "nvptx$device$init",
                       .Operation = {}};
  uint64_t Bounds[2];
  std::memcpy(Bounds, Parameters, sizeof(Bounds));
  auto Begin = readValue<uint64_t>(At, Bounds[0]), End = readValue<uint64_t>(At, Bounds[1]);
  for (uint64_t Offset = 0; Begin + Offset < End; Offset += 8) {
    auto Target = readValue<uint64_t>(At, Backward ? End - 8 - Offset : Begin + Offset);
    checkCall(At, Target);
    reinterpret_cast<void (*)()>(Target)();
  }
}

constexpr StructorKernel StructorKernels[] = {
    {"nvptx$device$init", "__init_array_", runStructors<false>},
    {"nvptx$device$fini", "__fini_array_", runStructors<true>}};

/// The function behind a variable named <prefix>object_<function>_<hash>_<priority>, or 0.
uint64_t structorNamedBy(std::string_view Symbol, const Program &Code) {
  if (!consume(Symbol, "__init_array_object_") && !consume(Symbol, "__fini_array_object_"))
    return 0;
  for (int Field = 0; Field < 2; ++Field)
    Symbol = Symbol.substr(0, Symbol.rfind('_'));
  for (const auto &[Name, Address] : Code.functions()) {
    std::string Flattened = Name;
    std::replace(Flattened.begin(), Flattened.end(), '.', '_');
    if (Symbol == Flattened || Symbol == Cubin::symbolName(Name))
      return Address;
  }
  return 0;
}

Allocation &addVariable(Call &C, Module &M, const std::string &Name, uint64_t Size,
                        uint64_t Alignment) {
  std::shared_ptr<Allocation> A =
      C.D.allocate(MemoryKind::Variable, std::max<uint64_t>(Size, 1), M.Owner, Alignment);
  A->Name = Name;
  std::memset(A->Data.get(), 0, A->Size);
  return *M.Variables.emplace(Cubin::symbolName(Name), std::move(A))->second;
}

void releaseVariables(Driver &D, Module &M) {
  for (const auto &[Name, A] : M.Variables)
    D.release(*A);
  M.Variables.clear();
}

void compile(Call &C, Module &M) {
  std::vector<std::shared_ptr<Allocation>> Storage;
  for (Program::Variable &V : M.Code->variables()) {
    Allocation &A = addVariable(C, M, V.Name, V.Size, V.Alignment);
    A.ReadOnly = V.ReadOnly;
    V.Address = A.Base;
    Storage.push_back(C.D.Memory.find(A.Base));
  }
  C.Lock.without([&] {
    if (std::string Error; !M.Code->compile(std::make_unique<NvptxDialect>(M.Image), Error))
      refuseUnsupported(Error);
  });
  C.checkHealth(M.Owner);
  for (size_t I = 0; I < Storage.size(); ++I)
    if (const Program::Variable &V = M.Code->variables()[I]; V.InitialValue)
      std::memcpy(Storage[I]->Data.get(), V.InitialValue, V.Size);

  for (const auto &[Name, Size] : M.Image.VariableSizes)
    if ((Name.starts_with("__init_array_") || Name.starts_with("__fini_array_")) &&
        !M.Variables.contains(Name)) {
      uint64_t Value = structorNamedBy(Name, *M.Code);
      std::memcpy(addVariable(C, M, Name, sizeof(Value), 8).Data.get(), &Value, sizeof(Value));
    }
}

CUmodule load(Call &C, const void *Image) {
  Context &Current = C.context();
  require(Image, "the image is null");
  ++C.D.Slow.ModuleLoads;
  auto M = C.Lock.without([&] {
    Cubin Code = readImage(Image, Current.Gpu->Sm, C.D.Traits);
    if (Code.Bitcode.empty())
      refuseUnsupported("the cubin has no embedded IR for the simulator to run; build it with "
                        "ferry-cc, and leave FERRY_JIT_EMBED_IR on");
    std::string Error;
    std::shared_ptr<Program> Parsed = Program::parse(std::exchange(Code.Bitcode, {}), Error);
    if (!Parsed)
      refuseUnsupported("the simulator cannot use the cubin's embedded IR: " + Error);
    return std::make_shared<Module>(Module{Current, std::move(Code), std::move(Parsed)});
  });
  try {
    C.stallDevice(Current);
    compile(C, *M);
  } catch (...) {
    releaseVariables(C.D, *M);
    throw;
  }
  return C.D.Modules.add(M);
}

uint32_t maxThreadsOf(const Cubin::Function &Resources, const Profile &Traits) {
  uint32_t RegistersPerWarp = (std::max(Resources.Registers, 1U) + 7) / 8 * 8 * WarpSize;
  // Each of an SM's four partitions has its own registers.
  uint32_t ByRegisters = RegistersPerSm / 4 / RegistersPerWarp * 4 * WarpSize;
  return std::min({Traits.FewThreads ? FewThreads : MaxThreadsPerBlock, ByRegisters,
                   Resources.MaxThreads ? Resources.MaxThreads : MaxThreadsPerBlock});
}

Function resolve(const Call &C, const std::shared_ptr<Module> &M, std::string_view Name) {
  auto Symbol = M->Image.Functions.find(Name);
  if (Symbol == M->Image.Functions.end() || !Symbol->second.IsKernel)
    refuse(CUDA_ERROR_NOT_FOUND, fmt::format("the module has no kernel '{}'", Name));
  const Cubin::Function &Resources = Symbol->second;
  Function F{.Owner = M->Owner,
             .Home = M,
             .Name = std::string(Name),
             .Resources = Resources,
             .Kernel = {},
             .MaxThreads = maxThreadsOf(Resources, C.D.Traits),
             .MaxDynamicSharedBytes =
                 DefaultSharedLimit - std::min(Resources.SharedBytes, DefaultSharedLimit)};
  if (const Program::Kernel *Compiled = M->Code->findKernel(Name)) {
    F.Kernel = *Compiled;
    return F;
  }
  for (const StructorKernel &K : StructorKernels) {
    auto Start = M->Variables.find(fmt::format("{}start", K.Prefix));
    auto End = M->Variables.find(fmt::format("{}end", K.Prefix));
    if (K.Name == Name && Start != M->Variables.end() && End != M->Variables.end()) {
      F.Kernel.Entry = K.Entry;
      F.HiddenParameters = {Start->second->Base, End->second->Base};
      return F;
    }
  }
  refuseUnsupported(fmt::format("the cubin's embedded IR lacks the kernel '{}', so the simulator "
                                "cannot run it; build every file with ferry-cc",
                                Name));
}

} // namespace

CUresult cuModuleLoadData(CUmodule *Result, const void *Image) {
  return enter(__func__, [&](Call &C) {
    CUmodule &Handle = output(Result);
    Handle = load(C, Image);
  });
}

CUresult cuModuleLoadDataEx(CUmodule *Result, const void *Image, unsigned Count,
                            CUjit_option *Options, void **Values) {
  return enter(__func__, [&](Call &C) {
    CUmodule &Handle = output(Result);
    const JitLogs Logs(Count, Options, Values);
    try {
      Handle = load(C, Image);
    } catch (const Refusal &R) {
      Logs.write(R.Reason);
      throw;
    }
    Logs.write("");
  });
}

CUresult cuModuleUnload(CUmodule Handle) {
  return enter(__func__, [&](Call &C) {
    std::shared_ptr<Module> M = C.module(Handle);
    if (!M->Launches.observed())
      C.breach("C43", "nothing has waited for the module's kernels");
    for (const auto &[Name, A] : M->Variables)
      if (A->Uses.findUnordered({}))
        C.breach("C43", fmt::format("nothing has waited for work that uses {}", A->describe()));
    for (const auto &[Name, F] : M->Functions)
      C.D.Functions.remove(F);
    C.D.Modules.remove(Handle);
    C.stallDevice(M->Owner);
    releaseVariables(C.D, *M);
  });
}

CUresult cuModuleGetFunction(CUfunction *Result, CUmodule Handle, const char *Name) {
  return enter(__func__, [&](Call &C) {
    std::shared_ptr<Module> M = C.module(Handle);
    require(Result && Name, "the result or the name is null");
    ++C.D.Slow.FunctionLookups;
    if (!M->Functions.contains(Name)) {
      auto F = std::make_shared<Function>(resolve(C, M, Name));
      C.stallDevice(M->Owner); // Loading is lazy, so this is where the code reaches the device.
      if (CUfunction &Known = C.module(Handle)->Functions[Name]; !Known)
        Known = C.D.Functions.add(std::move(F));
    }
    *Result = M->Functions[Name];
  });
}

CUresult cuModuleGetGlobal(CUdeviceptr *Address, size_t *Bytes, CUmodule Handle, const char *Name) {
  return enter(__func__, [&](Call &C) {
    std::shared_ptr<Module> M = C.module(Handle);
    require(Name && (Address || Bytes), "the name is null, or both results are");
    auto Symbol = M->Image.VariableSizes.find(Name);
    if (Symbol == M->Image.VariableSizes.end())
      refuse(CUDA_ERROR_NOT_FOUND, fmt::format("the module has no variable '{}'", Name));
    auto Storage = M->Variables.find(Name);
    if (Storage == M->Variables.end())
      refuseUnsupported(fmt::format("the cubin's embedded IR lacks the variable '{}'; build every "
                                    "file with ferry-cc",
                                    Name));
    if (Address)
      *Address = Storage->second->Base;
    if (Bytes)
      *Bytes = Symbol->second;
  });
}
