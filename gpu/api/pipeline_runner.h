#pragma once

#include "gpu/api/gpu_pipeline.h"

#include <map>
#include <mutex>

namespace warplens::api {

/// The library's Pipeline. It plans once for each kind of frame that it meets. Any number of
/// threads may use one at once.
class PipelineRunner {
public:
    explicit PipelineRunner(std::string_view text);

    [[nodiscard]] const Pipeline& stages() const { return m_stages; }
    /// The place of the stage that given matrices are for. Refuses a pipeline that cannot take
    /// them.
    [[nodiscard]] std::size_t warpStage() const;

    /// The items of several frames follow each other. `matrices` is how many there will be, if any.
    TensorFormat describe(std::span<const SourceFrame> frames, std::optional<Index> matrices);

    /// If the output is on a device, the work is only queued. Otherwise it is there on return.
    void run(std::span<const SourceFrame> frames, const std::optional<GivenMatrices>& matrices,
             const Array& output, const Target& target, bool waitsForUploads);

    /// The corner of each output item's tile, in the picture that the one slice stage cuts.
    std::vector<Pixel> origins(std::span<const SourceFrame> frames);

private:
    /// All that is kept for one kind of frame.
    struct Plans {
        Program program;
        std::optional<std::size_t> matrixStage;
        std::optional<BatchPlan> onHost{};
        std::map<int, std::shared_ptr<const LoadedPlan>> onDevice{};
        /// A graph reads its tables at every replay, so it must be kept.
        bool isCaptured = false;
    };
    /// A frame's plans, and its items of the output.
    struct Part {
        std::shared_ptr<Plans> plans;
        Index firstItem;
        Index items;
    };

    std::shared_ptr<Plans> plansFor(const TensorFormat& source, bool hasMatrices);
    std::vector<Part> partsOf(std::span<const SourceFrame> frames, std::optional<Index> matrices,
                              TensorFormat& output);
    [[nodiscard]] std::vector<Homography> outputToSource(const GivenMatrices& matrices,
                                                         std::span<const Part> parts) const;
    void runOnHost(BackendKind backend, const SourceFrame& frame, const Part& part,
                   std::span<const Homography> matrices, const MutableTensorView& output);
    void forgetOldPlans();

    Pipeline m_stages;
    std::mutex m_mutex;
    /// The most recently made is last.
    std::vector<std::shared_ptr<Plans>> m_plans;
};

} // namespace warplens::api
