// The user's functions and types, as the compiler laid them out.
#pragma once

#include "app/code/diagnostics.h"
#include "gpu/core/geometry.h"

namespace warplens::code {

struct Type;
using SharedType = std::shared_ptr<const Type>;

/// A parameter, or a field of a structure.
struct Member {
    std::string name;
    SharedType type;
    Index offset = 0;
};

/// With typedefs and qualifiers seen through.
struct Type {
    enum class Kind { Void, Bool, Integer, Float, Enum, Pointer, Reference, Array, Structure };

    Kind kind = Kind::Void;
    std::string name{};
    Index bytes = 0;
    Index alignment = 1;
    bool isSigned = false;
    bool isConstant = false;
    /// Of a pointer, a reference or an array.
    SharedType element{};
    Index count = 0;
    /// Those of its bases too. A structure that is only declared has none.
    std::vector<Member> fields{};
    std::vector<std::pair<std::string, std::int64_t>> enumerators{};
    /// It has a destructor or a copy constructor of its own, and so is passed by its address.
    bool isPassedByAddress = false;
    bool isFromStandardLibrary = false;

    /// Such as "const uchar3*".
    [[nodiscard]] std::string spelling() const;
};

struct Function {
    /// With its namespaces and its template arguments.
    std::string name;
    std::vector<Member> parameters{};
    SharedType result{};
    std::uint64_t address = 0;
    SourceLine where{};
    /// Other files can call it, as it is neither static nor in an unnamed namespace.
    bool isPublic = false;

    /// Without those.
    [[nodiscard]] std::string shortName() const;
    /// The name and the parameters' types, which tell overloads apart.
    [[nodiscard]] std::string spelling() const;
};

} // namespace warplens::code
