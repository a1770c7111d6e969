// Device code that follows a virtual table's or a function's address, which may be the host's.
#pragma once

namespace llvm {
class Function;
class Module;
} // namespace llvm

namespace ferry::passes {

/// The device runtime's functions that give the device's address for either side's.
inline constexpr const char *FindDeviceTable = "__ferry_device_vtable";
inline constexpr const char *FindDeviceFunction = "__ferry_device_function";

/// Has virtual calls, casts to virtual bases and calls through pointers look their address up.
bool translateHostAddresses(llvm::Module &M);

/// Removes the look-ups of addresses that the optimizer has found to be the device's.
bool foldKnownAddresses(llvm::Function &F);

/// At the link: removes the look-ups that can find nothing in this image.
bool dropNeedlessLookUps(llvm::Module &M);

} // namespace ferry::passes
