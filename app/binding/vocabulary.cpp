#include "app/binding/vocabulary.h"

#include "app/document/formula.h"
#include "app/explain/matrices.h"
#include "gpu/core/contains.h"
#include "gpu/core/number_text.h"

#include <regex>

namespace warplens::binding {
namespace {

template <class... Numbers>
Vocabulary::Values listOf(Numbers... numbers) {
    return {static_cast<double>(numbers)...};
}

std::vector<std::string> termsOf(std::string_view text) {
    std::vector<std::string> terms{""};
    int depth = 0;
    for (const char letter : text) {
        depth += (letter == '(') - (letter == ')');
        if (letter == ',' && depth == 0)
            terms.emplace_back();
        else if (letter != '{' && letter != '}')
            terms.back() += letter;
    }
    return terms;
}

std::vector<std::string> optionsOf(const Task& task) {
    const std::vector<explain::FilterShape>& filters = task.outline().filters;
    std::vector<std::string> options{filters.empty() ? "bilinear" : nameOf(filters.back().family)};
    // A resize to the same size has no filter in its outline.
    if (const auto* resize = firstOn<stage::Resize>(task.meant());
        resize && filters.empty() && resize->method.like.find("nearest") != std::string::npos)
        options = {"nearest"};
    const auto* warp = firstOn<stage::Warp>(task.meant());
    const std::string padding = task.grid()                   ? nameOf(task.grid()->options.padding)
                                : warp                        ? nameOf(warp->padding)
                                : task.outline().fill.empty() ? "border"
                                                              : "constant";
    options.push_back(padding == "zeros"        ? "constant"
                      : padding == "reflection" ? "reflect"
                                                : padding);
    return options;
}

} // namespace

Vocabulary::Vocabulary(const Task& task, const Buffers& buffers) : m_options(optionsOf(task)) {
    defineBuffer("source", buffers.source, task.pictureSize());
    defineBuffer("output", buffers.output, task.outputShape().size());
    define("chroma_pitch", chromaPitchOf(buffers.source));
    define("channels", buffers.source.shape.channels);
    define("batch", buffers.source.shape.batch);
    defineGeometry(task);
    defineValues(task);
    defineTiles(task);
    defineGrid(task);
    define("true", 1);
    define("false", 0);
}

void Vocabulary::define(const std::string& word, Values values) {
    m_words[word] = [values = std::move(values)](Index) { return values; };
}

void Vocabulary::define(const std::string& word, Index value) {
    define(word, listOf(value));
}

void Vocabulary::defineBuffer(const std::string& side, const BufferShape& buffer, Size size) {
    const Shape& shape = buffer.shape;
    const Strides strides = buffer.strides();
    define(side + "_width", size.width);
    define(side + "_height", size.height);
    define(side + "_pixels", size.area());
    define(side + "_channels", shape.channels);
    define(side + "_items", shape.batch);
    define(side + "_pitch", buffer.pitch());
    define(side + "_stride", strides.row);
    define(side + "_row_pixels", buffer.rowPixels);
    define(side + "_item_bytes", buffer.itemBytes());
    define(side + "_bytes", buffer.bytes());
    define(side + "_shape", listOf(shape.batch, shape.channels, size.height, size.width));
    define(side + "_strides", listOf(strides.batch, strides.channel, strides.row, strides.column));
}

void Vocabulary::defineGeometry(const Task& task) {
    const Size picture = task.outline().picture;
    const Size output = task.outputShape().size();
    const explain::Outline& outline = task.outline();
    const Homography inverse = outline.mapping.value_or(Homography{});
    for (const auto& [word, convention] : {std::pair{"inverse", Convention::Inverse},
                                           {"forward", Convention::Forward},
                                           {"theta", Convention::Theta},
                                           {"theta_aligned", Convention::ThetaAligned}}) {
        // These wait until they are used, as a singular matrix has no forward form.
        const auto numbers = [=, convention = convention](std::size_t count) {
            const Homography matrix =
                inverse.isAffine() ? Homography::of(fromOutputToSource(inverse.topRows(),
                                                                       convention, picture, output))
                                   : fromOutputToSource(inverse, convention, picture, output);
            return Values(matrix.m.begin(), matrix.m.begin() + count);
        };
        m_words[std::string("matrix_") + word] = [=](Index) { return numbers(6); };
        m_words[std::string("homography_") + word] = [=](Index) { return numbers(9); };
    }

    // A library's nearest has its floor folded into its matrix, which no parameter has.
    const Affine upright =
        (outline.picksNearest() ? outline.anchored[static_cast<int>(Anchoring::Centres)] : inverse)
            .topRows();
    const Point step{std::hypot(upright.m[0], upright.m[3]),
                     std::hypot(upright.m[1], upright.m[4])};
    const Point corner = upright({-0.5, -0.5});
    const auto defineAxis = [&](const std::string& axis, const std::string& side, double by,
                                double start, Index from, Index to) {
        define("step_" + axis, listOf(by));
        define("resized_" + side, listOf(std::round(static_cast<double>(from) / by)));
        define("pad_" + axis, listOf(std::round(-(start + 0.5) / by)));
        define("crop_" + axis, listOf(std::round(start + 0.5)));
        define("crop_" + side, listOf(std::round(static_cast<double>(to) * by)));
    };
    defineAxis("x", "width", step.x, corner.x, picture.width, output.width);
    defineAxis("y", "height", step.y, corner.y, picture.height, output.height);
    define("ratio", listOf(std::min(
                        static_cast<double>(output.width) / static_cast<double>(picture.width),
                        static_cast<double>(output.height) / static_cast<double>(picture.height))));
}

void Vocabulary::defineValues(const Task& task) {
    const explain::Outline& outline = task.outline();
    const auto* normalize = firstOn<stage::Normalize>(task.meant());
    const stage::Normalize scaling = normalize ? *normalize : stage::Normalize{};
    Values gains;
    Values biases;
    Values fills;
    Values outputFills;
    for (std::size_t channel = 0; channel < outline.channels.size(); ++channel) {
        const explain::ChannelLine& line = outline.channels[channel];
        const auto index = static_cast<Index>(channel);
        // The outline leaves out a fill that this size does not show, or that is a tile's.
        const auto* letterbox = firstOn<stage::Letterbox>(task.meant());
        const double fill =
            !outline.fill.empty()
                ? std::round((outline.fill[channel] - line.bias) / line.gain * 1024) / 1024
            : letterbox ? letterbox->fill.front()
            : task.tiles()
                ? fillFor(task.tiles()->fill, std::min(index, std::ssize(task.tiles()->fill) - 1))
                : 0;
        gains.push_back(line.gain);
        biases.push_back(line.bias);
        fills.push_back(fill);
        outputFills.push_back(fill * line.gain + line.bias);
    }
    define("gain", gains);
    define("bias", biases);
    define("fill", fills);
    define("output_fill", outputFills);
    define("divide", scaling.divide);
    define("mean", scaling.mean);
    define("std", scaling.deviation);
    const std::vector<double>& weights = outline.channels.front().weights;
    define("reverses", weights.size() >= 3 && weights[2] == 1 ? 1 : 0);
}

void Vocabulary::defineTiles(const Task& task) {
    if (!task.tiles())
        return;
    const SlicePlan plan = task.tiles()->plan;
    const TileParameters asked = firstOn<stage::Slice>(task.meant())->parameters(plan.imageSize());
    define("tiles", plan.count());
    const auto defineAxis = [&](const std::string& axis, const std::string& side,
                                const AxisPlan& along, double overlap) {
        define("tiles_" + axis, along.count);
        define("tile_" + side, along.tileLength);
        define("tile_step_" + axis, along.stride);
        define("overlap_" + axis, listOf(overlap));
    };
    defineAxis("x", "width", plan.x, asked.overlapX);
    defineAxis("y", "height", plan.y, asked.overlapY);
    const auto ofEachTile = [plan](Values (*numbers)(const Box&)) {
        return [=](Index first) {
            Values all;
            for (Index tile = first % plan.count(); tile < plan.count(); ++tile) {
                const Values own = numbers(plan.box(tile));
                all.insert(all.end(), own.begin(), own.end());
            }
            return all;
        };
    };
    m_words["tile_x"] = ofEachTile([](const Box& box) { return listOf(box.x0); });
    m_words["tile_y"] = ofEachTile([](const Box& box) { return listOf(box.y0); });
    m_words["tile_origins"] = ofEachTile([](const Box& box) { return listOf(box.x0, box.y0); });
    m_words["tile_boxes"] =
        ofEachTile([](const Box& box) { return listOf(box.x0, box.y0, box.x1, box.y1); });
}

void Vocabulary::defineGrid(const Task& task) {
    const explain::Outline& outline = task.outline();
    const bool isAligned =
        task.grid() ? task.grid()->options.alignCorners
                    : outline.mapping == outline.anchored[static_cast<int>(Anchoring::Corners)] &&
                          outline.mapping != outline.anchored[static_cast<int>(Anchoring::Centres)];
    define("align_corners", isAligned ? 1 : 0);
    if (!task.grid())
        return;
    const Tensor& points = task.gridPoints();
    const auto [items, axes, height, width] = points.shape();
    define("grid_shape", listOf(items, height, width, axes));
    define("grid_strides", listOf(height * width * axes, width * axes, axes, 1));
    const auto mapped = [points](const Affine& by, Index first, Index step) {
        return [=](Index) {
            const float* pairs = points.view().values<float>();
            Values all;
            for (Index i = first; i < points.shape().values(); i += step) {
                const Point at = by({pairs[i / 2 * 2], pairs[i / 2 * 2 + 1]});
                all.push_back(i % 2 == 0 ? at.x : at.y);
            }
            return all;
        };
    };
    const Affine toPixels = normalizedToPixels(task.pictureSize(), isAligned);
    m_words["grid"] = mapped({}, 0, 1);
    m_words["map_x"] = mapped(toPixels, 0, 2);
    m_words["map_y"] = mapped(toPixels, 1, 2);
}

std::string Vocabulary::chosenIn(std::string_view table) const {
    const auto isMode = [](std::string_view key) { return findName<Filter>(key).has_value(); };
    bool isOfModes = false;
    for (const std::string_view entry : splitAny(table, " ")) {
        const std::string_view key = entry.substr(0, entry.find(':'));
        if (contains(m_options, key))
            return std::string(entry.substr(key.size() + 1));
        isOfModes = isMode(key);
    }
    throw OptionNotTaken{isOfModes ? m_options.front() : m_options.back()};
}

Vocabulary::Values Vocabulary::valuesOfTerm(std::string term, Index item,
                                            const std::string& field) const {
    if (const std::optional<double> number = toNumber(term))
        return {*number};
    if (const auto word = m_words.find(term); word != m_words.end())
        return word->second(item);
    static const std::regex pattern(R"(\b([A-Za-z_]\w*)(?:\[(\d{1,6})\])?(?![\w(]))");
    static const std::regex floatSuffix(R"((\d\.?)[fF]\b)");
    term = std::regex_replace(term, floatSuffix, "$1");
    std::map<std::string, Values> variables;
    std::string expression;
    for (std::smatch match; std::regex_search(term, match, pattern); term = match.suffix()) {
        const auto word = m_words.find(match.str(1));
        if (word == m_words.end()) {
            std::vector<std::string> all;
            for (const auto& known : m_words) {
                if (known.first.front() == match.str(1).front())
                    all.push_back(known.first);
            }
            if (all.empty())
                refuse(field, '"', printable(match.str(1)),
                       "\" is no number, enumerator or word of a binding");
            refuseChoice(match.str(1), all, field);
        }
        const Values values = word->second(item);
        const std::string name = match.str(1) + match.str(2);
        variables[name] =
            match[2].matched ? Values{values[std::stoul(match[2]) % values.size()]} : values;
        expression += match.prefix().str() + name;
    }
    return evaluateOver(expression + term, variables, field);
}

Vocabulary::Values Vocabulary::valuesOf(std::string_view text, const code::Type& type, Index item,
                                        const std::string& field) const {
    constexpr std::size_t kMostLetters = 2000;
    if (text.size() > kMostLetters)
        refuse(field, "its value has more than ", kMostLetters, " letters");
    static const std::regex table(R"([a-z0-9]+:[^:].*)");
    const std::string value =
        std::regex_match(std::string(text), table) ? chosenIn(text) : std::string(trimmed(text));
    for (const auto& [name, number] : type.enumerators) {
        if (name == value || value.ends_with("::" + name))
            return listOf(number);
    }
    Values values;
    for (const std::string& term : termsOf(value)) {
        const Values more = valuesOfTerm(std::string(trimmed(term)), item, field);
        if (type.kind == code::Type::Kind::Integer &&
            !std::all_of(more.begin(), more.end(), [](double one) { return std::isfinite(one); }))
            refuse(field, "its value is not finite");
        values.insert(values.end(), more.begin(), more.end());
    }
    return values;
}

} // namespace warplens::binding
