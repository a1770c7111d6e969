// The device's addresses for the host's virtual tables and functions.
#include <ferry/compiler_abi.h>

// There are two, so that a link can drop the calls of each.
extern "C" {

void *__ferry_device_vtable(void *Pointer, const ferry::abi::TwinTable &Table) {
  return Table.onDevice(Pointer);
}

void *__ferry_device_function(void *Pointer, const ferry::abi::TwinTable &Table) {
  return Table.onDevice(Pointer);
}

} // extern "C"
