#include "gpu/core/geometry.h"

#include <ostream>

namespace warplens {

std::ostream& operator<<(std::ostream& stream, Size size) {
    return stream << size.width << 'x' << size.height;
}

} // namespace warplens
