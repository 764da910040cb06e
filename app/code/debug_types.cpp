#include "app/code/debug_types.h"

#include <dwarf.h>

#include <cstring>

namespace warplens::code {
namespace {

/// Enough for a pointer to settings that hold a pointer to a matrix. It also ends a linked list.
constexpr int kMostIndirections = 3;

Type readType(std::optional<Dwarf_Die> found, int indirections);

SharedType sharedTypeIn(Dwarf_Die entry, int indirections) {
    return std::make_shared<const Type>(readType(entryIn(entry, DW_AT_type), indirections));
}

bool copiesOrDestroys(Dwarf_Die method, const std::string& className) {
    const std::string name = nameIn(method);
    if (flagIn(method, DW_AT_artificial) ||
        numberIn(method, DW_AT_defaulted) == DW_DEFAULTED_in_class)
        return false;
    if (name.starts_with('~'))
        return true;
    std::vector<Dwarf_Die> parameters = childrenOf(method);
    if (name != className.substr(0, className.find('<')) || parameters.size() != 2)
        return false;
    const Type given = readType(entryIn(parameters[1], DW_AT_type), 1);
    return given.kind == Type::Kind::Reference && given.element->name == className;
}

void readMembers(Dwarf_Die entry, Type& type, int indirections) {
    for (Dwarf_Die child : childrenOf(entry)) {
        const int tag = dwarf_tag(&child);
        if (tag == DW_TAG_subprogram)
            type.isPassedByAddress = type.isPassedByAddress || copiesOrDestroys(child, type.name);
        if ((tag != DW_TAG_member && tag != DW_TAG_inheritance) || flagIn(child, DW_AT_declaration))
            continue;
        const auto offset =
            static_cast<Index>(numberIn(child, DW_AT_data_member_location).value_or(0));
        const SharedType member = sharedTypeIn(child, indirections);
        type.alignment = std::max(type.alignment, member->alignment);
        type.isPassedByAddress = type.isPassedByAddress || member->isPassedByAddress;
        if (tag == DW_TAG_inheritance) {
            for (const Member& field : member->fields)
                type.fields.push_back({field.name, field.type, offset + field.offset});
        } else if (dwarf_tag(&entry) != DW_TAG_union_type || type.fields.empty()) {
            type.fields.push_back({nameIn(child), member, offset});
        }
    }
}

/// Its dimensions are taken as one.
void readArray(Dwarf_Die entry, Type& type, int indirections) {
    type.element = sharedTypeIn(entry, indirections);
    type.count = 1;
    for (const Dwarf_Die& dimension : childrenOf(entry))
        type.count *= static_cast<Index>(
            numberIn(dimension, DW_AT_count)
                .value_or(numberIn(dimension, DW_AT_upper_bound).value_or(0) + 1));
    type.bytes = type.count * type.element->bytes;
    type.alignment = type.element->alignment;
    type.isPassedByAddress = type.element->isPassedByAddress;
}

Type readType(std::optional<Dwarf_Die> found, int indirections) {
    using Kind = Type::Kind;
    if (!found)
        return {};
    Dwarf_Die entry = *found;
    const auto bytes = static_cast<Index>(numberIn(entry, DW_AT_byte_size).value_or(0));
    Type type{Kind::Structure, nameIn(entry), bytes, std::max<Index>(bytes, 1)};
    switch (const int tag = dwarf_tag(&entry)) {
    case DW_TAG_typedef:
    case DW_TAG_const_type:
    case DW_TAG_volatile_type:
    case DW_TAG_restrict_type:
        type = readType(entryIn(entry, DW_AT_type), indirections);
        type.isConstant = type.isConstant || tag == DW_TAG_const_type;
        // C names a structure or an enum through its typedef.
        if (type.name.empty() && (type.kind == Kind::Structure || type.kind == Kind::Enum))
            type.name = nameIn(entry);
        return type;
    case DW_TAG_base_type: {
        const Dwarf_Word encoding = numberIn(entry, DW_AT_encoding).value_or(0);
        type.kind = encoding == DW_ATE_boolean ? Kind::Bool
                    : encoding == DW_ATE_float ? Kind::Float
                                               : Kind::Integer;
        type.isSigned = encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;
        return type;
    }
    case DW_TAG_enumeration_type:
        type.kind = Kind::Enum;
        for (const Dwarf_Die& one : childrenOf(entry))
            type.enumerators.emplace_back(nameIn(one),
                                          numberIn(one, DW_AT_const_value).value_or(0));
        return type;
    case DW_TAG_pointer_type:
    case DW_TAG_reference_type:
    case DW_TAG_rvalue_reference_type:
        return {.kind = tag == DW_TAG_pointer_type ? Kind::Pointer : Kind::Reference,
                .bytes = sizeof(void*),
                .alignment = alignof(void*),
                .element = sharedTypeIn(entry, indirections - 1)};
    case DW_TAG_array_type:
        type.kind = Kind::Array;
        readArray(entry, type, indirections);
        return type;
    case DW_TAG_structure_type:
    case DW_TAG_class_type:
    case DW_TAG_union_type: {
        const char* file = dwarf_decl_file(&entry);
        type.isFromStandardLibrary = file && std::strstr(file, "/c++/");
        type.alignment = static_cast<Index>(numberIn(entry, DW_AT_alignment).value_or(1));
        if (indirections > 0)
            readMembers(entry, type, indirections);
        return type;
    }
    default: return {};
    }
}

} // namespace

std::optional<Dwarf_Word> numberIn(Dwarf_Die entry, unsigned attribute) {
    Dwarf_Attribute found;
    Dwarf_Word number = 0;
    return dwarf_formudata(dwarf_attr_integrate(&entry, attribute, &found), &number) == 0
               ? std::optional(number)
               : std::nullopt;
}

std::optional<Dwarf_Die> entryIn(Dwarf_Die entry, unsigned attribute) {
    Dwarf_Attribute found;
    Dwarf_Die other;
    return dwarf_formref_die(dwarf_attr_integrate(&entry, attribute, &found), &other)
               ? std::optional(other)
               : std::nullopt;
}

bool flagIn(Dwarf_Die entry, unsigned attribute) {
    return dwarf_hasattr_integrate(&entry, attribute) == 1;
}

std::string nameIn(Dwarf_Die entry) {
    const char* name = dwarf_diename(&entry);
    return name ? name : "";
}

std::vector<Dwarf_Die> childrenOf(Dwarf_Die entry) {
    std::vector<Dwarf_Die> children;
    Dwarf_Die child;
    for (int status = dwarf_child(&entry, &child); status == 0;
         status = dwarf_siblingof(&child, &child))
        children.push_back(child);
    return children;
}

SharedType typeIn(Dwarf_Die entry) {
    return sharedTypeIn(entry, kMostIndirections);
}

} // namespace warplens::code
