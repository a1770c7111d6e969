// In `use_device_addr`, flang hands the host a descriptor that is in the device's memory. In
// `use_device_ptr`, it looks up where the pointer is, and not where it points.
#pragma once

#include <mlir/IR/BuiltinOps.h>

namespace ferry::fortran {

/// Both clauses get plain addresses, from which the construct's body makes its own variables.
void mendDeviceAddresses(mlir::ModuleOp Module);

/// The descriptor of an assumed-shape argument lasts no longer than the call, so a directive
/// without a body maps only the elements.
void dropPassingDescriptors(mlir::ModuleOp Module);

} // namespace ferry::fortran
