#include "app/export/python_code.h"

#include "app/export/code.h"
#include "app/export/warp_code.h"
#include "app/text/format.h"
#include "gpu/pipeline/text.h"

#include <set>

namespace warplens {
namespace {

/// How `x`, the one image at hand, is held.
enum class Holder {
    Array, ///< height × width × channels, always with three axes
    Tensor ///< 1 × channels × height × width
};

std::string floatList(const std::vector<ChannelRule>& rules, float ChannelRule::*part) {
    std::vector<float> values;
    values.reserve(rules.size());
    for (const ChannelRule& rule : rules)
        values.push_back(rule.*part);
    if (std::adjacent_find(values.begin(), values.end(), std::not_equal_to()) == values.end())
        return fmt::to_string(values.front());
    return fmt::format("[{}]", fmt::join(values, ", "));
}

/// Writes a program step by step.
class PythonWriter {
public:
    PythonWriter(const Program& program, bool forTorch)
        : m_program(program), m_wanted(forTorch ? Holder::Tensor : Holder::Array),
          m_holder(m_wanted) {
        m_imports.insert(forTorch ? "import torch" : "import numpy as np");
    }

    std::string write() {
        const TensorFormat& source = m_program.source();
        const bool forTorch = m_wanted == Holder::Tensor;
        line("# image is {} of shape {}{}.", nameOf(source.type),
             source.shape.batch > 1 ? "batch x " : "",
             forTorch ? "channels x height x width" : "height x width [x channels], in RGB order");
        assertShape(source.shape, forTorch);
        const auto isSlice = [](const Step& step) { return step.as<TileBatch>(); };
        const bool loops = source.shape.batch > 1 ||
                           std::any_of(m_program.steps.begin(), m_program.steps.end(), isSlice);
        const std::string axes = forTorch ? fmt::format("1, {}, {}, {}", source.shape.channels,
                                                        source.shape.height, source.shape.width)
                                          : fmt::format("{}, {}, {}", source.shape.height,
                                                        source.shape.width, source.shape.channels);
        if (loops) {
            line("items = list(image.reshape(-1, {}))", axes);
            beginLoop();
        } else {
            line("x = image.reshape({})", axes);
        }
        m_type = sampledTypeOf(source.type);
        if (numberTypeOf(m_type) != source.type)
            convertTo(m_type);
        for (std::size_t i = 0; i < m_program.steps.size(); ++i) {
            m_step = &m_program.steps[i];
            m_input = m_program.inputOf(i);
            std::visit([this](const auto& work) { add(work); }, m_step->work);
            m_type = m_step->type;
        }
        finish(loops);
        return fmt::format("{}\n\n{}", fmt::join(m_imports, "\n"), m_text);
    }

private:
    template <class... Arguments>
    void line(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
        m_text += m_indent + fmt::format(format, std::forward<Arguments>(arguments)...) + '\n';
    }

    /// As `reshape` would take the same values in any other order. A batch may be of any length.
    void assertShape(const Shape& shape, bool forTorch) {
        std::vector<Index> lengths{shape.height, shape.width};
        lengths.insert(forTorch ? lengths.begin() : lengths.end(), shape.channels);
        const std::string wanted = fmt::format("({})", fmt::join(lengths, ", "));
        std::erase(lengths, 1);
        const bool isBatch = shape.batch > 1;
        line("assert [n for n in image.shape{} if n != 1] == [{}], (", isBatch ? "[1:]" : "",
             fmt::join(lengths, ", "));
        line("    f\"image must be {}{}, which is {}, and not {{tuple(image.shape)}}\"",
             isBatch ? "a batch of " : "", wanted,
             forTorch ? "channels, height, width" : "height, width, channels");
        line(")");
    }

    void beginLoop() {
        line("for i, x in enumerate(items):");
        m_indent = "    ";
    }

    void endLoop() {
        hold(m_wanted);
        line("items[i] = x");
        m_indent.clear();
    }

    void hold(Holder holder) {
        m_imports.insert(holder == Holder::Tensor ? "import torch" : "import numpy as np");
        if (std::exchange(m_holder, holder) == holder)
            return;
        m_imports.insert({"import numpy as np", "import torch"});
        if (holder == Holder::Tensor)
            line("x = torch.from_numpy(np.array(x)).permute(2, 0, 1)[None]");
        else
            line("x = x[0].permute(1, 2, 0).contiguous().numpy()");
    }

    [[nodiscard]] bool holdsTensor() const { return m_holder == Holder::Tensor; }

    void convertTo(const std::string& type) {
        if (holdsTensor())
            line("x = x.to(torch.{})", type);
        else
            line("x = x.astype(np.{})", type);
    }
    void convertTo(PixelType type) { convertTo(nameOf(type)); }

    /// From a float result back to the step's type.
    void roundToStep() {
        if (!isInteger(m_step->type))
            return;
        line("x = {}.floor(x + 0.5).clip(0, {})", holdsTensor() ? "torch" : "np",
             m_step->type == PixelType::U8 ? 255 : 65535);
        convertTo(m_step->type);
    }

    /// OpenCV drops an axis of one channel.
    void callOpenCv(const std::string& call) {
        m_imports.insert("import cv2");
        hold(Holder::Array);
        line("x = {}{}", call, m_step->shape.channels == 1 ? "[..., None]" : "");
    }

    [[nodiscard]] std::string part(const Box& box) const {
        return fmt::format("[{}{}:{}, {}:{}]", holdsTensor() ? "..., " : "", box.y0, box.y1, box.x0,
                           box.x1);
    }

    void crop(const Box& box, const Fill& fill) {
        const Box inside{std::max<Index>(box.x0, 0), std::max<Index>(box.y0, 0),
                         std::min(box.x1, m_input.width), std::min(box.y1, m_input.height)};
        if (inside == box)
            return line("x = x{}", part(box));
        const auto [width, height] = box.size();
        const std::string values = fillList(fill, m_input.channels, "float('nan')");
        if (holdsTensor())
            line("canvas = x.new_tensor([{}]).view(1, -1, 1, 1).repeat(1, 1, {}, {})", values,
                 height, width);
        else
            line("canvas = np.full(({}, {}, {}), [{}], x.dtype)", height, width, m_input.channels,
                 values);
        if (!inside.empty())
            line("canvas{} = x{}",
                 part({inside.x0 - box.x0, inside.y0 - box.y0, inside.x1 - box.x0,
                       inside.y1 - box.y0}),
                 inside == Box::whole(m_input.size()) ? "" : part(inside));
        line("x = canvas");
    }

    void add(const Move& move) {
        if (move.direction == Pixel{1, 1} && !move.transposes)
            return crop({move.origin.x, move.origin.y, move.origin.x + m_step->shape.width,
                         move.origin.y + m_step->shape.height},
                        move.fill);
        if (holdsTensor())
            line("x = x.flip({}){}",
                 move.direction.x > 0   ? "-2"
                 : move.direction.y > 0 ? "-1"
                                        : "-2, -1",
                 move.transposes ? ".transpose(-2, -1)" : "");
        else
            line("x = np.ascontiguousarray(x[::{}, ::{}]{})", move.direction.y, move.direction.x,
                 move.transposes ? ".swapaxes(0, 1)" : "");
    }

    void add(const TileBatch& tiles) {
        const SlicePlan& plan = tiles.plan;
        if (plan.isPadded())
            crop({0, 0, std::max(plan.x.tileLength, m_input.width),
                  std::max(plan.y.tileLength, m_input.height)},
                 tiles.fill);
        if (m_text.ends_with("enumerate(items):\n")) {
            m_text.resize(m_text.rfind("for i"));
            m_indent.clear();
        } else {
            endLoop();
        }
        for (const auto& [name, axis] : {std::pair("lefts", plan.x), {"tops", plan.y}})
            line("{} = [min(i * {}, {}) for i in range({})]", name, axis.stride,
                 axis.start(axis.count - 1), axis.count);
        line("items = [x[{}top : top + {}, left : left + {}] {} for x in items]",
             holdsTensor() ? "..., " : "", plan.y.tileLength, plan.x.tileLength,
             plan.order == TileOrder::Rows ? "for top in tops for left in lefts"
                                           : "for left in lefts for top in tops");
        beginLoop();
    }

    void add(const TileSheet&) {} // only a job makes one

    template <class Matrix>
    void warpWith(const char* function, const Matrix& warp) {
        hold(Holder::Array);
        line("matrix = np.array([{}]).reshape(-1, 3)  # from output to input pixels",
             fmt::join(warp.outputToSource.m, ", "));
        callOpenCv(
            fmt::format("cv2.{}(x, matrix, ({}, {}), flags=cv2.{} | cv2.WARP_INVERSE_MAP, "
                        "borderMode=cv2.{}, borderValue=({},))",
                        function, warp.outputSize.width, warp.outputSize.height,
                        openCvName(warp.mode), openCvName(warp.padding),
                        fillList(warp.fill, std::min<Index>(m_input.channels, 4), "np.nan")));
    }
    void add(const Warp& warp) { warpWith("warpAffine", warp); }
    void add(const Perspective& warp) {
        if (warp.samplesAsUsual())
            return warpWith("warpPerspective", warp);
        stage::Warp same{{},        Convention::Inverse, warp.outputSize,
                         warp.mode, warp.padding,        warp.fill};
        same.setNumbers(warp.outputToSource.m);
        same.cubicCoefficient = warp.cubicCoefficient;
        same.edge = warp.edge;
        m_imports.insert("import warplens");
        hold(Holder::Array);
        line("x = warplens.Pipeline(\"{}\")(x, layout=\"hwc\")", formatStage({same}));
    }

    void add(const GridStep& grid) {
        m_imports.insert({"import numpy as np", "import torch.nn.functional as F"});
        hold(Holder::Tensor);
        line("grid = torch.from_numpy(np.load(\"grid.npy\"))  # from File > Export grid");
        line("x = F.grid_sample(x.float(), grid{}, mode=\"{}\", padding_mode=\"{}\", "
             "align_corners={})",
             m_indent.empty() ? "" : "[i % len(grid)][None]", nameOf(grid.options.mode),
             nameOf(grid.options.padding), grid.options.alignCorners ? "True" : "False");
        roundToStep();
    }

    void add(const Resample& resample) {
        const ResizeSpec& spec = *resample.named;
        const Size size = m_step->shape.size();
        const std::optional<double> scaleX = resample.x.factor;
        const double scaleY = resample.y.factor.value_or(1);
        if (spec.library == Library::OpenCv)
            return callOpenCv(
                scaleX ? fmt::format("cv2.resize(x, None, fx={}, fy={}, interpolation={})", *scaleX,
                                     scaleY, spec.argument)
                       : resizeCall(spec, size, "x"));
        if (spec.library == Library::Onnx)
            return resizeWithOnnx(resample);
        if (scaleX && spec.library != Library::Torch)
            line("# This call takes a size, so it samples at the ratio of the sizes and not at "
                 "exactly the scale.");
        if (spec.library == Library::Pillow) {
            m_imports.insert("from PIL import Image");
            hold(Holder::Array);
            // Alpha is multiplied in by a step of its own, so Pillow must not see it as such.
            if (m_input.channels == 3 && m_type == PixelType::U8)
                return line("x = np.asarray({})", resizeCall(spec, size, "x"));
            return line("x = np.dstack([{} for plane in x.transpose(2, 0, 1)])",
                        resizeCall(spec, size, "plane"));
        }
        if (spec.library == Library::Scipy || spec.library == Library::Skimage) {
            m_imports.insert(spec.library == Library::Scipy ? "from scipy import ndimage"
                                                            : "import skimage.transform");
            hold(Holder::Array);
            std::string call = resizeCall(spec, size, "x");
            if (resample.x.options.sigma)
                call.insert(call.size() - 1,
                            fmt::format(", anti_aliasing=True, anti_aliasing_sigma=({}, {}, 0)",
                                        resample.y.sigma(), resample.x.sigma()));
            convertTo(PixelType::F32);
            line("x = {}", call);
            return roundToStep();
        }
        if (spec.library == Library::TensorFlow) {
            m_imports.insert("import tensorflow as tf");
            hold(Holder::Array);
            line("x = {}[0].numpy()", resizeCall(spec, size, "x[None]"));
            return roundToStep();
        }
        hold(Holder::Tensor);
        m_imports.insert(spec.library == Library::Torch
                             ? "import torch.nn.functional as F"
                             : "import torchvision.transforms.v2.functional as T");
        const bool takesFloats = resample.weighing != Weighing::FixedEachPass;
        const char* given = takesFloats && isInteger(m_type) ? "x.float()" : "x";
        if (scaleX && spec.library == Library::Torch)
            line("x = F.interpolate({}, scale_factor=({}, {}), {})", given, scaleY, *scaleX,
                 spec.argument);
        else
            line("x = {}", resizeCall(spec, size, given));
        if (takesFloats)
            roundToStep();
    }

    void resizeWithOnnx(const Resample& resample) {
        m_imports.insert({"import onnx", "import onnxruntime"});
        hold(Holder::Array);
        const ResizeOptions& options = resample.x.options;
        const auto attribute = [](std::string name) {
            std::replace(name.begin(), name.end(), '-', '_');
            return name;
        };
        line("model = onnx.parser.parse_model(\"\"\"");
        line("    <ir_version: 9, opset_import: [\"\" : 19]>");
        if (resample.x.factor)
            line("    resize (float[1, ?, ?, ?] x) => (float[1, ?, ?, ?] y) <float[4] to = {{1, 1, "
                 "{}, {}}}> {{",
                 resample.y.factor.value_or(1), *resample.x.factor);
        else
            line("    resize (float[1, ?, ?, ?] x) => (float[1, ?, ?, ?] y) <int64[4] to = {{1, "
                 "{}, {}, {}}}> {{",
                 m_input.channels, resample.y.to, resample.x.to);
        line("        y = Resize <mode = \"{}\", coordinate_transformation_mode = \"{}\", "
             "nearest_mode = \"{}\", cubic_coeff_a = {:#}, antialias = {}> (x, , {}to)",
             resample.named->argument, attribute(nameOf(options.coordinates)),
             attribute(nameOf(options.nearest)), options.cubicCoefficient,
             options.antialiases ? 1 : 0, resample.x.factor ? "" : ", ");
        line("    }}\"\"\")");
        line("session = onnxruntime.InferenceSession(model.SerializeToString())");
        line("x = session.run(None, {{\"x\": x.transpose(2, 0, "
             "1)[None].astype(np.float32)}})[0][0].transpose(1, 2, 0)");
        roundToStep();
    }

    void add(const YuvDecode& decode) {
        constexpr std::array kCodes{"NV12", "NV21", "I420", "YUY2", "UYVY"};
        const auto [width, height] = decode.size;
        const std::string frame =
            halvesRows(decode.format) ? "x" : fmt::format("x.reshape({}, {}, 2)", height, width);
        if (decode.leastLuma > 0)
            return callOpenCv(fmt::format("cv2.cvtColor({}, cv2.COLOR_YUV2RGB_{})", frame,
                                          kCodes.at(static_cast<int>(decode.format))));
        m_imports.insert("import cv2");
        hold(Holder::Array);
        line("frame = {}.astype(np.float64){}", decode.format == YuvFormat::P010 ? "(x >> 6)" : "x",
             halvesRows(decode.format) ? "[..., 0]" : fmt::format(".reshape({}, -1)", height));
        const Index first =
            decode.format == YuvFormat::Nv21 || decode.format == YuvFormat::Uyvy ? 1 : 0;
        if (decode.format == YuvFormat::I420)
            line("luma, chroma = frame[:{0}], frame[{0}:].reshape(2, {1}, {2}).transpose(1, 2, 0)",
                 height, height / 2, width / 2);
        else if (halvesRows(decode.format))
            line("luma, chroma = frame[:{0}], frame[{0}:].reshape({1}, {2}, 2){3}", height,
                 height / 2, width / 2, first == 1 ? "[..., ::-1]" : "");
        else
            line("luma, chroma = frame[:, {}::2], frame[:, {}::2].reshape({}, {}, 2)", first,
                 1 - first, height, width / 2);
        if (decode.chroma == ChromaReading::BlendedFromLeft)
            line("chroma = np.stack([chroma, (chroma + np.hstack([chroma[:, 1:], chroma[:, -1:]])) "
                 "/ 2], 2).reshape(-1, {}, 2)",
                 width);
        line("chroma = cv2.resize(np.ascontiguousarray(chroma), ({}, {}), interpolation=cv2.{})",
             width, height,
             decode.chroma == ChromaReading::Nearest ? "INTER_NEAREST" : "INTER_LINEAR");
        const auto real = [](int fixed) { return std::ldexp(fixed, -YuvDecode::kBits); };
        line("to_rgb = np.array([[{0}, {0}, {0}], [0, {1}, {2}], [{3}, {4}, 0]])",
             real(decode.luma), real(decode.greenFromU), real(decode.blueFromU),
             real(decode.redFromV), real(decode.greenFromV));
        line("x = np.dstack([luma - {}, chroma - {}]) @ to_rgb", decode.lumaZero,
             decode.chromaZero);
        roundToStep();
    }

    void mixChannels(const ValueChange& change) {
        const ChannelMix mix = change.mix;
        if (mix == ChannelMix::Weighted) {
            hold(Holder::Array);
            line("x = (x[..., :3] * np.float32([{}, {}, {}])).sum(2, keepdims=True)",
                 change.grey.red, change.grey.green, change.grey.blue);
            return roundToStep();
        }
        if (mix == ChannelMix::Grey)
            return callOpenCv(fmt::format("cv2.cvtColor(x, cv2.COLOR_{}2GRAY)",
                                          m_input.channels == 4 ? "RGBA" : "RGB"));
        m_imports.insert("from PIL import Image");
        hold(Holder::Array);
        const std::string colours = m_input.channels == 4 ? "RGB" : "L";
        const bool multiplies = mix == ChannelMix::MultiplyAlpha;
        line("x = np.asarray(Image.frombytes(\"{}\", x.shape[1::-1], x.tobytes()).convert(\"{}\"))",
             colours + (multiplies ? 'A' : 'a'), colours + (multiplies ? 'a' : 'A'));
    }

    void add(const ValueChange& change) {
        const std::vector<ChannelRule>& rules = change.channels;
        if (change.mix != ChannelMix::None)
            mixChannels(change);
        hold(change.mix == ChannelMix::None ? m_wanted : m_holder);
        std::vector<int> picked;
        picked.reserve(rules.size());
        for (const ChannelRule& rule : rules)
            picked.push_back(rule.from);
        if (change.mix == ChannelMix::None &&
            (std::ssize(picked) != m_input.channels ||
             std::adjacent_find(picked.begin(), picked.end(), std::greater_equal()) !=
                 picked.end()))
            line("x = x[{}, [{}]]", holdsTensor() ? ":" : "...", fmt::join(picked, ", "));
        if (change.mix != ChannelMix::None && isInteger(m_type))
            return;

        const Finish& finish = change.finish;
        if (isInteger(m_type) &&
            (m_step->type != m_type || change.hasArithmetic() || finish.kind != Finish::Kind::None))
            convertTo(PixelType::F32);
        for (const auto& [part, sign] : {std::pair(&ChannelRule::divide, '/'),
                                         {&ChannelRule::mean, '-'},
                                         {&ChannelRule::deviation, '/'}}) {
            const std::string values = floatList(rules, part);
            if (values == fmt::to_string(ChannelRule{}.*part))
                continue;
            if (holdsTensor())
                line("x = x {} torch.tensor({}){}", sign, values,
                     values.starts_with('[') ? ".view(1, -1, 1, 1)" : "");
            else
                line("x = x {} np.float32({})", sign, values);
        }
        finishValues(finish);
    }

    void finishValues(const Finish& finish) {
        if (finish.kind == Finish::Kind::Bfloat16)
            hold(Holder::Tensor);
        const char* library = holdsTensor() ? "torch" : "np";
        if (finish.givesWhole()) {
            const char* rounded = finish.kind == Finish::Kind::HalfUp     ? "floor(x + 0.5)"
                                  : finish.kind == Finish::Kind::HalfEven ? "round(x)"
                                                                          : "trunc(x)";
            line("x = ({}.{}{}).clip({}, {})", library, rounded,
                 finish.zero == 0 ? "" : fmt::format(" + {}", finish.zero), finish.lowest,
                 finish.highest);
            if (isInteger(m_step->type))
                convertTo(m_step->type);
        } else if (finish.kind != Finish::Kind::None && m_step != &m_program.steps.back()) {
            convertTo(finish.kind == Finish::Kind::Float16 ? PixelType::F16 : PixelType::BF16);
            convertTo(PixelType::F32);
        }
    }

    void finish(bool loops) {
        const TensorFormat& output = m_program.output();
        const bool isBrain = output.type == NumberType::BF16;
        if (isBrain && m_wanted == Holder::Array) {
            hold(Holder::Tensor);
            line("x = x.bfloat16().float()  # NumPy has no bfloat16");
        }
        hold(m_wanted);
        if (output.type != numberTypeOf(m_type) && (!isBrain || holdsTensor()))
            convertTo(nameOf(output.type));
        if (loops) {
            endLoop();
            line("x = {}(items)", holdsTensor() ? "torch.cat" : "np.stack");
        }
        // By layout, from NCHW for a tensor and NHWC for an array.
        constexpr std::array kFromTensor{"[0, 0]", "[0].permute(1, 2, 0)", "[0]", "",
                                         ".permute(0, 2, 3, 1)"};
        constexpr std::array kFromBatch{"[0, ..., 0]", "[0]", "[0].transpose(2, 0, 1)",
                                        ".transpose(0, 3, 1, 2)", ""};
        constexpr std::array kFromArray{"[..., 0]", "", ".transpose(2, 0, 1)",
                                        ".transpose(2, 0, 1)[None]", "[None]"};
        const auto layout = static_cast<int>(output.layout);
        if (holdsTensor())
            line("output = x{}.contiguous()", kFromTensor.at(layout));
        else
            line("output = np.ascontiguousarray(x{})",
                 (loops ? kFromBatch : kFromArray).at(layout));
    }

    const Program& m_program;
    Holder m_wanted;
    Holder m_holder;
    const Step* m_step = nullptr;
    Shape m_input;
    PixelType m_type = PixelType::U8;
    std::set<std::string> m_imports;
    std::string m_indent;
    std::string m_text;
};

} // namespace

std::string pythonCode(const Program& program, bool forTorch) {
    return PythonWriter(program, forTorch).write();
}

} // namespace warplens
