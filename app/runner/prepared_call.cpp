#include "app/runner/prepared_call.h"

#include "app/runner/library.h"

#include <cstring>

namespace warplens::runner {
namespace {

ffi_type* typeOfNumber(int bytes, bool isSigned) {
    switch (bytes) {
    case -8: return &ffi_type_double;
    case -4: return &ffi_type_float;
    case 1: return isSigned ? &ffi_type_sint8 : &ffi_type_uint8;
    case 2: return isSigned ? &ffi_type_sint16 : &ffi_type_uint16;
    case 4: return isSigned ? &ffi_type_sint32 : &ffi_type_uint32;
    default: return &ffi_type_uint64;
    }
}

} // namespace

PreparedCall::PreparedCall(const Call& call, std::span<std::byte* const> blocks)
    : m_function(functionAt(call.function)),
      m_givesNumber(!call.result.isStructure && call.result.bytes > 0 &&
                    call.result.numbers.at(0) > 0),
      m_result(call.result.bytes / sizeof(std::max_align_t) + 2) {
    for (std::size_t i = 0; i < call.types.size(); ++i) {
        m_types.push_back(typeFor(call.types[i]));
        m_arguments.push_back(blocks[call.arguments[i]]);
    }
    if (ffi_prep_cif(&m_interface, FFI_DEFAULT_ABI, static_cast<unsigned>(m_types.size()),
                     typeFor(call.result), m_types.data()) != FFI_OK)
        throw std::runtime_error("its parameters cannot be passed");
}

ffi_type* PreparedCall::typeFor(const PassedType& passed) {
    if (passed.numbers.empty())
        return &ffi_type_void;
    if (!passed.isStructure)
        return typeOfNumber(passed.numbers.front(), passed.isSigned);
    Structure& made = m_structures.emplace_back();
    for (const int number : passed.numbers)
        made.members.push_back(typeOfNumber(number, false));
    made.members.push_back(nullptr);
    // With its size set, libffi keeps an alignment that is larger than its members', as int4's is.
    made.type = {static_cast<std::size_t>(passed.bytes),
                 static_cast<unsigned short>(passed.alignment), FFI_TYPE_STRUCT,
                 made.members.data()};
    return &made.type;
}

std::int64_t PreparedCall::operator()() const {
    m_spareArguments = m_arguments;
    ffi_call(&m_interface, FFI_FN(m_function), m_result.data(), m_spareArguments.data());
    std::int64_t number = 0;
    if (m_givesNumber)
        std::memcpy(&number, m_result.data(), sizeof number);
    return number;
}

} // namespace warplens::runner
