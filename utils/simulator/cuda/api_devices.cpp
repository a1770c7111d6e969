// Starting the driver, and asking about devices.
#include "utils/simulator/cuda/driver.h"
#include "utils/simulator/engine/settings.h"

using namespace ferry::sim;
using namespace ferry::sim::cuda;

CUresult cuInit(unsigned Flags) {
  return enter(
      __func__,
      [&](Call &C) {
        record().init("cuda");
        const Profile &Traits = C.D.Traits;
        require(!Traits.Stub, "this is the toolkit's stub", CUDA_ERROR_STUB_LIBRARY);
        require(Flags == 0, "the flags must be 0");
        require(!Traits.Mismatch, "the kernel module has another version",
                CUDA_ERROR_SYSTEM_DRIVER_MISMATCH);
        require(!Traits.NoDevice && !C.D.Devices.empty(), "no device is visible",
                CUDA_ERROR_NO_DEVICE);
        if (!std::exchange(C.D.Initialized, true))
          attachToProcess();
      },
      Call::Nothing);
}

CUresult cuDriverGetVersion(int *Version) {
  return enter(
      __func__, [&](Call &C) { output(Version) = C.D.Traits.driverVersion(); }, Call::Nothing);
}

CUresult cuDeviceGetCount(int *Count) {
  return enter(__func__, [&](Call &C) { output(Count) = static_cast<int>(C.D.Devices.size()); });
}

CUresult cuDeviceGet(CUdevice *Result, int Ordinal) {
  return enter(__func__, [&](Call &C) {
    C.device(Ordinal);
    output(Result) = Ordinal;
  });
}

CUresult cuDeviceGetName(char *Name, int Capacity, CUdevice Ordinal) {
  return enter(__func__, [&](Call &C) {
    require(Name && Capacity > 0, "there is no room for the name");
    Name[C.device(Ordinal).name().copy(Name, Capacity - 1)] = '\0';
  });
}

CUresult cuDeviceGetUuid_v2(CUuuid *Id, CUdevice Ordinal) {
  return enter(__func__, [&](Call &C) { output(Id) = C.device(Ordinal).uuid(); });
}

CUresult cuDeviceTotalMem(size_t *Bytes, CUdevice Ordinal) {
  return enter(__func__, [&](Call &C) {
    C.device(Ordinal);
    output(Bytes) = settings().MemoryBytes;
  });
}

CUresult cuDeviceGetAttribute(int *Value, CUdevice_attribute Which, CUdevice Ordinal) {
  return enter(__func__, [&](Call &C) {
    std::optional<int> Found = C.device(Ordinal).attribute(Which, C.D.Traits);
    if (!Found)
      refuse(CUDA_ERROR_INVALID_VALUE, "there is no such attribute");
    output(Value) = *Found;
  });
}

namespace {

/// One way only, so that a client cannot take one direction as proof of the other.
bool canAccess(const Call &C, CUdevice From, CUdevice To) {
  return C.device(From).Slot < C.device(To).Slot && !C.D.Traits.NoPeers;
}

} // namespace

CUresult cuDeviceCanAccessPeer(int *Result, CUdevice Ordinal, CUdevice Peer) {
  return enter(__func__, [&](Call &C) { output(Result) = canAccess(C, Ordinal, Peer); });
}

CUresult cuCtxEnablePeerAccess(CUcontext Handle, unsigned Flags) {
  constexpr size_t MaxPeers = 8;
  return enter(__func__, [&](Call &C) {
    Context &Current = C.context();
    const Context &Peer = C.context(Handle);
    require(Flags == 0, "the flags must be 0");
    require(canAccess(C, Current.Device, Peer.Device), "this device cannot reach that one",
            CUDA_ERROR_PEER_ACCESS_UNSUPPORTED);
    require(std::count(Current.Peers.begin(), Current.Peers.end(), &Peer) == 0,
            "access is enabled already", CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED);
    require(Current.Peers.size() < MaxPeers, "a context has at most 8 peers",
            CUDA_ERROR_TOO_MANY_PEERS);
    Current.Peers.push_back(&Peer);
  });
}
