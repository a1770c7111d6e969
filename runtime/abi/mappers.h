// Running a program's mapper functions, and adding sections, which may have a mapper too.
#pragma once

#include "runtime/abi/section_lists.h"
#include "runtime/mapping/construct.h"

namespace ferry::abi {

/// Adds \p Item, or else the components that \p Mapper gives for it. The mapper may be null.
void addItem(const MapItem &Item, void *Mapper, Construct &Into);

/// The same for \p Part. \p Like gives the map type and the name. \p CopyKernelId may be null.
void addSection(const Section &Part, MapItem Like, void *Mapper, const void *CopyKernelId,
                Construct &Into);

/// Adds those sections of \p List that replace no item, and attaches their base pointers.
void addListed(const SectionList &List, MapItem Carrier, void *Mapper, Construct &Into);

} // namespace ferry::abi
