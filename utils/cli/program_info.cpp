#include "runtime/image/images.h"
#include "runtime/image/program_images.h"
#include "runtime/jit/client.h"
#include "support/cubin_attributes.h"
#include "support/errors.h"
#include "support/kernel_names.h"
#include "support/parse.h"
#include "utils/cli/commands.h"
#include "utils/cli/json.h"
#include "utils/cli/kernel_resources.h"
#include "utils/cli/places.h"

#include <algorithm>
#include <cstdio>
#include <set>

namespace ferry::cli {
namespace {

std::vector<std::string> kernelsInMachineCode(const plugin::Image &Code) {
  constexpr std::string_view Descriptor = ".kd";
  const std::optional<ElfFile> Elf = ElfFile::open(Code.Bytes);
  std::set<std::string> Names;
  if (Elf)
    Elf->forEachSymbol([&](std::string_view Name, const Elf64_Sym &Symbol) {
      const bool IsFunction = ELF64_ST_TYPE(Symbol.st_info) == STT_FUNC;
      if (Code.Target == plugin::Vendor::Amd && Name.ends_with(Descriptor))
        Names.emplace(Name.substr(0, Name.size() - Descriptor.size()));
      if (Code.Target == plugin::Vendor::Nvidia && IsFunction &&
          (Symbol.st_other & nvidia::KernelSymbolFlag))
        Names.emplace(Name);
      if (Code.Target == plugin::Vendor::Host && IsFunction &&
          Name.starts_with("__omp_offloading_") && ELF64_ST_BIND(Symbol.st_info) != STB_LOCAL)
        Names.emplace(Name);
    });
  return {Names.begin(), Names.end()};
}

/// An image that Ferry could not load is still listed, with a warning in place of these.
Json describeResources(const plugin::Image &Code) {
  Json ByKernel = Json::object();
  auto Resources = readKernelResources(Code);
  if (!Resources) {
    warn(printable(format("the {} image: {}", Code.Arch, Resources.error().message())));
    return ByKernel;
  }
  for (const auto &[Name, Kernel] : *Resources)
    ByKernel[Name] = {{"mode", Kernel.Mode},
                      {"registers", Kernel.Registers},
                      {"stack", Kernel.StackBytes ? Json(*Kernel.StackBytes) : Json()},
                      {"shared", Kernel.SharedBytes},
                      {"occupancy", Kernel.Occupancy}};
  return ByKernel;
}

Expected<Json> describe(const plugin::Image &Code) {
  JitSettings Compiler;
  Compiler.useInstallation(libraryFolder());
  Expected<std::vector<std::string>> Kernels =
      Code.isOnlyIr() ? jit::kernelsIn(Code.Ir, Compiler) : kernelsInMachineCode(Code);
  if (!Kernels)
    return Kernels.takeError().context(format("reading the {} image", Code.Arch));
  std::ranges::sort(*Kernels);
  return Json{{"arch", Code.Arch},
              {"machine_code", !Code.isOnlyIr() && Code.Target != plugin::Vendor::Unknown},
              {"ir", !Code.Ir.empty()},
              {"bytes", Code.Bytes.size()},
              {"kernels", *Kernels},
              {"resources", describeResources(Code)}};
}

std::string resourcesAsText(const Json &Kernel) {
  const Json &Stack = Kernel["stack"];
  return format("{}, {} registers, {}, {} bytes of shared memory, {:.0f}% occupancy",
                Kernel["mode"].get<std::string>(), Kernel["registers"].get<uint32_t>(),
                Stack.is_null() ? "a stack of unknown size"
                                : format("{} bytes of stack", Stack.get<uint32_t>()),
                Kernel["shared"].get<uint64_t>(), 100 * Kernel["occupancy"].get<double>());
}

std::vector<plugin::Image> imagesInFile(ByteSpan File) {
  plugin::Image Whole = identifyImage(File);
  if (Whole.Target == plugin::Vendor::Nvidia || Whole.Target == plugin::Vendor::Amd)
    return {std::move(Whole)};
  return imagesInProgram(File);
}

void printAsText(const Json &Image) {
  const bool HasIr = Image["ir"];
  const char *Form = !Image["machine_code"] ? (HasIr ? "IR" : "nothing that Ferry runs")
                     : HasIr                ? "machine code and IR"
                                            : "machine code";
  std::puts(printable(format("{}: {}, {} bytes", Image["arch"].get<std::string>(), Form,
                             Image["bytes"].get<size_t>()))
                .c_str());
  for (const std::string &Kernel : Image["kernels"].get<std::vector<std::string>>()) {
    std::puts(printable("  " + describeKernel(Kernel)).c_str());
    if (const Json &Resources = Image["resources"]; Resources.contains(Kernel))
      std::puts(("    " + resourcesAsText(Resources[Kernel])).c_str());
  }
}

} // namespace

Error programInfo(const std::string &Program, bool AsJson) {
  Expected<MappedFile> File =
      MappedFile::open(access(Program.c_str(), F_OK) == 0 ? Program : locate(Program));
  if (!File)
    return File.takeError().context(format("cannot read '{}'", Program));
  if (!ElfFile::open(File->bytes()))
    return failure("'{}' is not an ELF file; name a program, a shared library or an object file",
                   Program);
  Json Images = Json::array();
  for (const plugin::Image &Code : imagesInFile(File->bytes())) {
    Expected<Json> Described = describe(Code);
    if (!Described)
      return Described.takeError();
    Images.push_back(std::move(*Described));
  }
  if (AsJson)
    std::fputs(print({{"program", Program}, {"images", Images}}).c_str(), stdout);
  else if (Images.empty())
    std::puts("no device code; any that its shared libraries have is listed with them");
  else
    std::ranges::for_each(Images, printAsText);
  return {};
}

} // namespace ferry::cli
