// Everything that decides a result, as a small value that can be copied and compared.
#pragma once

#include "app/document/code_settings.h"
#include "app/document/input_file.h"
#include "app/document/overrides.h"
#include "gpu/backend/backend.h"
#include "gpu/compare/tolerance.h"

namespace warplens {

/// One of the two results that are compared: what a backend or the user's code makes of the source,
/// or a file.
struct Side {
    BackendChoice backend{};
    Overrides overrides{};
    InputFile file{}; ///< if it has a path, this is shown instead of a computed result
    /// In place of the document's. For a file, it is applied to the file.
    std::optional<Pipeline> pipeline{};
    /// The user's code, which is meant to do what the other side does. A document never runs it.
    /// Whoever does compares a copy of the document, whose `file` is then the code's output.
    std::optional<CodeSettings> code{};
    /// In that copy, the audit's rule for the output.
    std::shared_ptr<const Tolerance> codeTolerance{};

    [[nodiscard]] bool isFile() const { return !file.path.empty(); }
    /// Whether it is only a backend, which runs the document's stages as they are.
    [[nodiscard]] bool isPlain() const { return *this == Side{backend}; }
    /// Makes it a file, or with none a computed side again. Its own stages were for the other.
    void setFile(const InputFile& other);
    void setCode(const CodeSettings& settings) { *this = {.backend = backend, .code = settings}; }
    bool operator==(const Side&) const = default;
};

constexpr double kDefaultMinAreaRatio = 0.1;

/// The labelled set that the source belongs to.
struct DatasetSettings {
    Path labels{}; ///< empty if there is none
    Path images{}; ///< by default they are looked for near the labels
    double minAreaRatio = kDefaultMinAreaRatio;
    bool operator==(const DatasetSettings&) const = default;
};

/// A detector's results for the pipeline's output, which are shown on the source.
struct DetectionSettings {
    Path file{}; ///< empty if there are none
    double minScore = 0;
    bool merges = true;
    bool operator==(const DetectionSettings&) const = default;
};

/// A place in a warp's input, and where in its output that should land.
struct PointPair {
    Point from{};
    Point to{};
    bool operator==(const PointPair&) const = default;
};

enum class FileRole { Source, Grid, Side };

struct Document {
    InputFile source{};
    Pipeline pipeline{};
    std::array<Side, 2> sides{Side{}, Side{.backend = BackendKind::Reference}};
    /// Absolute. By default each pixel is held to the pipeline's own bound.
    std::optional<double> tolerance{};
    DatasetSettings dataset{};
    DetectionSettings detections{};
    /// What a warp's matrix was last fitted to. The matrix alone decides the result.
    std::vector<PointPair> pointPairs{};
    /// The user has not said what was meant, and Warplens took the stages from a side's file. That
    /// the file agrees with them is then no pass.
    bool stagesAreGuessed = false;

    /// What a side runs on the source, with its overrides. For a file, it is the document's own.
    [[nodiscard]] Pipeline computedBy(int side) const;
    /// The same without the stages that are off.
    [[nodiscard]] Pipeline stagesInUse(int side) const;
    /// The document's own pipeline, and then those that its sides have.
    [[nodiscard]] std::vector<Pipeline*> pipelines();
    /// The side that is the user's code. There is at most one.
    [[nodiscard]] std::optional<int> codeSide() const;
    /// How a data set is cut: by the first slice, or else as SAHI does by default.
    [[nodiscard]] stage::Slice slicing() const;

    /// Calls `edit` for every file that is named.
    void editFiles(const std::function<void(InputFile&, FileRole)>& edit);
    [[nodiscard]] std::vector<InputFile> files() const;
    bool operator==(const Document&) const = default;
};

/// Forgets the stages that are off, so that a file of theirs need not be there.
void dropUnusedStages(Document& document);

/// For a batch whose shape leaves its axes in doubt, where asking is not called for: it is read as
/// nchw, which its description says.
InputFile loadChannelsFirstInDoubt(ReadOptions reading,
                                   const std::function<InputFile(const ReadOptions&)>& load);

/// Reads one of a document's files anew.
InputFile loadAgain(const InputFile& file, FileRole role);

/// Loads each file that the document names and has no pixels for.
void loadFiles(Document& document);

} // namespace warplens
