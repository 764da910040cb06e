// DWARF's entries, and the types that they describe.
#pragma once

#include "app/code/signature.h"

#include <elfutils/libdw.h>

#include <optional>

namespace warplens::code {

/// These also look in the declaration that an entry completes.
std::optional<Dwarf_Word> numberIn(Dwarf_Die entry, unsigned attribute);
std::optional<Dwarf_Die> entryIn(Dwarf_Die entry, unsigned attribute);
bool flagIn(Dwarf_Die entry, unsigned attribute);
std::string nameIn(Dwarf_Die entry);

std::vector<Dwarf_Die> childrenOf(Dwarf_Die entry);

/// The type that a parameter, a field or a function has.
SharedType typeIn(Dwarf_Die entry);

} // namespace warplens::code
