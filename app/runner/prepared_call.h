// Calls a function whose signature is known only at run time.
#pragma once

#include "app/runner/protocol.h"

#include <ffi.h>

#include <deque>
#include <span>

namespace warplens::runner {

class PreparedCall {
public:
    /// `blocks` has the address of each of the request's blocks.
    PreparedCall(const Call& call, std::span<std::byte* const> blocks);
    PreparedCall(const PreparedCall&) = delete;
    PreparedCall& operator=(const PreparedCall&) = delete;

    /// Gives the result, if that is a whole number.
    std::int64_t operator()() const;

    [[nodiscard]] void* function() const { return m_function; }
    [[nodiscard]] std::vector<void*> arguments() const { return m_arguments; }

private:
    struct Structure {
        ffi_type type;
        std::vector<ffi_type*> members;
    };

    ffi_type* typeFor(const PassedType& passed);

    void* m_function;
    std::deque<Structure> m_structures;
    std::vector<ffi_type*> m_types;
    std::vector<void*> m_arguments;
    bool m_givesNumber;
    mutable ffi_cif m_interface{};
    /// libffi overwrites the list that it is given.
    mutable std::vector<void*> m_spareArguments;
    mutable std::vector<std::max_align_t> m_result;
};

} // namespace warplens::runner
