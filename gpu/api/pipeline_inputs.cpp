#include "gpu/api/pipeline_inputs.h"

namespace warplens::api {

TensorFormat SourceFrame::format() const {
    Shape shape = pixels.shape;
    shape.height += hasPlanes() ? shape.height / 2 : 0;
    return {shape, numberTypeOf(pixels.type), layout};
}

void SourceFrame::validate(const Pipeline& stages) const {
    validateView(pixels, "frame");
    requireAddressable(pixels.shape, "frame");
    if (!hasPlanes())
        return;
    const auto first = std::ranges::find_if(stages, &Stage::isOn);
    const auto* yuv = first == stages.end() ? nullptr : first->as<stage::Yuv>();
    if (!yuv || !halvesRows(yuv->format))
        refuse("planes", "the pipeline must start with yuv nv12, nv21, i420 or p010");
    const auto [width, height] = pixels.size();
    if (pixels.shape != Shape{1, 1, height, width} || width % 2 != 0 || height % 2 != 0)
        refuse("planes", "the luma must be one plane with even sides, and its shape is ",
               pixels.shape);
    const bool isPlanar = yuv->format == YuvFormat::I420;
    if ((chroma[1].data != nullptr) != isPlanar)
        refuse("planes", nameOf(yuv->format), isPlanar ? " has three" : " has two");
    for (const TensorView& plane : std::span(chroma).first(isPlanar ? 2 : 1)) {
        validateView(plane, "planes");
        const Shape wanted{1, isPlanar ? 1 : 2, height / 2, width / 2};
        const bool isOneRun = !isPlanar && plane.shape == Shape{1, 1, height / 2, width};
        if (plane.type != pixels.type || (plane.shape != wanted && !isOneRun))
            refuse("planes", "for a luma of ", pixels.size(), ", a chroma plane has ", height / 2,
                   " rows of ", wanted.width * wanted.channels, ' ', nameOf(pixels.type),
                   " samples, and not ", plane.shape.height, " of ",
                   plane.shape.width * plane.shape.channels, ' ', nameOf(plane.type));
    }
    if (isPlanar && chroma[0].strides.column != chroma[1].strides.column)
        refuse("planes", "the samples of U and of V must lie equally far apart");
}

Frame SourceFrame::frameFor(const Program& program) const {
    if (!hasPlanes())
        return {pixels};
    const auto planeOf = [](const TensorView& view) {
        return YuvPlane{view.data, view.strides.column, 2 * view.strides.row, view.strides.row};
    };
    const YuvFormat format = program.steps.front().as<YuvDecode>()->format;
    if (format == YuvFormat::I420)
        return {pixels, YuvPlanes{planeOf(pixels), planeOf(chroma[0]), planeOf(chroma[1])}};
    const TensorView& both = chroma[0];
    const auto component = [&](Index index) {
        return planeOf(both.shape.channels == 2 ? both.channels(index, 1)
                                                : PixelMap{{index, 0}, {2, 0}}.viewOf(both, {}));
    };
    const Index u = format == YuvFormat::Nv21 ? 1 : 0;
    return {pixels, YuvPlanes{planeOf(pixels), component(u), component(1 - u)}};
}

Tensor SourceFrame::asOneTensor(const Program& program) const {
    if (!hasPlanes())
        return {std::make_shared<bool>(),
                {const_cast<std::byte*>(pixels.data), pixels.type, pixels.shape, pixels.strides}};
    const YuvDecode& decode = *program.steps.front().as<YuvDecode>();
    Tensor joined(pixels.type, format().shape, Packing::Planar, "planes");
    const YuvPlanes from = frameFor(program).planesFor(decode);
    const YuvPlanes to = planesOf(decode, joined.view());
    withSampledType(pixels.type, [&]<class T>(T) {
        for (const auto plane : {&YuvPlanes::y, &YuvPlanes::u, &YuvPlanes::v}) {
            const Index share = plane == &YuvPlanes::y ? 1 : 2;
            for (Index y = 0; y < decode.size.height / share; ++y) {
                const YuvPlane& in = from.*plane;
                const YuvPlane& out = to.*plane;
                for (Index x = 0; x < decode.size.width / share; ++x)
                    const_cast<T*>(out.row<T>(y))[x * out.column] = in.row<T>(y)[x * in.column];
            }
        }
    });
    return joined;
}

Homography GivenMatrices::at(Index index) const {
    Homography matrix;
    for (int i = 0; i < numbers; ++i)
        matrix.m[i] = inFloat64 ? static_cast<const double*>(data)[index * numbers + i]
                                : static_cast<const float*>(data)[index * numbers + i];
    return matrix;
}

} // namespace warplens::api
