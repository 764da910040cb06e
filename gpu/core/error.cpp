#include "gpu/core/error.h"

#include <new>

namespace warplens {

Error currentError() {
    try {
        throw;
    } catch (const Error& error) {
        return error;
    } catch (const std::bad_alloc&) {
        return {ErrorKind::Input, "there is not enough memory for this work"};
    } catch (const std::exception& error) {
        return {ErrorKind::Input, error.what()};
    }
}

} // namespace warplens
