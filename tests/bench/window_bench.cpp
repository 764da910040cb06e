// Times the real window during a scripted drag of the matrix. docs/performance.md has the method.

#include "app/io/samples.h"
#include "app/io/write.h"
#include "gpu/pipeline/text.h"
#include "tests/support/scratch.h"
#include "ui/canvas/image_view.h"
#include "ui/model/qt_text.h"
#include "ui/shell/main_window.h"
#include "ui/stages/matrix_handles.h"
#include "ui/widgets/theme.h"

#include <QApplication>
#include <QMouseEvent>
#include <QProcess>

#include <deque>
#include <fstream>

namespace warplens::bench {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int kEdits = 300;
constexpr int kMsBetweenEdits = 16;
constexpr std::string_view kLaterStages =
    "letterbox 640x640 | channels reverse | normalize divide=255 | to float16 nchw";

double nowMs() {
    return std::chrono::duration<double, std::milli>(Clock::now().time_since_epoch()).count();
}

double peakMemoryBytes() {
    std::ifstream status("/proc/self/status");
    double kibibytes = 0;
    for (std::string word; status >> word;) {
        if (word == "VmHWM:")
            status >> kibibytes;
    }
    return kibibytes * 1024;
}

template <class Condition>
void runUntil(const Condition& done) {
    while (!done())
        QApplication::processEvents(QEventLoop::WaitForMoreEvents);
}

class Drag : public QObject {
public:
    Drag(const Path& file, double launchedMs) : m_window(m_backends, {{file}, {}, false}) {
        m_heartbeat.setTimerType(Qt::PreciseTimer);
        connect(&m_heartbeat, &QTimer::timeout, this, [this] {
            m_longestStallMs =
                std::max(m_longestStallMs, nowMs() - std::exchange(m_lastBeatMs, nowMs()));
        });
        m_heartbeat.start(1);
        connect(view("source"), &ui::ImageView::painted, this, [=, this] {
            if (m_firstSourceMs == 0 && view("source")->picture())
                m_firstSourceMs = nowMs() - launchedMs;
        });
        connect(view("first"), &ui::ImageView::painted, this, [=, this] { notePaint(launchedMs); });
        m_window.resize(1920, 1080);
        m_window.show();
    }

    /// Prints one row, and returns whether it meets the targets.
    bool run(const QString& name, bool hasLaterStages) {
        runUntil([&] { return m_firstOutputMs > 0; });
        if (hasLaterStages)
            addLaterStages();
        // From here on, so that the first sweep and the one after the drag both count.
        m_longestStallMs = 0;
        m_lastBeatMs = nowMs();
        runUntil([&] { return m_window.model().complete(); });
        const Revision before = m_window.model().results().revision;
        dragTheHandle();
        if (m_window.model().results().revision < before + kEdits / 2)
            refuse("drag", "it missed the handle");
        runUntil([&] { return m_waiting.empty() && m_window.model().complete(); });

        std::sort(m_latenciesMs.begin(), m_latenciesMs.end());
        const double p95 = m_latenciesMs[m_latenciesMs.size() * 95 / 100];
        const double gigabytes = peakMemoryBytes() / 1e9;
        const Backend& backend = *m_window.model().results().sides[0]->backend;
        std::printf("%-12s %6zu %7.1f %7.1f %7.1f %8.2f %8.0f %8.0f  %s\n", qPrintable(name),
                    m_window.model().workspace().document().pipeline.size(),
                    m_latenciesMs[m_latenciesMs.size() / 2], p95, m_longestStallMs, gigabytes,
                    m_firstSourceMs, m_firstOutputMs, backend.device().c_str());
        const bool onGpu = backend.kind() == BackendKind::Cuda;
        return p95 <= (onGpu ? 16 : 25) && m_longestStallMs <= (onGpu ? 30 : 50) &&
               gigabytes <= 1.2 && m_firstSourceMs <= (onGpu ? 1500 : 1000);
    }

private:
    ui::ImageView* view(const char* name) { return m_window.findChild<ui::ImageView*>(name); }

    void addLaterStages() {
        m_window.model().workspace().setShowsEnd(true);
        m_window.model().workspace().edit("Add stages", [](Document& document) {
            for (const Stage& stage : parsePipeline(kLaterStages))
                document.pipeline.push_back(stage);
        });
        m_window.model().workspace().choose({});
    }

    /// An edit counts as painted when a picture of it, or of a later one, is.
    void notePaint(double launchedMs) {
        const auto& shown = m_window.model().results().sides[0];
        if (shown && m_firstOutputMs == 0)
            m_firstOutputMs = nowMs() - launchedMs;
        for (; !m_waiting.empty() && m_waiting.front().first <= shown->revision;
             m_waiting.pop_front())
            m_latenciesMs.push_back(nowMs() - m_waiting.front().second);
    }

    void dragTheHandle() {
        ui::ImageView& source = *view("source");
        const Warp warp = *m_window.model().job()->steps().front().as<Warp>();
        const QPointF start = source.toWidget(warp.outputToSource(
            ui::MatrixHandles::anchorOf(ui::MatrixHandles::kTurn, warp.outputSize)));
        const auto send = [&](QEvent::Type type, QPointF at, Qt::MouseButtons held) {
            QMouseEvent event(type, at, at,
                              type == QEvent::MouseMove ? Qt::NoButton : Qt::LeftButton, held, {});
            QApplication::sendEvent(&source, &event);
        };
        send(QEvent::MouseButtonPress, start, Qt::LeftButton);
        const double beginMs = nowMs();
        for (int edit = 1; edit <= kEdits; ++edit) {
            // Timed from when the mouse moved, however late the window gets to it.
            const double dueMs = beginMs + edit * kMsBetweenEdits;
            runUntil([&] { return nowMs() >= dueMs; });
            const double angle = edit * 0.04;
            send(QEvent::MouseMove, start + 60 * QPointF(std::cos(angle) - 1, std::sin(angle)),
                 Qt::LeftButton);
            m_waiting.emplace_back(m_window.model().results().revision, dueMs);
        }
        send(QEvent::MouseButtonRelease, start, Qt::NoButton);
    }

    Backends m_backends;
    QTimer m_heartbeat;
    double m_lastBeatMs = 0;
    double m_longestStallMs = 0;
    double m_firstSourceMs = 0;
    double m_firstOutputMs = 0;
    std::deque<std::pair<Revision, double>> m_waiting;
    std::vector<double> m_latenciesMs;
    ui::MainWindow m_window;
};

/// The test chart, enlarged and repeated.
void writeLargeImage(const Path& path, Size size) {
    Tensor pixels(PixelType::U8, Shape{1, 3}.withSize(size), Packing::Interleaved);
    makeBackend(BackendKind::Cpu)
        ->run(makeSample(Sample::Chart).pixels,
              Warp{Affine::scaling(0.3, 0.3), size, Interpolation::Bilinear, WarpPadding::Wrap},
              Region::whole(size), pixels.mutableView());
    writeImage(path, Image::of(pixels), Overwrite::Refuse);
}

/// Each image gets a process of its own, so that its start and its peak memory are its own.
int runAll(const char* program) {
    const test::Scratch folder;
    writeLargeImage(folder / "8MP.jpg", {3840, 2160});
    writeLargeImage(folder / "100MP.npy", {12000, 8400});
    writeLargeImage(folder / "100MP.jpg", {12000, 8400});
    std::printf("%-12s %6s %7s %7s %7s %8s %8s %8s\n", "ms", "stages", "median", "95th", "stall",
                "peak GB", "source", "output");
    std::fflush(stdout);
    int worst = 0;
    for (const std::string& file : {std::string("sample:chart"), folder / "8MP.jpg",
                                    folder / "100MP.npy", folder / "100MP.jpg"}) {
        for (const char* stages : {"warp", "pipeline"}) {
            const QStringList arguments{ui::toQt(file), QString::number(nowMs(), 'f'), stages};
            worst |= QProcess::execute(program, arguments) == 0 ? 0 : 1;
        }
    }
    return worst;
}

} // namespace
} // namespace warplens::bench

int main(int argc, char** argv) {
    using namespace warplens;
    try {
        if (argc < 4)
            return bench::runAll(argv[0]);
        const Path file = argv[1];
        const double launchedMs = QString(argv[2]).toDouble();
        const QApplication application(argc, argv);
        ui::applyTheme(ui::Theme::Light);
        const bool hasLaterStages = std::string_view(argv[3]) == "pipeline";
        return bench::Drag(file, launchedMs).run(ui::pathText(file.filename()), hasLaterStages) ? 0
                                                                                                : 1;
    } catch (...) {
        std::fprintf(stderr, "%s\n", currentError().what());
        return 2;
    }
}
