// Keeps the pictures up to date with the edits, off the thread that makes them.
//
// Each kind of result has a lane, so a slow one never holds up a quick one: the first side's
// picture does not wait for the reference, nor the source for the GPU to start. Tasks capture
// immutable values, and the only shared state is the Results, behind one mutex.
#pragma once

#include "app/engine/lane.h"
#include "app/engine/preview.h"

#include <chrono>

namespace warplens {

class Engine {
public:
    /// How long edits must pause before every pixel is compared.
    static constexpr std::chrono::milliseconds kSweepDelay{150};

    /// `onChange` is called from the lanes, whenever `results` has something new.
    Engine(Backends& backends, std::function<void()> onChange);

    /// These return at once. Call them from one thread.
    void request(const PreviewRequest& request);
    void probe(const ProbeRequest& request);

    [[nodiscard]] Results results() const;
    /// Whether everything that was asked for is in `results`.
    [[nodiscard]] bool idle() const;

private:
    using SharedPreview = std::shared_ptr<Preview>;

    void startSides(const SharedPreview& preview);
    void startDiff(const SharedPreview& preview);
    void startProbe(const SharedPreview& preview);
    void runSweep(const SharedPreview& preview);

    /// Posts `work`, and turns its exception into a failure of the preview's revision.
    void post(Lane& lane, const SharedPreview& preview, std::function<void()> work);
    void publish(const std::function<void(Results&)>& change);
    void reportBackends();

    Backends& m_backends;
    std::function<void()> m_onChange;
    ProbeRequest m_probe;

    mutable std::mutex m_mutex;
    Results m_results;
    SharedPreview m_newest;

    // Lanes close from the bottom up, and one may post only to those above it.
    Lane m_sourceLane;
    Lane m_firstSideLane;
    Lane m_diffLane{Lane::Urgency::BesideForeground};
    Lane m_variantLane;
    // Every edit has it run the reference along the profile's line.
    Lane m_probeLane{Lane::Urgency::BesideForeground};
    Lane m_sweepLane{Lane::Urgency::Background};
};

} // namespace warplens
