#include "app/document/preprocessor.h"

#include "app/text/format.h"
#include "gpu/core/contains.h"
#include "gpu/core/error.h"
#include "gpu/core/number_text.h"

namespace warplens {
namespace {

/// What a size that is one number stands for.
enum class PlainSize { Square, ShortSide, LongSide };

/// How a processor departs from resize, centre crop, rescale, normalise and pad.
enum class Sizer { Usual, ConvNext, Detr };

struct Statistics {
    const char* mean;
    const char* deviation;
};

constexpr Statistics kHalves{"[0.5, 0.5, 0.5]", "[0.5, 0.5, 0.5]"};
constexpr Statistics kImageNet{"[0.485, 0.456, 0.406]", "[0.229, 0.224, 0.225]"};
constexpr Statistics kClip{"[0.48145466, 0.4578275, 0.40821073]",
                           "[0.26862954, 0.26130258, 0.27577711]"};

struct Processor {
    /// Its class, without "ImageProcessor" and in lower case.
    std::string_view name;
    /// The model_type values that take it.
    std::string_view models;
    PlainSize plainSize;
    Statistics statistics;
    /// What a file leaves out, where that is not as in kUsualSettings.
    const char* defaults;
    Sizer sizer = Sizer::Usual;
};

constexpr const char* kUsualSettings =
    R"({"do_resize": true, "resample": 2, "size": 224, "do_center_crop": false, "crop_size": 224,
    "do_rescale": true, "rescale_factor": 0.00392156862745098, "do_normalize": true, "do_pad": false,
    "do_convert_rgb": false})";
constexpr const char* kCropped =
    R"({"resample": 3, "do_center_crop": true, "do_convert_rgb": true})";
constexpr const char* kDetr =
    R"({"size": {"shortest_edge": 800, "longest_edge": 1333}, "do_pad": true})";

using enum PlainSize;

// clang-format off
constexpr Processor kProcessors[] = {
    {"vit", "vit vit_mae vit_msn swin swinv2 ijepa vision-encoder-decoder", Square, kHalves, "{}"},
    {"deit", "deit", Square, kHalves, R"({"resample": 3, "size": 256, "do_center_crop": true})"},
    {"beit", "beit data2vec-vision", Square, kHalves, R"({"resample": 3})"},
    {"clip", "clip", ShortSide, kClip, kCropped},
    {"bit", "bit dinov2 focalnet hiera", ShortSide, kClip, kCropped},
    {"siglip", "siglip", ShortSide, kHalves, R"({"resample": 3, "size": {"height": 224, "width": 224}, "do_convert_rgb": true})"},
    {"blip", "blip blip-2", Square, kClip, R"({"resample": 3, "size": 384, "do_convert_rgb": true})"},
    {"convnext", "convnext convnextv2 resnet regnet cvt", ShortSide, kHalves, R"({"resample": 3, "size": 384, "crop_pct": 0.875})", Sizer::ConvNext},
    {"mobilenetv2", "mobilenet_v2", ShortSide, kHalves, R"({"size": 256, "do_center_crop": true})"},
    {"segformer", "segformer", Square, kImageNet, R"({"size": 512})"},
    {"detr", "detr", ShortSide, kImageNet, kDetr, Sizer::Detr},
    {"rtdetr", "rt_detr rt_detr_v2", ShortSide, kImageNet, R"({"size": {"height": 640, "width": 640}, "do_normalize": false})", Sizer::Detr},
    {"sam", "sam", LongSide, kImageNet, R"({"size": 1024, "do_pad": true, "pad_size": {"height": 1024, "width": 1024}, "do_convert_rgb": true})"},
};
// clang-format on

std::string textAt(const Json& json, const char* key) {
    return json.is_object() && json.contains(key) && json[key].is_string()
               ? json[key].get<std::string>()
               : "";
}

const Processor& processorOf(const Json& file, const std::function<Json()>& modelConfig) {
    std::string given = textAt(file, "image_processor_type");
    given = given.empty() ? textAt(file, "feature_extractor_type") : given;
    std::string name = lowerCase(given);
    for (const std::string_view ending : {"fast", "pil", "imageprocessor", "featureextractor"})
        name.resize(name.size() - (name.ends_with(ending) ? ending.size() : 0));
    const std::string model = given.empty() ? textAt(modelConfig(), "model_type") : "";
    if (given.empty() && model.empty())
        refuse("image_processor_type",
               "it is missing, and no config.json beside the file names a model_type");
    std::vector<std::string_view> known;
    for (const Processor& processor : kProcessors) {
        const std::vector<std::string_view> models = splitAny(processor.models, " ");
        if (processor.name == name || contains(models, model))
            return processor;
        known.push_back(processor.name);
    }
    refuse(given.empty() ? "model_type" : "image_processor_type",
           fmt::format("{} is not a processor that Warplens knows, which are those of {}. Write "
                       "its steps as pipeline text",
                       printable(given + model), fmt::join(known, ", ")));
}

/// A file's settings over its processor's defaults.
class Preprocessor {
public:
    Preprocessor(const Json& file, const std::function<Json()>& modelConfig)
        : m_processor(processorOf(file, modelConfig)), m_settings(Json::parse(kUsualSettings)),
          m_usesPillow(textAt(file, "image_processor_type").ends_with("Pil")) {
        m_settings["image_mean"] = Json::parse(m_processor.statistics.mean);
        m_settings["image_std"] = Json::parse(m_processor.statistics.deviation);
        m_settings.update(Json::parse(m_processor.defaults));
        for (const auto& entry : file.items()) {
            if (!entry.value().is_null())
                m_settings[entry.key()] = entry.value();
        }
    }

    [[nodiscard]] std::string text() const {
        std::vector<std::string> stages;
        if (isOn("do_convert_rgb"))
            stages.emplace_back("channels rgb");
        if (isOn("do_resize"))
            stages.push_back(resizing());
        if (isOn("do_center_crop"))
            stages.push_back("center-crop " + sizeAt("crop_size") +
                             (m_usesPillow ? "" : " offset=truncate"));
        if (isOn("do_rescale") || isOn("do_normalize"))
            stages.push_back(normalising());
        // Without a size it pads to the largest of a batch, and so leaves one image as it is.
        if (isOn("do_pad") && m_settings.contains("pad_size"))
            stages.push_back("pad " + sizeAt("pad_size"));
        stages.emplace_back(isOn("do_rescale") || isOn("do_normalize") ? "to float32 nchw"
                                                                       : "to nchw");
        return fmt::to_string(fmt::join(stages, " | "));
    }

private:
    [[nodiscard]] bool isOn(const char* key) const {
        if (!m_settings.at(key).is_boolean())
            refuse(key, "it must be true or false");
        return m_settings.at(key);
    }

    static double numberOf(const Json& json, const char* key) {
        if (!json.is_number())
            refuse(key, "it must be a number");
        return json;
    }

    static std::string lengthOf(const Json& json, const char* key) {
        return formatExact(numberOf(json, key));
    }

    /// One number, [height, width], or an object with those names.
    [[nodiscard]] std::string sizeAt(const char* key) const {
        const Json& size = m_settings.at(key);
        if (size.is_array() && size.size() == 2)
            return lengthOf(size[1], key) + 'x' + lengthOf(size[0], key);
        if (size.is_object() && has(size, "height") && has(size, "width"))
            return lengthOf(size["width"], key) + 'x' + lengthOf(size["height"], key);
        if (!size.is_number())
            refuse(key, printable(size.dump()), " is not a kind of size that Warplens knows");
        return lengthOf(size, key) + 'x' + lengthOf(size, key);
    }

    static bool has(const Json& size, const char* key) {
        return size.contains(key) && !size[key].is_null();
    }

    [[nodiscard]] std::string like() const {
        constexpr std::array kPillows{"nearest", "lanczos", "bilinear",
                                      "bicubic", "box",     "hamming"};
        const double code = numberOf(m_settings.at("resample"), "resample");
        if (m_usesPillow && code >= 0 && code < kPillows.size())
            return fmt::format("pillow-{}", kPillows.at(static_cast<std::size_t>(code)));
        if (code != 0 && code != 1 && code != 2 && code != 3)
            refuse(
                "resample",
                "Warplens knows 0 to 3, which are nearest, Lanczos, bilinear and bicubic, and not ",
                formatExact(code));
        return code == 0
                   ? "torch-nearest-exact"
                   : fmt::format("torchvision-{}", kPillows.at(static_cast<std::size_t>(code)));
    }

    [[nodiscard]] std::string resizing() const {
        Json size = m_settings.at("size");
        if (size.is_number() && m_processor.plainSize != Square)
            size = {{m_processor.plainSize == ShortSide ? "shortest_edge" : "longest_edge", size}};
        if (m_processor.sizer == Sizer::Detr && m_settings.at("size").is_number())
            size["longest_edge"] = m_settings.value("max_size", Json(1333));
        if (!has(size, "shortest_edge"))
            return fmt::format("resize {} like={}",
                               has(size, "longest_edge")
                                   ? "long=" + lengthOf(size["longest_edge"], "size")
                                   : sizeAt("size"),
                               like());

        const double side = numberOf(size["shortest_edge"], "size");
        // From this size on, ConvNeXt's stretches the picture and crops nothing.
        constexpr double kLeastUncropped = 384;
        if (m_processor.sizer == Sizer::ConvNext && side >= kLeastUncropped)
            return fmt::format("resize {} like={}", side, like());
        if (m_processor.sizer == Sizer::ConvNext)
            return fmt::format("resize short={} like={} | center-crop {}",
                               std::trunc(side / numberOf(m_settings.at("crop_pct"), "crop_pct")),
                               like(), side);
        const std::string limit =
            has(size, "longest_edge")
                ? fmt::format(" max={} sizing=detr", lengthOf(size["longest_edge"], "size"))
                : "";
        return fmt::format("resize short={}{} like={}", side, limit, like());
    }

    [[nodiscard]] std::string numbersAt(const char* key) const {
        const Json& given = m_settings.at(key);
        std::vector<double> numbers;
        for (const Json& number : given.is_array() ? given : Json::array({given}))
            numbers.push_back(numberOf(number, key));
        return formatList(numbers);
    }

    [[nodiscard]] std::string normalising() const {
        std::string stage = "normalize";
        if (isOn("do_rescale"))
            stage +=
                " divide=" +
                formatNumber(1 / numberOf(m_settings.at("rescale_factor"), "rescale_factor"), 9);
        if (isOn("do_normalize"))
            stage +=
                fmt::format(" mean={} std={}", numbersAt("image_mean"), numbersAt("image_std"));
        return stage;
    }

    const Processor& m_processor;
    Json m_settings;
    bool m_usesPillow;
};

} // namespace

std::string preprocessorText(const Json& file, const std::function<Json()>& modelConfig) {
    // A processor_config.json holds the same under a key.
    const bool isNested = file.contains("image_processor") && file["image_processor"].is_object();
    return Preprocessor(isNested ? file["image_processor"] : file, modelConfig).text();
}

} // namespace warplens
