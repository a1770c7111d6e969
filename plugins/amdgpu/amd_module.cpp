#include "plugins/amdgpu/amd_module.h"

#include "plugins/amdgpu/occupancy.h"

#include <algorithm>

namespace ferry::plugin::amdgpu {
namespace {

class AmdModule final : public Module {
public:
  AmdModule(const Agent &Gpu, KernelTable Kernels, size_t StackBytes)
      : Gpu(Gpu), Hsa(Gpu.Hsa), Kernels(std::move(Kernels)), StackBytes(StackBytes) {}

  ~AmdModule() override {
    if (Hsa.isInForkedChild())
      return;
    if (Executable.handle)
      warnOnFailure(FERRY_HSA(Hsa, hsa_executable_destroy, Executable));
    if (Reader.handle)
      warnOnFailure(FERRY_HSA(Hsa, hsa_code_object_reader_destroy, Reader));
  }

  Error load(ByteSpan Bytes) {
    FERRY_TRY(FERRY_HSA(Hsa, hsa_code_object_reader_create_from_memory, Bytes.data(), Bytes.size(),
                        &Reader));
    FERRY_TRY(FERRY_HSA(Hsa, hsa_executable_create_alt, Gpu.Profile,
                        HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT, nullptr, &Executable));
    FERRY_TRY(FERRY_HSA(Hsa, hsa_executable_load_agent_code_object, Executable, Gpu.Handle, Reader,
                        nullptr, nullptr));
    return FERRY_HSA(Hsa, hsa_executable_freeze, Executable, nullptr);
  }

  Expected<std::optional<Global>> findGlobal(const std::string &Name) override {
    FERRY_TRY(Hsa.refuseForkedChild());
    hsa_executable_symbol_t Symbol{};
    hsa_status_t Status =
        Hsa.hsa_executable_get_symbol_by_name(Executable, Name.c_str(), &Gpu.Handle, &Symbol);
    if (Status == HSA_STATUS_ERROR_INVALID_SYMBOL_NAME)
      return std::nullopt;
    FERRY_TRY(Hsa.check(Status, "hsa_executable_get_symbol_by_name"));
    hsa_symbol_kind_t Kind{};
    FERRY_TRY(ask(Symbol, HSA_EXECUTABLE_SYMBOL_INFO_TYPE, Kind));
    if (Kind != HSA_SYMBOL_KIND_VARIABLE)
      return std::nullopt;
    uint64_t Address = 0;
    uint32_t Bytes = 0;
    FERRY_TRY(ask(Symbol, HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ADDRESS, Address));
    FERRY_TRY(ask(Symbol, HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_SIZE, Bytes));
    return Global{reinterpret_cast<void *>(Address), Bytes};
  }

  Expected<std::unique_ptr<Kernel>> findKernel(const std::string &Name) override {
    FERRY_TRY(Hsa.refuseForkedChild());
    auto Entry = Kernels.find(Name);
    if (Entry == Kernels.end())
      return failure("the image has no kernel named {}", Name);
    const KernelMetadata &Needs = Entry->second;

    auto Found = std::make_unique<AmdKernel>();
    hsa_executable_symbol_t Symbol{};
    FERRY_TRY(FERRY_HSA(Hsa, hsa_executable_get_symbol_by_name, Executable, (Name + ".kd").c_str(),
                        &Gpu.Handle, &Symbol));
    FERRY_TRY(ask(Symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT, Found->Object));
    Found->Name = Name;
    Found->Needs = Needs;
    Found->PrivateBytes = Needs.HasUnboundedStack
                              ? std::min(Needs.PrivateBytes + StackBytes, MostPrivateBytes)
                              : Needs.PrivateBytes;
    Found->MaxThreads = std::min(Needs.MaxThreads, Gpu.MaxBlockThreads);
    Found->WarpSize = Needs.WaveSize;
    Found->ResidentThreads = std::min(Gpu.Info.MaxResidentThreads,
                                      Gpu.Info.ComputeUnits * threadsPerUnit(Gpu.Info.Arch, Needs));
    Found->ParameterCount = Needs.ParameterCount;
    return std::move(Found);
  }

private:
  template <typename T>
  Error ask(hsa_executable_symbol_t Symbol, hsa_executable_symbol_info_t Attribute, T &Value) {
    return FERRY_HSA(Hsa, hsa_executable_symbol_get_info, Symbol, Attribute, &Value);
  }

  const Agent &Gpu;
  const Api &Hsa;
  const KernelTable Kernels;
  const size_t StackBytes;
  hsa_code_object_reader_t Reader{};
  hsa_executable_t Executable{};
};

} // namespace

Expected<std::unique_ptr<Module>> loadModule(const Agent &Gpu, const Image &Code,
                                             size_t StackBytes) {
  FERRY_TRY(Gpu.Hsa.refuseForkedChild());
  std::optional<ElfFile> Elf = ElfFile::open(Code.Bytes);
  if (!Elf || Elf->header().e_machine != EM_AMDGPU)
    return failure("it is not an AMD code object");
  Expected<KernelTable> Kernels = readKernelMetadata(*Elf);
  if (!Kernels)
    return Kernels.takeError();

  auto Loaded = std::make_unique<AmdModule>(Gpu, std::move(*Kernels), StackBytes);
  Error Failure = Loaded->load(Code.Bytes);
  if (Failure.is(ErrorKind::WrongImage) && codeObjectVersion(*Elf) == 6)
    return Error(ErrorKind::WrongImage,
                 Failure.message() + "; before ROCm 6.3, build with -mcode-object-version=5");
  if (Failure)
    return Failure;
  return std::move(Loaded);
}

} // namespace ferry::plugin::amdgpu
