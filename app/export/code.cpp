#include "app/export/code.h"

#include "app/document/stored_numbers.h"
#include "app/export/python_code.h"
#include "app/export/warp_code.h"
#include "app/text/format.h"
#include "gpu/pipeline/text.h"

namespace warplens {
namespace {

std::string warplensCode(const Job& job) {
    if (firstOn<stage::Sample>(job.pipeline()))
        refuse("code",
               "warplens.Pipeline takes no grid; use warplens.grid_sample, or copy the command");
    std::string stages;
    for (const Stage& stage : job.pipeline())
        stages += stage.isOn ? fmt::format("    {}\n", formatStage(stage)) : "";
    return fmt::format("import warplens\n\npipeline = warplens.Pipeline(\"\"\"\n{}\"\"\")\noutput "
                       "= pipeline(image, layout=\"{}\")\n",
                       stages, nameOf(job.source().layout));
}

} // namespace

std::string pipelineCode(const Job& job, CodeFlavour flavour) {
    if (flavour == CodeFlavour::Warplens)
        return warplensCode(job);
    if (const Step* warp = onlyAffineWarp(job))
        return singleWarpCode(job, *warp, flavour);
    if (flavour == CodeFlavour::OpenCvCpp)
        refuse("code", "C++ is written only for one affine warp; choose opencv or pytorch");
    return pythonCode(lower(job.pipeline(), factsOf(job.source())),
                      flavour == CodeFlavour::PyTorch);
}

std::string resizeCall(const ResizeSpec& spec, Size size, const std::string& image) {
    const auto [width, height] = size;
    switch (spec.library) {
    case Library::OpenCv:
        return fmt::format("cv2.resize({}, ({}, {}), interpolation={})", image, width, height,
                           spec.argument);
    case Library::Torch:
        return fmt::format("F.interpolate({}, ({}, {}), {})", image, height, width, spec.argument);
    case Library::Torchvision:
        return fmt::format("T.resize({}, [{}, {}], T.{})", image, height, width, spec.argument);
    case Library::TensorFlow:
        return fmt::format("tf.compat.v1.image.{}({}, ({}, {}))", spec.argument, image, height,
                           width);
    case Library::Scipy:
        return fmt::format("ndimage.zoom({0}, ({1} / {0}.shape[0], {2} / {0}.shape[1], 1), {3}, "
                           "mode=\"mirror\")",
                           image, height, width, spec.argument);
    case Library::Skimage:
        return fmt::format("skimage.transform.resize({}, ({}, {}), {}, preserve_range=True)", image,
                           height, width, spec.argument);
    case Library::Pillow:
    case Library::Onnx: break;
    }
    return fmt::format("Image.fromarray({}).resize(({}, {}), {})", image, width, height,
                       spec.argument);
}

} // namespace warplens
