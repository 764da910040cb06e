#include "gpu/core/validate.h"

#include "gpu/core/error.h"
#include "gpu/core/numbers.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace warplens {
namespace {

void validateWarp(const Warp& warp, const TensorView& source) {
    validateSize(warp.outputSize, "size");
    validateFill(warp.fill, source.type, source.shape.channels);
    if (warp.arithmetic == Arithmetic::OpenCv4 &&
        std::max(source.shape.width, source.shape.height) >= 32767)
        refuse("arithmetic", "OpenCV 4 refuses a source with a side of 32767 or more, and this is ",
               source.size(), "; use float");
    const auto& m = warp.outputToSource.m;
    const auto longest =
        static_cast<double>(std::max(warp.outputSize.width, warp.outputSize.height));
    double reach = 0;
    for (const double value : m)
        reach += std::abs(value) * longest;
    if (!std::isfinite(reach))
        refuse("matrix", "it gives source coordinates that are not finite");
}

void validateGrid(const TensorView& grid, const TensorView& source) {
    validateView(grid, "grid");
    validateSize(grid.size(), "grid");

    if (grid.type != PixelType::F32 || grid.shape.channels != 2)
        refuse("grid", "it must hold float32 pairs (x, y), not ", grid.shape.channels, ' ',
               nameOf(grid.type), " values a point");
    if (grid.shape.batch != 1 && grid.shape.batch != source.shape.batch)
        refuse("grid", "its batch is ", grid.shape.batch, " but the source's is ",
               source.shape.batch);
}

void validateTiles(const SlicePlan& plan, const Fill& fill, const TensorView& source) {
    if (plan.imageSize() != source.size())
        refuse("tile", "the plan is for an image of ", plan.imageSize(), ", not ", source.size());
    validateFill(fill, source.type, source.shape.channels);
}

} // namespace

void validateFill(const Fill& fill, PixelType type, Index channels) {
    validateChannelValues(fill, channels, "fill");
    const NumberTraits& traits = traitsOf(numberTypeOf(type));
    for (const double value : fill) {
        if (value < traits.lowest || value > traits.highest ||
            (isInteger(type) && std::isnan(value)))
            refuse("fill", value, " does not fit ", nameOf(type), " pixels, which hold ",
                   traits.lowest, " to ", traits.highest);
    }
}

void validateChannelValues(const std::vector<double>& values, Index channels,
                           const std::string& field) {
    if (values.size() != 1 && std::ssize(values) != channels)
        refuse(field, values.size(), " values were given for ", channels,
               channels == 1 ? " channel" : " channels",
               "; give one value, or one for each channel");
}

void validateSize(Size size, const std::string& field) {
    if (size.width < 1 || size.height < 1)
        refuse(field, "both sides must be at least 1, not ", size);
    if (size.width > kMaxSide || size.height > kMaxSide)
        refuse(field, size, " is too large: a side can be at most ", kMaxSide);
}

void validateOverlap(double overlap, const std::string& field) {
    if (!(overlap >= 0 && overlap < 1))
        refuse(field, "it must be at least 0 and less than 1, not ", overlap,
               overlap == 1 ? ": tiles that overlap wholly never advance" : "");
}

void validateShape(const Shape& shape, const std::string& field) {
    if (shape.batch < 1 || shape.channels < 1)
        refuse(field, "the shape ", shape, " holds no pixels");
    validateSize(shape.size(), field);
}

void validateView(const TensorView& view, const std::string& field) {
    if (view.data == nullptr)
        refuse(field, "it has no data");
    if (view.shape.batch < 1 || view.shape.channels < 1 || view.shape.width < 1 ||
        view.shape.height < 1)
        validateShape(view.shape, field);
    const Strides& strides = view.strides;
    if (std::min({strides.batch, strides.channel, strides.row, strides.column}) < 0)
        refuse(field, "a stride is negative");
    if (reinterpret_cast<std::uintptr_t>(view.data) % bytesPerValue(view.type) != 0)
        refuse(field, "its address is not a multiple of the size of a value");
}

void validate(const TensorView& source, const Operation& operation) {
    validateView(source, "source");
    validateSize(source.size(), "source");
    const bool isGridOfFloats =
        std::holds_alternative<GridSample>(operation) && !isInteger(source.type);
    if (!traitsOf(source.type).isSampled && !isGridOfFloats)
        refuse("source", nameOf(source.type), " pixels can only go through a pipeline");

    std::visit(
        Overloaded{[&](const Warp& warp) { validateWarp(warp, source); },
                   [&](const GridSample& sample) { validateGrid(sample.grid, source); },
                   [&](const TileSheet& sheet) { validateTiles(sheet.plan, sheet.fill, source); },
                   [&](const TileBatch& batch) {
                       validateTiles(batch.plan, batch.fill, source);
                       if (batch.firstTile < 0 || batch.tileCount < 1 ||
                           batch.tileCount > batch.plan.count() - batch.firstTile)
                           refuse("tile", batch.tileCount, " tiles from number ", batch.firstTile,
                                  " are not among the plan's ", batch.plan.count());
                   }},
        operation);
}

void validate(const TensorView& source, const Operation& operation, const Region& region,
              const TensorView& output) {
    validate(source, operation);
    validateView(output, "output");
    const Shape whole = outputShape(source.shape, operation);
    const auto fits = [&](Index origin, Index count, Index length) {
        return origin >= 0 && origin < length && count - 1 <= (length - 1 - origin) / region.step;
    };
    if (region.empty() || region.step < 1 || !fits(region.x, region.width, whole.width) ||
        !fits(region.y, region.height, whole.height))
        refuse("region", region.size(), " samples from (", region.x, ", ", region.y, ") at step ",
               region.step, " do not lie inside the result of ", whole.size());
    if (output.type != source.type || output.shape != whole.withSize(region.size()))
        refuse("output", "it must be ", nameOf(source.type), ' ', whole.withSize(region.size()),
               ", not ", nameOf(output.type), ' ', output.shape);
}

} // namespace warplens
