// Copies a strided section in a few driver calls: the host packs or unpacks the pieces in pinned
// memory, and a kernel of the program's image moves them between there and the array.
#pragma once

#include "runtime/launch/pattern.h"
#include "runtime/launch/stream.h"

namespace ferry {

/// If not, a copy for each piece costs no more, or the kernel cannot do it.
bool suitsCopyKernel(const Stream &On, const Pattern &Pieces);

// \p Host and \p Device are those of the first piece. The caller keeps \p Mover, the image's
// abi::CopyKernel, until the work is done.
Error scatterToDevice(Stream &On, const Kernel &Mover, const Pattern &Pieces, uintptr_t Device,
                      const std::byte *Host);
Error gatherToHost(Stream &On, const Kernel &Mover, const Pattern &Pieces, std::byte *Host,
                   uintptr_t Device);

} // namespace ferry
