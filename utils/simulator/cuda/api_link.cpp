// The driver's linker, for one input of PTX.
#include "utils/simulator/cuda/driver.h"
#include "utils/simulator/cuda/image.h"

using namespace ferry::sim;
using namespace ferry::sim::cuda;

CUresult cuLinkCreate(unsigned Count, CUjit_option *Options, void **Values, CUlinkState *Result) {
  return enter(__func__, [&](Call &C) {
    CUlinkState &Handle = output(Result);
    Handle = C.D.Links.add(std::make_shared<Link>(Link{C.context(), {Count, Options, Values}}));
  });
}

CUresult cuLinkAddData(CUlinkState Handle, CUjitInputType Kind, void *Data, size_t Bytes,
                       const char *, unsigned Count, CUjit_option *Options, void **Values) {
  return enter(__func__, [&](Call &C) {
    const std::shared_ptr<Link> L = C.link(Handle);
    const JitLogs OwnLogs(Count, Options, Values);
    require(Data && Bytes, "the input is empty");
    if (Kind != CU_JIT_INPUT_PTX || !L->Output.empty())
      refuseUnsupported("the simulator's linker takes one input, of PTX");
    const std::string_view Text(static_cast<const char *>(Data), Bytes);
    try {
      require(Text.back() == '\0', "the PTX does not end in a NUL", CUDA_ERROR_INVALID_PTX);
      L->Output = C.Lock.without([&] {
        return compilePtx(Text.substr(0, Text.find('\0')), L->Owner.Gpu->Sm, C.D.Traits);
      });
    } catch (const Refusal &R) {
      L->Logs.write(R.Reason);
      OwnLogs.write(R.Reason);
      throw;
    }
    OwnLogs.write("");
  });
}

CUresult cuLinkComplete(CUlinkState Handle, void **Cubin, size_t *Bytes) {
  return enter(__func__, [&](Call &C) {
    const std::shared_ptr<Link> L = C.link(Handle);
    require(!L->Output.empty(), "the link has no input");
    output(Cubin) = L->Output.data();
    if (Bytes)
      *Bytes = L->Output.size();
    L->Logs.write("");
  });
}

CUresult cuLinkDestroy(CUlinkState Handle) {
  return enter(__func__, [&](Call &C) {
    // The bytes outlast the link for a while, so that a late reader finds junk and not luck.
    C.D.DeadCubin = std::move(C.link(Handle)->Output);
    std::ranges::fill(C.D.DeadCubin, std::byte{0xdd});
    C.D.Links.remove(Handle);
  });
}
