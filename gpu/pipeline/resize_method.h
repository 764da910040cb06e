// The settings that say how a resize or a letterbox computes, whatever its size.
#pragma once

#include "gpu/pipeline/setting.h"

namespace warplens {

/// What Pillow does with the last of two or four 8-bit channels.
enum class AlphaUse { Multiplied, Plain };

template <>
struct Names<AlphaUse> {
    static constexpr Named<AlphaUse> all[] = {{AlphaUse::Multiplied, "multiplied"},
                                              {AlphaUse::Plain, "plain"}};
};

struct ResizeMethod {
    /// A row of the catalogue.
    std::string like = "opencv-linear";
    ResizeOptions options{};
    AlphaUse alpha = AlphaUse::Multiplied;
    Rounding rounding = Rounding::Round;
    bool operator==(const ResizeMethod&) const = default;

    /// `otherName` is one more that `like` may be.
    Settings settings(std::string_view otherName = {});
    /// Also drops the settings that the new one does not have.
    void setLike(std::string_view name);
    /// Adds the resize alone. The caller puts `Lowering::blend` around it.
    void addResize(Lowering& lowering, Size to, std::optional<Point> factor = {}) const;
};

} // namespace warplens
