#include "gpu/pipeline/presets.h"

#include "gpu/core/number_text.h"
#include "gpu/pipeline/setting.h"

#include <algorithm>

namespace warplens {
namespace {

Index sideOf(const std::string& text) {
    const Size size = parseSize(text, "size");
    if (size.width != size.height)
        refuse("size", "it takes the side of a square, such as 224, and not ", size);
    return size.width;
}

std::string yolo(const std::string& size) {
    return concat("letterbox ", parseSize(size, "size"),
                  " | normalize divide=255 | to float32 nchw");
}

std::string imageNet(const std::string& size) {
    // The crop keeps 224 of 256 pixels. Rounding to the nearest gives Inception v3's 342 for 299.
    return concat("resize short=", (sideOf(size) * 8 + 3) / 7,
                  " like=pillow-bilinear | center-crop ", sideOf(size),
                  " offset=round | normalize divide=255 mean=0.485,0.456,0.406 "
                  "std=0.229,0.224,0.225 | to float32 nchw");
}

std::string clip(const std::string& size) {
    return concat("resize short=", sideOf(size), " like=pillow-bicubic | center-crop ",
                  sideOf(size),
                  " offset=round | normalize divide=255 mean=0.48145466,0.4578275,0.40821073 "
                  "std=0.26862954,0.26130258,0.27577711 | to float32 nchw");
}

constexpr Preset kPresets[] = {{"yolo", "Ultralytics' letterbox, divided by 255", "640x640", yolo},
                               {"imagenet", "torchvision's classifiers", "224", imageNet},
                               {"clip", "OpenAI's CLIP", "224", clip}};

/// `like=` also takes the two letterboxes' names, which make a resize a letterbox that fills with
/// 0.
Sentence withLetterboxNames(Sentence words) {
    const auto named = [&](std::string_view name) {
        return std::find_if(words.begin(), words.end(),
                            [&](const Word& word) { return plainWord(word.name) == name; });
    };
    const auto like = named("like");
    if (like == words.end() || !plainWord(like->value).starts_with("letterbox-"))
        return words;
    if (plainWord(like->value) == "letterbox-pad")
        like->value = "opencv-linear";
    if (plainWord(words.front().value) == "resize") {
        words.front().value = "letterbox";
        if (named("fill") == words.end())
            words.push_back({"fill", "0"});
    }
    return words;
}

} // namespace

std::span<const Preset> presets() {
    return kPresets;
}

std::vector<Sentence> expandPreset(const Sentence& words) {
    for (const Preset& preset : kPresets) {
        if (plainWord(words.front().value) != preset.name)
            continue;
        const bool hasSize = words.size() > 1 && words[1].name.empty();
        std::vector<Sentence> stages = splitPipelineText(
            preset.expand(hasSize ? words[1].value : std::string(preset.usualSize)));
        Sentence& first = stages.front();
        for (auto word = words.begin() + (hasSize ? 2 : 1); word != words.end(); ++word) {
            std::erase_if(first, [&](const Word& own) {
                return !own.name.empty() && own.name == plainWord(word->name);
            });
            first.push_back(*word);
        }
        first = withLetterboxNames(first);
        return stages;
    }
    return {withLetterboxNames(words)};
}

} // namespace warplens
