#pragma once

#include "app/document/job.h"

namespace warplens {

/// A side that is a file, seen through its own stages if it has any.
class FileSide {
public:
    /// The file is loaded.
    explicit FileSide(const Side& side);

    [[nodiscard]] const Shape& shape() const { return m_job.outputShape(); }
    [[nodiscard]] bool hasStages() const { return !m_job.steps().empty(); }
    /// What its values were last rounded to.
    [[nodiscard]] NumberType type() const;
    /// What storing the file may have lost of a value, as the stages scale it; 0 without stages.
    [[nodiscard]] double storingErrorAt(Index channel, double value) const;

    [[nodiscard]] Piece evaluate(const Region& region, Index item) const;
    /// All of it. The stages run once for this.
    [[nodiscard]] NumberView numbers() const;

private:
    /// The file's value is gain × the side's + bias.
    struct Scale {
        double gain = 1;
        double bias = 0;
    };
    struct Whole;

    [[nodiscard]] bool onlyShifts() const;

    SharedImage m_file;
    Job m_job;
    std::vector<Scale> m_scales;
    std::shared_ptr<Whole> m_whole;
};

} // namespace warplens
