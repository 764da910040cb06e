// warplens._core. The package around it chooses layouts, converts types and makes the outputs.

#include "gpu/core/axes.h"
#include "gpu/python/borrowed_array.h"
#include "gpu/python/pipeline_binding.h"

#include <pybind11/stl.h>

namespace warplens::python {
namespace {

namespace py = pybind11;
using Text = std::string_view;
using Tile = std::optional<std::pair<Index, Index>>;
using Overlap = std::pair<double, double>;

constexpr auto kWrite = BorrowedArray::Access::Write;

/// Any object, so that OpenCV's number for a mode is refused like any other unknown name.
using Name = const py::handle&;

std::string textOf(Name name) {
    return py::str(name);
}

void checkBackend(Name backend) {
    if (const api::Target target = targetOf(backend, 0); target.backend == BackendKind::Cuda)
        api::requireCurrentDevice(target.device);
}

void runWithoutGil(const BorrowedArray& source, Operation operation, int gridDevice,
                   const BorrowedArray& output, const api::Target& target) {
    const py::gil_scoped_release released;
    api::run(source.array(), std::move(operation), gridDevice, output.array(), target);
}

void gridSample(const py::handle& input, const py::handle& grid, const py::handle& out, Name mode,
                Name padding, bool alignCorners, Name backend, std::uintptr_t stream) {
    const BorrowedArray source(input, "nchw", "input");
    const BorrowedArray points(grid, "nhwc", "grid");
    const GridOptions options{parseName<Interpolation>(textOf(mode), "mode"),
                              parseName<GridPadding>(textOf(padding), "padding_mode"),
                              alignCorners};
    runWithoutGil(source, GridSample{points.array().view, options}, points.array().device,
                  {out, "nchw", "out", kWrite}, targetOf(backend, stream));
}

void warpAffine(const py::handle& image, const py::handle& out, Text axes,
                const std::array<double, 6>& matrix, Name conventionName, Name mode, Name padding,
                Fill fill, Name arithmetic, Name backend, std::uintptr_t stream) {
    const BorrowedArray source(image, axes, "image");
    const BorrowedArray output(out, axes, "out", kWrite);
    const auto convention = parseName<Convention>(textOf(conventionName), "convention");
    const Size size = output.array().view.size();
    api::requireAddressable(source.array().view.shape, "image");
    Warp warp{toOutputToSource({matrix}, convention, source.array().view.size(), size), size,
              parseName<Interpolation>(textOf(mode), "mode"),
              parseWarpPadding(textOf(padding), convention)};
    warp.fill = std::move(fill);
    warp.arithmetic = parseName<Arithmetic>(textOf(arithmetic), "arithmetic");
    runWithoutGil(source, std::move(warp), api::kHost, output, targetOf(backend, stream));
}

api::Slicing slicingOf(const Tile& tile, const Overlap& overlap, Fill fill = {}) {
    api::Slicing slicing{.fill = std::move(fill)};
    if (tile)
        slicing.manual = {{tile->first, tile->second}, overlap.first, overlap.second};
    return slicing;
}

py::tuple planTiles(Index width, Index height, const Tile& tile, const Overlap& overlap) {
    const SlicePlan plan = slicingOf(tile, overlap).batchFor({width, height}).plan;
    std::vector<Box> boxes;
    boxes.reserve(plan.count());
    for (Index i = 0; i < plan.count(); ++i)
        boxes.push_back(plan.box(i));
    static_assert(sizeof(Box) == 4 * sizeof(std::int64_t));
    return py::make_tuple(
        plan.tileSize().width, plan.tileSize().height,
        py::bytearray(reinterpret_cast<const char*>(boxes.data()), boxes.size() * sizeof(Box)));
}

void sliceImage(const py::handle& image, const py::handle& out, const std::string& axes,
                const Tile& tile, const Overlap& overlap, Fill fill, Name backend,
                std::uintptr_t stream) {
    const BorrowedArray source(image, axes, "image");
    runWithoutGil(source,
                  slicingOf(tile, overlap, std::move(fill)).batchFor(source.array().view.size()),
                  api::kHost, {out, 't' + axes, "out", kWrite}, targetOf(backend, stream));
}

py::dict asDict(const Verdict& verdict) {
    using namespace py::literals;
    const DiffStatistics& found = verdict.statistics;
    // A non-finite mismatch has no size, and must not pass for a small one.
    const double spoilt = found.count(DiffClass::NonFiniteMismatch) > 0 ? HUGE_VAL : 0;
    py::object bias = py::none();
    if (verdict.bias)
        bias = py::dict("size"_a = verdict.bias->size, "unit"_a = nameOf(verdict.bias->unit),
                        "of_magnitudes"_a = verdict.bias->ofMagnitudes,
                        "channel"_a = verdict.bias->channel, "item"_a = verdict.bias->item,
                        "text"_a = "biased: " + verdict.bias->describe("a", "b"));
    return py::dict(
        "passed"_a = verdict.passed(), "max_error"_a = found.maxError + spoilt,
        "mean_error"_a = found.meanError() + spoilt, "rms_error"_a = found.rmsError() + spoilt,
        "mismatches"_a = found.mismatches(), "tolerance"_a = verdict.boundAtWorst,
        "bound"_a = verdict.bound, "bias"_a = bias,
        "worst"_a = py::dict("x"_a = found.worst.pixel.x, "y"_a = found.worst.pixel.y,
                             "channel"_a = found.worst.channel, "item"_a = found.worst.item));
}

/// `compare` takes the heatmap, if `out` is one.
template <class Compare>
py::dict verdictWithoutGil(const py::handle& out, const Compare& compare) {
    std::optional<BorrowedArray> heatmap;
    if (!out.is_none())
        heatmap.emplace(out, "hw", "out", kWrite);
    return asDict([&] {
        const py::gil_scoped_release released;
        return compare(heatmap ? std::optional(heatmap->array()) : std::nullopt);
    }());
}

py::dict compareArrays(const py::handle& a, const py::handle& b, const py::handle& out, Text axes,
                       std::optional<double> tolerance, Name backend, std::uintptr_t stream) {
    const BorrowedArray first(a, axes, "a");
    const BorrowedArray second(b, axes, "b");
    const api::Target target = targetOf(backend, stream);
    return verdictWithoutGil(out, [&](const std::optional<api::Array>& heatmap) {
        return api::compare(first.array(), second.array(), tolerance, heatmap, target);
    });
}

/// A NumPy array with the axes "nchw", in this machine's byte order, and the name of its type.
using Numbers = std::pair<py::buffer, std::string>;

NumberView viewOf(const py::buffer_info& buffer, const std::string& type, const char* field) {
    const auto stride = [&](int axis) { return buffer.strides.at(axis) / buffer.itemsize; };
    const auto& shape = buffer.shape;
    return {static_cast<const std::byte*>(buffer.ptr),
            parseName<NumberType>(type, field),
            {shape.at(0), shape.at(1), shape.at(2), shape.at(3)},
            {stride(0), stride(1), stride(2), stride(3)}};
}

py::dict compareNumbers(const Numbers& a, const Numbers& b, const py::handle& out,
                        std::optional<double> tolerance) {
    const std::array buffers{a.first.request(), b.first.request()};
    const NumberView first = viewOf(buffers[0], a.second, "a");
    const NumberView second = viewOf(buffers[1], b.second, "b");
    return verdictWithoutGil(out, [&](const std::optional<api::Array>& heatmap) {
        return api::compareOnHost(first, second, tolerance, heatmap);
    });
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): pybind11 sets the signature
void translate(std::exception_ptr thrown) {
    try {
        if (thrown)
            std::rethrow_exception(thrown);
    } catch (const Error& error) {
        PyErr_SetString(error.kind() == ErrorKind::Input ? PyExc_ValueError : PyExc_RuntimeError,
                        error.what());
    }
}

} // namespace

PYBIND11_MODULE(_core, core) {
    py::register_local_exception_translator(translate);
    core.attr("version") = WARPLENS_VERSION;
    core.def(
        "gpu_problem", [] { return api::gpu().problem(); },
        py::call_guard<py::gil_scoped_release>());
    core.def(
        "gpu_is_absent", [] { return api::gpu().isAbsent(); },
        py::call_guard<py::gil_scoped_release>());
    core.def("check_backend", checkBackend);
    core.def("grid_sample", gridSample);
    core.def("warp_affine", warpAffine);
    core.def("plan_tiles", planTiles);
    core.def("slice_image", sliceImage);
    addPipeline(core);
    core.def("diff", compareArrays);
    core.def("diff_on_host", compareNumbers);
    core.def("evident_axes", [](const Dimensions& shape) {
        const std::optional<Layout> layout = guessLayout(shape);
        return layout ? std::optional(nameOf(*layout)) : std::nullopt;
    });
}

} // namespace warplens::python
