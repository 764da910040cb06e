#pragma once

#include "gpu/core/number_text.h"
#include "gpu/core/validate.h"
#include "gpu/pipeline/resize_method.h"
#include "gpu/pipeline/setting.h"

#include <algorithm>
#include <cmath>

namespace warplens {

/// Whose rule finds the size from `short` and `max`.
enum class Sizing { Torchvision, Detr };

template <>
struct Names<Sizing> {
    static constexpr Named<Sizing> all[] = {{Sizing::Torchvision, "torchvision"},
                                            {Sizing::Detr, "detr"}};
};

} // namespace warplens

namespace warplens::stage {

/// At most one of `shortSide`, `longSide` and `scale` is set, and then it takes the place of
/// `size`.
struct Resize {
    static constexpr std::string_view kName = "resize";
    static constexpr std::string_view kSummary = "Resize as a library does";

    TargetSize size{Size{224, 224}};
    ResizeMethod method{};
    std::optional<Index> shortSide{};
    std::optional<Index> mostLongSide{};
    Sizing sizing = Sizing::Torchvision;
    std::optional<Index> longSide{};
    std::optional<Point> scale{};
    bool operator==(const Resize&) const = default;

    Settings settings() {
        const auto sizeText = [this] { return shortSide || longSide || scale ? "" : textOf(size); };
        const auto readSize = [this](std::string_view text) {
            Resize fresh{.method = method};
            readInto(fresh.size, text, "size");
            *this = fresh;
        };
        Settings all{
            Setting{"size", "Width and height, such as 640x480", sizeText, readSize}.bare(),
            setting("short", shortSide, "In place of a size: bring the shorter side to this")
                .then([this] { keepOnly(&Resize::shortSide); }),
            setting("max", mostLongSide, "The most that the longer side may then be")
                .onlyIf(shortSide.has_value(), "short="),
            setting("sizing", sizing, "Whose roundings apply once the longer side is too long")
                .onlyIf(shortSide.has_value(), "short="),
            setting("long", longSide, "In place of a size: bring the longer side to this")
                .then([this] { keepOnly(&Resize::longSide); }),
            {"scale",
             "In place of a size: a factor such as 0.5, or 0.5x0.25 for x and y. It samples at "
             "exactly its inverse.",
             [this] { return scaleText(); }, [this](std::string_view text) { readScale(text); }}};
        for (Setting& more : method.settings())
            all.push_back(std::move(more));
        return all;
    }

    void lower(Lowering& lowering) const {
        const Size input = lowering.size();
        const Size to = shortSide  ? byShortSide(input, *shortSide)
                        : longSide ? byLongSide(input, *longSide)
                        : scale    ? byScale(input, *scale)
                                   : lowering.resolve(size);
        lowering.blend(method.rounding, [&] { method.addResize(lowering, to, scale); });
    }

private:
    template <class Value>
    void keepOnly(std::optional<Value> Resize::*chosen) {
        Resize fresh{.method = method};
        fresh.*chosen = this->*chosen;
        if (fresh.shortSide) {
            fresh.mostLongSide = mostLongSide;
            fresh.sizing = sizing;
        }
        if (fresh.*chosen || !(shortSide || longSide || scale))
            *this = fresh;
    }

    [[nodiscard]] std::string scaleText() const {
        return !scale ? ""
                      : textOf(scale->x) + (scale->x == scale->y ? "" : 'x' + textOf(scale->y));
    }

    void readScale(std::string_view text) {
        const std::string plain = plainText(text);
        const std::vector<std::string_view> parts = splitAny(plain, "xX");
        std::optional<Point> read;
        if (!text.empty()) {
            const auto factor = [&](std::size_t part) {
                return parseNumber(part < parts.size() ? parts[part] : text, "scale");
            };
            read = {factor(0), factor(parts.size() - 1)};
            if (parts.size() > 2 || !(read->x > 0 && read->y > 0 && read->x + read->y < 1e9))
                refuse("scale", '"', printable(text),
                       "\" is not a factor above 0, or two as in 0.5x0.25");
        }
        scale = read;
        keepOnly(&Resize::scale);
    }

    [[nodiscard]] Size byShortSide(Size input, Index wanted) const {
        const auto shorter = static_cast<double>(std::min(input.width, input.height));
        const auto longer = static_cast<double>(std::max(input.width, input.height));
        const auto most = static_cast<double>(mostLongSide.value_or(kMaxSide * kMaxSide));
        auto newShort = static_cast<double>(wanted);
        double newLong = std::trunc(newShort * longer / shorter);
        if (sizing == Sizing::Detr && longer / shorter * newShort > most) {
            const double unrounded = most * shorter / longer;
            newShort = std::nearbyint(unrounded);
            newLong = newShort == shorter ? longer : std::trunc(unrounded * longer / shorter);
        } else if (newLong > most) {
            newShort = std::trunc(most * newShort / newLong);
            newLong = most;
        }
        const Size upright{static_cast<Index>(newShort), static_cast<Index>(newLong)};
        return input.width <= input.height ? upright : Size{upright.height, upright.width};
    }

    static Size byLongSide(Size input, Index wanted) {
        const double factor =
            static_cast<double>(wanted) / static_cast<double>(std::max(input.width, input.height));
        const auto scaled = [&](Index length) {
            return static_cast<Index>(std::floor(static_cast<double>(length) * factor + 0.5));
        };
        return {scaled(input.width), scaled(input.height)};
    }

    [[nodiscard]] Size byScale(Size input, Point factor) const {
        const Library library = resizeNamed(method.like).library;
        const auto scaled = [&](Index length, double by) {
            if (library == Library::Onnx)
                return static_cast<Index>(static_cast<float>(length) * static_cast<float>(by));
            const double exact = static_cast<double>(length) * by;
            return static_cast<Index>(library == Library::Torch ? exact : std::nearbyint(exact));
        };
        return {scaled(input.width, factor.x), scaled(input.height, factor.y)};
    }
};

} // namespace warplens::stage
