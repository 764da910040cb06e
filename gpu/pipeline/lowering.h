#pragma once

#include "gpu/pipeline/program.h"

#include <functional>

namespace warplens {

/// A size, or else that of the pipeline's source.
struct TargetSize {
    std::optional<Size> size{};
    bool operator==(const TargetSize&) const = default;
};

/// What stages need to know of the source.
struct SourceFacts {
    TensorFormat format;
    /// What pads a tile if the stage does not say.
    Fill tileFill{kDefaultSliceFill};
};

/// Builds a program. Each stage adds its steps through this, and refuses an input that it does not
/// fit.
class Lowering {
public:
    explicit Lowering(SourceFacts source);

    /// What the next step reads.
    [[nodiscard]] const TensorFormat& input() const { return m_format; }
    [[nodiscard]] Size size() const { return m_format.shape.size(); }
    [[nodiscard]] Index channels() const { return m_format.shape.channels; }
    [[nodiscard]] PixelType sampledType() const { return sampledTypeOf(m_format.type); }
    [[nodiscard]] Size resolve(const TargetSize& target) const;
    [[nodiscard]] Fill usualTileFill() const;
    /// The fill as the input's type holds it.
    [[nodiscard]] Fill stored(const Fill& fill) const;

    void add(Step::Work work, const TensorFormat& result);
    void add(Step::Work work, Size size);
    void addWarp(const Warp& warp);
    /// The box may reach past the input.
    void crop(const Box& box, const Fill& fill);
    void changeValues(const ValueChange& change, NumberType type);
    /// Puts around the steps that `addSteps` adds whatever their rounding calls for.
    void blend(Rounding rounding, const std::function<void()>& addSteps);
    void setLayout(Layout layout);

    void endStage() { m_program.formats.push_back(m_format); }
    Program take() { return std::move(m_program); }

private:
    void convertIncidentally(NumberType type, Finish finish);

    SourceFacts m_source;
    TensorFormat m_format;
    Program m_program;
};

} // namespace warplens
