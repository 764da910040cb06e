#include "app/code/signature.h"

#include "app/text/format.h"

namespace warplens::code {

std::string Type::spelling() const {
    switch (kind) {
    case Kind::Pointer:
        return element->name == "CUstream_st" ? "cudaStream_t" : element->spelling() + '*';
    case Kind::Reference: return element->spelling() + '&';
    case Kind::Array: return fmt::format("{}[{}]", element->spelling(), count);
    case Kind::Structure:
        // The compiler spells out a container's allocator too.
        if (isFromStandardLibrary && name.starts_with("vector<"))
            return "std::" + name.substr(0, name.find(',')) + '>';
        [[fallthrough]];
    default: return (isConstant ? "const " : "") + (name.empty() ? "void" : name);
    }
}

std::string Function::shortName() const {
    std::string plain = name.substr(0, name.find('<'));
    return plain.substr(plain.rfind(':') + 1);
}

std::string Function::spelling() const {
    std::vector<std::string> types;
    for (const Member& parameter : parameters) {
        Type passed = *parameter.type;
        passed.isConstant = false;
        types.push_back(passed.spelling());
    }
    return fmt::format("{}({})", name, fmt::join(types, ", "));
}

} // namespace warplens::code
