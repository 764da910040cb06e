#include "app/engine/engine.h"

#include "gpu/core/parallel.h"

#include <tuple>
#include <utility>

namespace warplens {
namespace {

/// 32 MB, and finer than any screen.
constexpr Index kOverviewCells = 4 << 20;

bool showsSameSource(const PreviewRequest& a, const PreviewRequest& b) {
    return &a.input->source() == &b.input->source() && a.input->steps() == b.input->steps() &&
           a.item == b.item && a.sourceRegion == b.sourceRegion && a.display == b.display &&
           a.montageRoom == b.montageRoom;
}

/// Boxes, labels and points lie over the pictures, and change no pixel.
bool comparesTheSame(const PreviewRequest& a, const PreviewRequest& b) {
    const auto deciding = [](const PreviewRequest& request) {
        const Document& document = request.comparison->document();
        return std::tie(document.source, document.pipeline, document.sides, document.tolerance);
    };
    // A pan or a zoom keeps the comparison itself, and then no stage need be compared.
    return a.item == b.item && (a.comparison == b.comparison || deciding(a) == deciding(b));
}

} // namespace

Engine::Engine(Backends& backends, std::function<void()> onChange)
    : m_backends(backends), m_onChange(std::move(onChange)) {
    // Threads inherit their maker's niceness, so a background lane must not start the pool.
    parallelFor(2, 1, [](Index, Index) {});
}

void Engine::request(const PreviewRequest& request) {
    std::unique_lock lock(m_mutex);
    const SharedPreview previous = m_newest;
    if (previous && previous->request() == request)
        return;
    const bool edited = !previous || !comparesTheSame(previous->request(), request);
    if (edited) {
        ++m_results.revision;
        m_results.sweep.reset();
        m_results.sweepProgress = 0;
        m_results.failure.clear();
    }
    const auto preview = std::make_shared<Preview>(request, m_results.revision, m_backends);
    m_newest = preview;
    if (!request.outputRegion.empty())
        startSides(preview);
    lock.unlock();

    if (!request.sourceRegion.empty() &&
        !(previous && showsSameSource(previous->request(), request)))
        post(m_sourceLane, preview, [this, preview] {
            const auto picture = preview->source();
            publish([&](Results& results) { results.source = picture; });
        });
    startProbe(preview);
    if (edited)
        post(m_sweepLane, preview, [this, preview] { runSweep(preview); });
}

void Engine::probe(const ProbeRequest& request) {
    if (std::exchange(m_probe, request) == request)
        return;
    const std::scoped_lock lock(m_mutex);
    if (m_newest)
        startProbe(m_newest);
}

Results Engine::results() const {
    const std::scoped_lock lock(m_mutex);
    return m_results;
}

bool Engine::idle() const {
    // The sweep's first, as its last act is to post to another.
    return m_sweepLane.idle() && m_diffLane.idle() && m_firstSideLane.idle() &&
           m_sourceLane.idle() && m_variantLane.idle() && m_probeLane.idle();
}

void Engine::startSides(const SharedPreview& preview) {
    post(m_firstSideLane, preview, [this, preview] {
        const auto side = preview->side(0);
        publish([&](Results& results) { results.sides[0] = side; });
    });
    startDiff(preview);
    if (!preview->request().variants.empty())
        post(m_variantLane, preview, [this, preview] {
            const auto variants = preview->variants();
            publish([&](Results& results) { results.variants = variants; });
        });
}

void Engine::startDiff(const SharedPreview& preview) {
    post(m_diffLane, preview, [this, preview] {
        const auto side = preview->side(1);
        std::shared_ptr<const Sweep> finished;
        publish([&](Results& results) {
            results.sides[1] = side;
            if (results.revision == preview->revision())
                finished = results.sweep;
        });
        const auto diff = preview->diff(finished.get());
        publish([&](Results& results) { results.diff = diff; });
        reportBackends();
    });
}

void Engine::startProbe(const SharedPreview& preview) {
    post(m_probeLane, preview, [this, preview, wanted = m_probe] {
        const PreviewRequest& request = preview->request();
        const Comparison& comparison = *request.comparison;
        const Shape& shape = comparison.job().outputShape();
        const Region& line = wanted.line;
        std::shared_ptr<const PixelProbe> probe;
        std::shared_ptr<const LineProfile> profile;
        if (wanted.pixel && shape.size().contains(*wanted.pixel))
            probe = std::make_shared<const PixelProbe>(probePixel(comparison, *request.input,
                                                                  m_backends, *wanted.pixel,
                                                                  request.item, request.display));
        if (!line.empty() &&
            shape.size().contains({line.pixelX(line.width - 1), line.pixelY(line.height - 1)}))
            profile = std::make_shared<const LineProfile>(
                profileLine(comparison, m_backends, line, request.item,
                            std::min(request.display.channel.value_or(0), shape.channels - 1)));
        publish([&](Results& results) {
            results.probe = probe;
            results.profile = profile;
        });
    });
}

void Engine::runSweep(const SharedPreview& preview) {
    using namespace std::chrono_literals;
    const auto stopIfEdited = [&] {
        if (m_sweepLane.superseded())
            cancelWork();
    };
    for (auto waited = 0ms; waited < kSweepDelay; waited += 10ms) {
        std::this_thread::sleep_for(10ms);
        stopIfEdited();
    }
    const PreviewRequest& request = preview->request();
    const auto finished = std::make_shared<const Sweep>(
        sweep(*request.comparison, m_backends, {kOverviewCells, request.item, true, true},
              [&](double share) {
                  stopIfEdited();
                  publish([&](Results& results) {
                      if (results.revision == preview->revision())
                          results.sweepProgress = share;
                  });
              }));
    publish([&](Results& results) {
        if (results.revision != preview->revision())
            return;
        results.sweep = finished;
        // Under the lock, so that it cannot replace the task of a newer request.
        if (!m_newest->request().outputRegion.empty())
            startDiff(m_newest);
    });
    reportBackends();
}

void Engine::post(Lane& lane, const SharedPreview& preview, std::function<void()> work) {
    lane.post([this, revision = preview->revision(), work = std::move(work)] {
        try {
            m_backends.withFallback(work);
        } catch (...) {
            const Error error = currentError();
            publish([&](Results& results) {
                if (error.kind() != ErrorKind::Cancelled && results.revision == revision)
                    results.failure = error.what();
            });
        }
    });
}

void Engine::publish(const std::function<void(Results&)>& change) {
    {
        const std::scoped_lock lock(m_mutex);
        change(m_results);
    }
    m_onChange();
}

void Engine::reportBackends() {
    BackendReport report{{}, m_backends.gpuRetired()};
    for (const auto& [kind, name] : Names<BackendKind>::all)
        report.problems[static_cast<int>(kind)] = m_backends.whyUnavailable(kind);
    publish([&](Results& results) {
        if (!results.backends || *results.backends != report)
            results.backends = std::make_shared<const BackendReport>(report);
    });
}

} // namespace warplens
