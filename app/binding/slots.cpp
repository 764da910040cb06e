#include "app/binding/slots.h"

#include "app/text/format.h"

#include <algorithm>

namespace warplens::binding {
namespace {

using code::SharedType;
using code::Type;
using Kind = Type::Kind;

bool isMat(const Type& type) {
    return type.name == "Mat" || type.name == "GpuMat" || type.name.starts_with("Mat_<");
}

bool isCudaVector(const Type& type) {
    const bool endsInCount =
        !type.name.empty() && type.name.back() >= '1' && type.name.back() <= '4';
    return type.kind == Kind::Structure && endsInCount && !type.fields.empty() &&
           type.fields.front().name == "x" && std::ssize(type.fields) == type.name.back() - '0';
}

struct Numbers {
    SharedType type;
    Index count;
};

/// Nothing unless the type is one number, or several of one kind with no names that matter.
std::optional<Numbers> numbersIn(const SharedType& type) {
    const auto times = [](std::optional<Numbers> each, Index count) {
        return each ? std::optional(Numbers{each->type, each->count * count}) : std::nullopt;
    };
    if (type->kind == Kind::Array)
        return times(numbersIn(type->element), type->count);
    if (isCudaVector(*type))
        return times(numbersIn(type->fields.front().type), std::ssize(type->fields));
    if (type->kind == Kind::Structure && !isNarrowFloat(*type)) {
        // std::array, cv::Vec, and a matrix that is wrapped in a structure to be passed by value.
        const bool wrapsArray =
            type->fields.size() == 1 && type->fields.front().type->kind == Kind::Array;
        return wrapsArray ? numbersIn(type->fields.front().type) : std::nullopt;
    }
    return type->kind == Kind::Pointer || type->kind == Kind::Reference
               ? std::nullopt
               : std::optional(Numbers{type, 1});
}

/// A structure such as { uint8_t r, g, b; }, which a pointer to a picture may point to.
std::optional<Numbers> pixelIn(const SharedType& type) {
    const auto isColour = [](const code::Member& field) {
        return field.name.size() == 1 &&
               std::string_view("rgbaRGBA").find(field.name) != std::string_view::npos;
    };
    const bool isPixel = (type->fields.size() == 3 || type->fields.size() == 4) &&
                         std::all_of(type->fields.begin(), type->fields.end(), isColour);
    return isPixel ? std::optional(Numbers{type->fields.front().type, std::ssize(type->fields)})
                   : numbersIn(type);
}

/// The numbers in a std::vector, which libstdc++ lays out as its start, its end and its limit.
std::optional<Numbers> numbersInVector(const Type& type) {
    if (!type.isFromStandardLibrary || !type.name.starts_with("vector<") || type.fields.empty())
        return std::nullopt;
    const Type& pointers = *type.fields.front().type;
    const bool isPlain = pointers.fields.size() == 3 && pointers.fields.front().type->element;
    return isPlain ? numbersIn(pointers.fields.front().type->element) : std::nullopt;
}

class Flattener {
public:
    Slots run(const code::Function& function, const std::string& prefix) {
        for (const code::Member& parameter : function.parameters) {
            const std::string path =
                prefix + (parameter.name.empty() ? fmt::format("arg{}", m_slots.arguments.size())
                                                 : parameter.name);
            const bool byAddress = parameter.type->isPassedByAddress;
            const std::size_t holder =
                addHolder({byAddress ? Index{sizeof(void*)} : parameter.type->bytes});
            m_slots.arguments.push_back(holder);
            add(path, parameter.type,
                byAddress ? addHolder({parameter.type->bytes, holder}) : holder, 0, false);
        }
        return m_slots;
    }

private:
    std::size_t addHolder(const Holder& holder) {
        m_slots.holders.push_back(holder);
        return m_slots.holders.size() - 1;
    }

    void add(const std::string& path, const SharedType& type, std::size_t holder, Index offset,
             bool isConstant) {
        constexpr Index kMostElements = 8;
        if (const std::optional<Numbers> numbers = numbersIn(type)) {
            m_slots.all.push_back({path, Slot::Form::Numbers, type, numbers->type, numbers->count,
                                   false, holder, offset});
        } else if (const std::optional<Numbers> listed = numbersInVector(*type)) {
            m_slots.all.push_back({path, Slot::Form::StdVector, type, listed->type, listed->count,
                                   true, holder, offset});
        } else if (isMat(*type)) {
            m_slots.all.push_back({path, Slot::Form::OpenCvMat, type, std::make_shared<Type>(), 1,
                                   isConstant, holder, offset});
        } else if (type->kind == Kind::Pointer) {
            addPointer(path, type, holder, offset, isConstant);
        } else if (type->kind == Kind::Reference) {
            add(path, type->element, addHolder({type->element->bytes, holder, offset}), 0,
                type->element->isConstant);
        } else if (type->kind == Kind::Array && type->count <= kMostElements) {
            for (Index i = 0; i < type->count; ++i)
                add(fmt::format("{}[{}]", path, i), type->element, holder,
                    offset + i * type->element->bytes, isConstant);
        } else if (type->isFromStandardLibrary || type->fields.empty()) {
            m_slots.opaque.push_back(path);
        } else {
            for (const code::Member& field : type->fields)
                add(field.name.empty() ? path : path + '.' + field.name, field.type, holder,
                    offset + field.offset, isConstant);
        }
    }

    void addPointer(const std::string& path, const SharedType& type, std::size_t holder,
                    Index offset, bool isInConstant) {
        const bool isTable = type->element->kind == Kind::Pointer;
        const SharedType& target = isTable ? type->element->element : type->element;
        if (const std::optional<Numbers> numbers = pixelIn(target))
            m_slots.all.push_back(
                {path, isTable ? Slot::Form::PointerToPointers : Slot::Form::Pointer, type,
                 numbers->type, numbers->count, target->isConstant, holder, offset});
        // A stream or a handle is only declared, and stays null.
        else if (!isTable && !target->fields.empty())
            add(path, target, addHolder({target->bytes, holder, offset, !isMat(*target)}), 0,
                isInConstant || target->isConstant);
    }

    Slots m_slots;
};

} // namespace

bool isNarrowFloat(const Type& type) {
    return type.bytes == 2 &&
           (type.kind == Kind::Float || type.name == "__half" || type.name == "__nv_bfloat16");
}

bool Slot::holdsFloats() const {
    return number->kind == Kind::Float || isNarrowFloat(*number);
}

std::optional<PixelType> Slot::pixelType() const {
    if (isNarrowFloat(*number))
        return number->name == "__nv_bfloat16" ? PixelType::BF16 : PixelType::F16;
    if (number->kind == Kind::Float && number->bytes == 4)
        return PixelType::F32;
    // Plain char is for bytes of any meaning.
    if (number->kind != Kind::Integer || number->name == "char")
        return std::nullopt;
    if (number->bytes == 1)
        return number->isSigned ? PixelType::I8 : PixelType::U8;
    return number->bytes == 2 ? std::optional(PixelType::U16) : std::nullopt;
}

Slots slotsOf(const code::Function& function, const std::string& prefix) {
    return Flattener().run(function, prefix);
}

} // namespace warplens::binding
