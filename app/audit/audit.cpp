#include "app/audit/audit.h"

#include "app/audit/advice.h"
#include "app/audit/diagnosis.h"
#include "app/audit/examination.h"
#include "app/audit/pictures.h"
#include "app/audit/sampler_options.h"
#include "app/audit/sifting.h"
#include "app/audit/unlikeness.h"
#include "app/binding/vocabulary.h"
#include "app/explain/agreement.h"
#include "app/text/format.h"
#include "gpu/core/contains.h"
#include "gpu/core/number_text.h"
#include "gpu/core/parallel.h"
#include "gpu/pipeline/text.h"

#include <mutex>
#include <set>

namespace warplens::audit {
namespace {

constexpr Size kCameraSize{1920, 1080};
constexpr Size kFeatureSize{256, 192};
constexpr Index kSmallOutput = 20'000;

Task usualTask(const Request& request, Index channels) {
    if (request.meant.empty()) {
        const SharedImage source =
            request.source
                ? request.source
                : makePicture({PixelType::F32, channels, Layout::NCHW, {0, 1}}, kFeatureSize);
        return {source, {{withBentGrid({}, source->pixels.size(), source->pixels.shape().batch)}}};
    }
    if (request.source)
        return {request.source, request.meant};
    const auto* yuv = firstOn<stage::Yuv>(request.meant);
    return {makePicture({.channels = channels,
                         .layout = channels == 1 ? Layout::HW : Layout::HWC,
                         .yuv = yuv ? std::optional(yuv->format) : std::nullopt},
                        kCameraSize),
            request.meant};
}

bool hasWholeRatio(const Task& task) {
    const Affine matrix = task.outline().mapping.value_or(Homography{}).topRows();
    const double step = std::abs(matrix.m[0]) + std::abs(matrix.m[1]);
    return std::abs(step - std::round(step)) < 1e-9 && step > 0;
}

class Auditor {
public:
    Auditor(Subject& subject, const Request& request, const Task& own, const Progress& progress)
        : m_subject(subject), m_request(request), m_own(own), m_progress(progress),
          m_freedom(subject.freedom()) {}

    Report run() {
        const std::vector<Task> tasks =
            m_request.meant.empty()
                ? tasksOfEachOption(m_subject, m_own, m_report.notes, m_progress)
                : std::vector{m_own};
        for (const Task& task : tasks) {
            for (const Case& given :
                 casesFor(task, m_freedom, m_request.source && &task == tasks.data()))
                m_cases.push_back({given});
        }
        std::stable_sort(m_cases.begin(), m_cases.end(), [](const Tried& a, const Tried& b) {
            return a.given.task.pictureSize().area() < b.given.task.pictureSize().area();
        });
        examineCases();
        diagnoseCases();
        m_report.code = m_subject.description();
        m_report.findings = siftFindings(gatherFindings());
        noteRefusals();
        askAboutBuiltInSize();
        turnDoubtsIntoQuestions(m_report);
        noteMatrixDirection();
        if (m_report.code.ranOn == RanOn::Cuda && !hasFaultsOfMemory(m_report.findings))
            m_report.times = timeBoth(m_subject, m_own, m_progress);
        return m_report;
    }

private:
    struct Tried {
        Case given;
        Examination examination{};
        bool isSearched = false;
    };

    void examineCases() {
        // Each crash costs a new process, and on a GPU a new context.
        constexpr int kMostBreakdowns = 6;
        constexpr double kLargeCase = 100'000;
        int breakdowns = 0;
        double leastSecondsPerPixel = HUGE_VAL;
        for (Tried& tried : m_cases) {
            const auto start = std::chrono::steady_clock::now();
            const double share = 0.8 * m_report.cases++ / static_cast<double>(m_cases.size());
            m_progress(share);
            try {
                tried.examination = examine(m_subject, tried.given, m_request.isExact,
                                            [&](double) { m_progress(share); });
            } catch (const binding::OptionNotTaken& lack) {
                refuse("binding", "the code has no option for ", lack.option,
                       ", which the pipeline needs");
            }
            const double seconds =
                std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
            const Task& task = tried.given.task;
            const auto pixels = static_cast<double>(
                std::max(task.pictureSize().area(), task.outputShape().size().area()));
            // What the smaller cases' pace accounts for is slow emulation, and no hang.
            if (tried.examination.hitLimit && m_subject.description().followsThreads &&
                std::isfinite(leastSecondsPerPixel) &&
                leastSecondsPerPixel * pixels > seconds / 2 && pixels > kLargeCase) {
                tried.examination = {};
                --m_report.cases;
                m_report.notes.push_back(fmt::format(
                    "Sources from {} on were not tried, as emulating them passes the time limit.",
                    task.pictureSize()));
                break;
            }
            leastSecondsPerPixel = std::min(leastSecondsPerPixel, seconds / pixels);
            const std::vector<Finding>& found = tried.examination.findings;
            breakdowns += std::any_of(found.begin(), found.end(), [](const Finding& one) {
                return one.cause == "crash" || one.cause == "device-fault";
            });
            if (tried.examination.hitLimit || breakdowns == kMostBreakdowns)
                break;
        }
    }

    /// A search takes up to a second, so only some are made. Small outputs are the quickest. At a
    /// whole ratio, different mistakes give the same pixels, so those come last.
    void chooseSearches() {
        constexpr std::size_t kMostSmall = 6;
        constexpr std::size_t kMostLarge = 3;
        std::array<std::vector<Tried*>, 4> ranked;
        std::set<std::string> options;
        for (Tried& tried : m_cases) {
            const Task& task = tried.given.task;
            if (!tried.examination.differing || !isWorthSearching(task) ||
                (m_request.meant.empty() &&
                 !options.insert(optionsText(task.grid()->options)).second))
                continue;
            const Shape& output = task.outputShape();
            ranked[2 * hasWholeRatio(task) + (output.size().area() * output.batch > kSmallOutput)]
                .push_back(&tried);
        }
        const auto best = std::find_if(ranked.begin(), ranked.end(),
                                       [](const auto& all) { return !all.empty(); });
        if (best == ranked.end())
            return;
        // Spread from the smallest source to the largest, so that some enlarge and some shrink.
        const std::size_t count =
            std::min(best->size(), (best - ranked.begin()) % 2 == 0 ? kMostSmall : kMostLarge);
        for (std::size_t i = 0; i < count; ++i)
            (*best)[i * (best->size() - 1) / std::max<std::size_t>(count - 1, 1)]->isSearched =
                true;
    }

    void diagnoseCases() {
        chooseSearches();
        diagnoseWhere([](const Tried&) { return true; });
        // Several faults at once can defeat a search, except where the ratio is simple.
        const auto isUnexplained = [](const Tried& tried) {
            const std::vector<Finding>& found = tried.examination.findings;
            return !found.empty() && found.back().cause == kUnexplained;
        };
        if (m_request.meant.empty() ||
            std::none_of(m_cases.begin(), m_cases.end(),
                         [&](const Tried& one) { return one.isSearched && isUnexplained(one); }))
            return;
        diagnoseWhere([&](Tried& tried) {
            const Task& task = tried.given.task;
            const bool isSimple = hasWholeRatio(task) && isWorthSearching(task) &&
                                  task.pictureSize().area() < kSmallOutput;
            return isUnexplained(tried) && isSimple && !std::exchange(tried.isSearched, true);
        });
    }

    void diagnoseWhere(const std::function<bool(Tried&)>& isWanted) {
        std::mutex mutex;
        const Progress guarded = [&](double) {
            const std::lock_guard lock(mutex);
            m_progress(0.9);
        };
        parallelFor(std::ssize(m_cases), 1, [&](Index begin, Index end) {
            for (Tried& tried : std::span(m_cases).subspan(begin, end - begin)) {
                Examination& examination = tried.examination;
                if (!examination.differing || !isWanted(tried))
                    continue;
                const std::vector<Finding> found =
                    diagnose(tried.given.task, examination.differing, m_request.isExact,
                             tried.isSearched, guarded);
                examination.findings.insert(examination.findings.end(), found.begin(), found.end());
            }
        });
    }

    [[nodiscard]] std::vector<Finding> gatherFindings() const {
        std::vector<Finding> all;
        for (const Tried& tried : m_cases) {
            const Task& task = tried.given.task;
            for (Finding finding : tried.examination.findings) {
                finding.code = fixFor(finding.cause, task);
                if (finding.where.file.empty())
                    finding.where = likelyLineOf(finding, tried.examination.sites);
                if (m_request.meant.empty())
                    finding.text +=
                        fmt::format(" That is with {}.", optionsText(task.grid()->options));
                finding.sourceSize = task.pictureSize();
                finding.outputSize = task.outputShape().size();
                all.push_back(finding);
            }
        }
        return all;
    }

    /// Code may turn down a size that it was not made for. It may not turn down the meant one.
    void noteRefusals() {
        std::vector<const Tried*> refused;
        for (const Tried& tried : m_cases) {
            if (tried.examination.refusal)
                refused.push_back(&tried);
        }
        if (refused.empty())
            return;
        const Task& first = refused.front()->given.task;
        Finding finding = refused.front()->examination.refusal.value();
        finding.sourceSize = first.pictureSize();
        finding.outputSize = first.outputShape().size();
        finding.code = fixFor(finding.cause, first);
        const std::vector<std::string> causes = m_report.causes();
        if (m_subject.run(m_own, {.tracesMemory = false}, m_progress).output)
            m_report.notes.push_back(
                fmt::format("The code turns down {} of the cases, such as {} to {}. {}",
                            refused.size(), finding.sourceSize, finding.outputSize, finding.text));
        else if (!contains(causes, finding.cause))
            m_report.findings.insert(m_report.findings.begin(), finding);
    }

    void askAboutBuiltInSize() {
        if (m_request.source || m_report.code.isRecognised || m_report.findings.empty() ||
            variesSource(m_own, m_freedom) || m_cases.front().examination.hitLimit)
            return;
        m_report.findings.clear();
        m_report.questions.push_back(
            fmt::format("The code is not told the source's size, and does not work on {}. Which "
                        "size is it for? Give a source of that size.",
                        m_own.pictureSize()));
    }

    /// A matrix with a plain name is passed the way that works, which may not be the way its caller
    /// passes it.
    void noteMatrixDirection() {
        const auto* warp = firstOn<stage::Warp>(m_own.meant());
        for (const BoundParameter& one :
             warp ? m_report.code.parameters : std::vector<BoundParameter>{}) {
            const std::string other =
                warp->convention == Convention::Forward ? "_inverse" : "_forward";
            if (one.doubt != binding::Doubt::None && one.value.ends_with(other))
                m_report.notes.push_back(
                    fmt::format("{} was given the {} matrix, and the pipeline's is {}. If your "
                                "caller passes the pipeline's as it is, that is a fault.",
                                one.name, other.substr(1), nameOf(warp->convention)));
        }
    }

    Subject& m_subject;
    const Request& m_request;
    const Task& m_own;
    const Progress& m_progress;
    Freedom m_freedom;
    std::vector<Tried> m_cases;
    Report m_report;
};

} // namespace

Task bindTo(Subject& subject, const Request& request, const Progress& progress) {
    Task own = usualTask(request, 3);
    const double unlikeness = subject.bindTo(own, progress);
    // Nothing said that the code takes three channels, so it is not blamed for taking one or four.
    if (unlikeness >= kUnrecognised && !request.source && !own.outline().yuv &&
        !subject.freedom().channels) {
        for (const Index channels : {1, 4, 3}) {
            try {
                own = usualTask(request, channels);
            } catch (const Error&) {
                continue;
            }
            if (subject.bindTo(own, progress) < kUnrecognised)
                break;
        }
    }
    return request.meant.empty() ? withBuiltInOptions(subject, own, progress) : own;
}

Report audit(Subject& subject, const Request& request, const Task& own, const Progress& progress) {
    Report report = Auditor(subject, request, own, progress).run();
    if (const Index channels = own.source()->pixels.shape().channels;
        !request.source && channels != 3 && !own.outline().yuv)
        report.notes.push_back(fmt::format("The code takes {}, so the sources had that many.",
                                           countOf(channels, "channel")));
    return report;
}

} // namespace warplens::audit
