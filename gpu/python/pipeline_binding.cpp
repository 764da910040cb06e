#include "gpu/python/pipeline_binding.h"

#include "gpu/backend/run_steps.h"
#include "gpu/pipeline/text.h"
#include "gpu/python/borrowed_array.h"

namespace warplens::python {
namespace {

namespace py = pybind11;

Program programFor(const Pipeline& pipeline, const TensorView& image, const std::string& axes) {
    api::requireAddressable(image.shape, "image");
    return lower(pipeline,
                 {{image.shape, numberTypeOf(image.type), parseName<Layout>(axes, "layout")}});
}

struct BoundPipeline {
    Pipeline stages;

    /// The result's lengths in the order "nchw", its type and its layout.
    [[nodiscard]] py::tuple describe(const py::handle& image, const std::string& axes) const {
        const BorrowedArray source(image, axes, "image");
        const auto [shape, type, layout] = programFor(stages, source.array().view, axes).output();
        return py::make_tuple(
            py::make_tuple(shape.batch, shape.channels, shape.height, shape.width), nameOf(type),
            nameOf(layout));
    }

    void run(const py::handle& image, const std::string& axes, const py::handle& out,
             const std::string& outAxes, const std::string& backendName) const {
        const BorrowedArray source(image, axes, "image");
        const BorrowedArray output(out, outAxes, "out", BorrowedArray::Access::Write);
        const py::gil_scoped_release released;
        const TensorView view = source.array().view;
        const Program program = programFor(stages, view, axes);
        const auto backend =
            makeBackend(parseBackendChoice(backendName).value_or(api::fastestOnHost()));
        const Tensor result = runProgram(*backend, Tensor::copyOf(view, view.packing()), program);
        MutableTensorView into = output.array().view;
        // NumPy holds the bits of bfloat16 as uint16.
        into.type = result.type();
        copyValues(result.view(), into);
    }
};

} // namespace

void addPipeline(py::module_& core) {
    py::class_<BoundPipeline>(core, "Pipeline")
        .def(py::init([](std::string_view text) { return BoundPipeline{parsePipeline(text)}; }))
        .def("text", [](const BoundPipeline& bound) { return formatPipeline(bound.stages); })
        .def("describe", &BoundPipeline::describe)
        .def("run", &BoundPipeline::run);
}

} // namespace warplens::python
