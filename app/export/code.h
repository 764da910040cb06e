// Code that does elsewhere what a pipeline does here.
#pragma once

#include "app/document/job.h"

namespace warplens {

enum class CodeFlavour { OpenCvPython, PyTorch, OpenCvCpp, Warplens };

template <>
struct Names<CodeFlavour> {
    static constexpr auto all =
        std::to_array<Named<CodeFlavour>>({{CodeFlavour::OpenCvPython, "opencv"},
                                           {CodeFlavour::PyTorch, "pytorch"},
                                           {CodeFlavour::OpenCvCpp, "opencv-cpp"},
                                           {CodeFlavour::Warplens, "warplens"},
                                           {CodeFlavour::PyTorch, "torchvision"}});
};

/// Turns `image` into `output`. A step that the flavour's library cannot do exactly calls the
/// library that can. C++ is only for one affine warp.
std::string pipelineCode(const Job& job, CodeFlavour flavour);

/// One library's call, such as "cv2.resize(image, (64, 48), interpolation=cv2.INTER_AREA)". Not for
/// ONNX, which has none.
std::string resizeCall(const ResizeSpec& spec, Size size, const std::string& image = "image");

} // namespace warplens
