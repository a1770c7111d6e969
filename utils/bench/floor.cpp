// A libomptarget that only calls the host image's kernel, on the host's own data. What a region
// costs on it is the cost of libomp and of the compiled code. It serves one binary.
#include "runtime/abi/host_abi.h"
#include "runtime/image/program_images.h"
#include "runtime/mapping/map_item.h"
#include "support/errors.h"
#include "support/files.h"

#include <dlfcn.h>
#include <map>
#include <sys/mman.h>

using namespace ferry;
using namespace ferry::abi;

namespace {
using Entry = void (*)(void *, void *, void *, void *, void *, void *);
std::map<const void *, Entry> Kernels;
} // namespace

FERRY_EXPORT void __tgt_register_lib(const BinaryDescriptor *Binary) {
  const Descriptor File(memfd_create("image", 0));
  warnOnFailure(
      File.writeAll(registeredImage({Binary->Images->Begin, Binary->Images->End}, {}).Bytes));
  void *Image = dlopen(format("/proc/self/fd/{}", File.get()).c_str(), RTLD_NOW);
  if (!Image)
    fatal(failure("{}; build the program for the host device alone", dlerror()));
  for (const OffloadEntry &Each : std::span(Binary->EntriesBegin, Binary->EntriesEnd))
    Kernels[Each.Address] = reinterpret_cast<Entry>(dlsym(Image, Each.Name));
}

FERRY_EXPORT int __tgt_target_kernel(const Ident *, int64_t, int32_t, int32_t, const void *RegionId,
                                     const KernelArguments *Arguments) {
  std::array<void *, 6> P{};
  for (uint32_t Index = 0, Next = 1; Index < Arguments->Count; ++Index)
    if (Arguments->Maps.Types[Index] & map_type::KernelParameter)
      P.at(Next++) = Arguments->Maps.Bases[Index];
  Kernels.at(RegionId)(P[0], P[1], P[2], P[3], P[4], P[5]);
  return 0;
}

FERRY_EXPORT void __tgt_unregister_lib() {}
FERRY_EXPORT void __tgt_target_data_begin_mapper() {}
FERRY_EXPORT void __tgt_target_data_end_mapper() {}
