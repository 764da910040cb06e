#include "app/resize/resize_code.h"

#include "app/resize/resize.h"
#include "app/text/numbers.h"

#include <algorithm>

namespace warplens {
namespace {

/// PyTorch has no negative steps.
std::string_view flipCode(Flip flip, bool torch) {
    constexpr std::array kForTorch{"", ".flip(-1)", ".flip(-2)", ".flip(-2, -1)"};
    constexpr std::array kForNumPy{"", "[:, ::-1]", "[::-1]", "[::-1, ::-1]"};
    return (torch ? kForTorch : kForNumPy)[(reversesX(flip) ? 1 : 0) + (reversesY(flip) ? 2 : 0)];
}

} // namespace

std::string resizeCall(Behaviour behaviour, Size size, const std::string& image) {
    const BehaviourTraits& traits = traitsOf(behaviour);
    if (traits.library == Library::Torch)
        return concat("F.interpolate(", image, ", (", size.height, ", ", size.width, "), ",
                      traits.argument, ')');
    const std::string pair = concat('(', size.width, ", ", size.height, ')');
    if (traits.library == Library::OpenCv)
        return concat("cv2.resize(", image, ", ", pair, ", interpolation=", traits.argument, ')');
    return concat("Image.fromarray(", image, ").resize(", pair, ", ", traits.argument, ')');
}

std::string resizeCode(const Resize& resize, Size source, Size output) {
    constexpr std::array kImports{"import cv2\nimport numpy as np\n",
                                  "import torch.nn.functional as F\n",
                                  "import numpy as np\nfrom PIL import Image\n"};
    const Library library = traitsOf(resize.behaviour).library;
    const bool torch = library == Library::Torch;
    const auto part = [&](const Box& box) {
        return concat(torch ? "[..., " : "[", box.y0, ':', box.y1, ", ", box.x0, ':', box.x1, ']');
    };
    const Box& to = resize.to;
    const std::string_view flip = flipCode(resize.flip, torch);
    std::string call =
        resizeCall(resize.behaviour, to.size(),
                   concat("image", resize.from == Box::whole(source) ? "" : part(resize.from),
                          comesFirst(resize.flip) ? flip : ""));
    if (library == Library::Pillow)
        call = "np.asarray(" + call + ')';
    if (!comesFirst(resize.flip))
        call += flip;
    const std::string start = concat(kImports[static_cast<int>(library)], "\n# image is ",
                                     torch ? "a float tensor: batch x channels x height x width.\n"
                                           : "height x width x channels.\n");
    if (to == Box::whole(output))
        return concat(start, "output = ", call, '\n');

    const Box shown{std::max<Index>(to.x0, 0), std::max<Index>(to.y0, 0),
                    std::min(to.x1, output.width), std::min(to.y1, output.height)};
    const Box taken{shown.x0 - to.x0, shown.y0 - to.y0, shown.x1 - to.x0, shown.y1 - to.y0};
    if (shown == Box::whole(output))
        return concat(start, "output = ", call, part(taken), '\n');
    const std::string fill = '[' + formatList(resize.fill, ", ") + ']';
    const std::string sides = concat(output.height, ", ", output.width);
    return concat(start, "resized = ", call, "\noutput = ",
                  torch
                      ? concat("image.new_tensor(", fill,
                               ").view(1, -1, 1, 1).expand(*image.shape[:2], ", sides, ").clone()")
                      : concat("np.full((", sides, ", *image.shape[2:]), ", fill, ", image.dtype)"),
                  "\noutput", part(shown), " = resized", shown == to ? "" : part(taken), '\n');
}

} // namespace warplens
