#include "gpu/python/pipeline_binding.h"

#include "gpu/api/place_mapping.h"
#include "gpu/pipeline/text.h"
#include "gpu/python/borrowed_array.h"

#include <pybind11/stl.h>

namespace warplens::python {
namespace {

namespace py = pybind11;

/// Each frame is a tuple of its axes and its array, or of "hw" and its planes.
class BorrowedFrames {
public:
    explicit BorrowedFrames(const py::list& given) {
        m_arrays.reserve(given.size());
        for (const py::handle& entry : given) {
            const auto parts = py::reinterpret_borrow<py::tuple>(entry);
            const auto axes = parts[0].cast<std::string_view>();
            const api::Array pixels = m_arrays.emplace_back(parts[1], axes, "image").array();
            api::SourceFrame& frame = m_frames.emplace_back(
                api::SourceFrame{pixels.view, parseName<Layout>(axes, "layout"), pixels.device});
            for (std::size_t i = 2; i < parts.size(); i += 2) {
                const api::Array plane =
                    m_arrays.emplace_back(parts[i + 1], parts[i].cast<std::string_view>(), "planes")
                        .array();
                if (plane.device != frame.device)
                    refuse("planes", "they must all be in the same memory");
                frame.chroma.at(i / 2 - 1) = plane.view;
            }
        }
    }

    [[nodiscard]] std::span<const api::SourceFrame> frames() const { return m_frames; }

private:
    std::vector<BorrowedArray> m_arrays;
    std::vector<api::SourceFrame> m_frames;
};

/// The result's lengths in the order "nchw", its type and its layout.
py::tuple describe(api::PipelineRunner& runner, const py::list& frames,
                   std::optional<Index> matrices) {
    const auto [shape, type, layout] = runner.describe(BorrowedFrames(frames).frames(), matrices);
    return py::make_tuple(py::make_tuple(shape.batch, shape.channels, shape.height, shape.width),
                          nameOf(type), nameOf(layout));
}

/// The address, the count, the numbers in each, whether they are float64, and the device.
using Matrices = std::tuple<std::uintptr_t, Index, int, bool, int>;

std::optional<api::GivenMatrices> givenMatricesOf(const std::optional<Matrices>& matrices) {
    if (!matrices)
        return std::nullopt;
    const auto [address, count, numbers, inFloat64, device] = *matrices;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return {{reinterpret_cast<const void*>(address), count, numbers, inFloat64, device}};
}

void run(api::PipelineRunner& runner, const py::list& frames,
         const std::optional<Matrices>& matrices, const py::handle& out, std::string_view outAxes,
         bool holdsBfloat16Bits, const py::handle& backend, std::uintptr_t stream) {
    const BorrowedFrames sources(frames);
    const BorrowedArray borrowed(out, outAxes, "out", BorrowedArray::Access::Write);
    api::Array output = borrowed.array();
    output.view.type = holdsBfloat16Bits ? PixelType::BF16 : output.view.type;
    const api::Target target = targetOf(backend, stream);
    const py::gil_scoped_release released;
    // Python may free a pinned frame as soon as this returns.
    runner.run(sources.frames(), givenMatricesOf(matrices), output, target, true);
}

std::vector<std::pair<Index, Index>> origins(api::PipelineRunner& runner, const py::list& frames) {
    std::vector<std::pair<Index, Index>> corners;
    for (const Pixel corner : runner.origins(BorrowedFrames(frames).frames()))
        corners.emplace_back(corner.x, corner.y);
    return corners;
}

/// `places` is packed float64 with a row for each, and `items` is packed int64.
void mapPlacesInPlace(const api::PipelineRunner& runner, const py::buffer& places,
                      const py::buffer& items, std::pair<Index, Index> sourceSize, bool toSource,
                      bool clips, const std::optional<Matrices>& matrices) {
    using Direction = api::PlaceMapping::Direction;
    const py::buffer_info rows = places.request(true);
    const py::buffer_info owners = items.request();
    const py::gil_scoped_release released;
    api::mapPlaces(runner,
                   {toSource ? Direction::ToSource : Direction::ToOutput,
                    {sourceSize.first, sourceSize.second},
                    static_cast<int>(rows.shape.back()),
                    {static_cast<const Index*>(owners.ptr), static_cast<std::size_t>(owners.size)},
                    clips,
                    givenMatricesOf(matrices)},
                   {static_cast<double*>(rows.ptr), static_cast<std::size_t>(rows.size)});
}

} // namespace

void addPipeline(py::module_& core) {
    py::class_<api::PipelineRunner>(core, "Pipeline")
        .def(py::init<std::string_view>())
        .def("text",
             [](const api::PipelineRunner& runner) { return formatPipeline(runner.stages()); })
        .def("describe", describe)
        .def("run", run)
        .def("origins", origins)
        .def("map_places", mapPlacesInPlace);
}

} // namespace warplens::python
