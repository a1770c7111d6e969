// The items of map, to and from clauses, as flang has just lowered them.
#pragma once

#include "utils/compiler/fortran/builder.h"

namespace ferry::fortran {

/// The descriptor that \p Item maps through, by value or by reference. Null if it has none.
mlir::Value descriptorOf(mlir::omp::MapInfoOp Item);

/// The address of the first element of the variable that \p Item is part of.
mlir::Value baseAddressOf(Builder &B, mlir::omp::MapInfoOp Item);

/// An item for the variable at \p Address.
mlir::omp::MapInfoOp
makeItem(Builder &B, mlir::Value Address, mlir::omp::ClauseMapFlags Type,
         mlir::ValueRange Bounds = {},
         mlir::omp::VariableCaptureKind Capture = mlir::omp::VariableCaptureKind::ByRef);

/// \p Count elements, from the one with the offset \p First on.
mlir::Value makeRange(Builder &B, mlir::Value First, mlir::Value Count);

/// The directive, or the mapper's body, in which \p Item or the variable around it is.
mlir::Operation *directiveOf(mlir::omp::MapInfoOp Item);

/// Each with the argument that stands for it in the region.
llvm::SmallVector<std::pair<mlir::omp::MapInfoOp, mlir::BlockArgument>>
itemsOf(mlir::omp::TargetOp Region);

/// Gives the item's argument if \p Directive is a target region.
mlir::Value appendItem(mlir::Operation *Directive, mlir::omp::MapInfoOp Item);

/// Turns a private scalar into a mapped one.
void mapBothWays(mlir::omp::MapInfoOp Item);

/// If the region was to get \p Item in a parameter, it gets the address of a private copy instead.
void copyThroughAddress(mlir::omp::MapInfoOp Item);

/// Flang passes a region only the first 8 bytes of a scalar that no clause names. To OpenMP, a
/// character variable is no scalar, so that is mapped.
void copyWideScalars(mlir::ModuleOp Module);

/// In the host's version of a region, flang lets the body change scalars that are private to it.
void copyPrivateScalars(mlir::ModuleOp Module);

/// Has each item tell the runtime its name. Call it after descriptors have become several items.
void nameItems(mlir::ModuleOp Module);

} // namespace ferry::fortran
