#include "app/audit/examination.h"

#include "app/audit/unlikeness.h"
#include "app/explain/agreement.h"
#include "app/explain/departures.h"
#include "app/text/format.h"
#include "gpu/core/number_text.h"

namespace warplens::audit {
namespace {

using Purpose = Case::Purpose;

/// Like the usual garbage, it is finite in every type, and it lies far from that.
constexpr std::uint8_t kOtherGarbage = 0xC3;
/// Below this many pixels, the values are too alike for their mean error to say anything.
constexpr Index kPixelsForBias = 600;

class Examiner {
public:
    Examiner(Subject& subject, const Case& given, bool isExact, const Progress& progress)
        : m_subject(subject), m_task(given.task), m_purpose(given.purpose), m_isExact(isExact),
          m_progress(progress) {}

    Examination run() {
        const Outcome outcome = m_subject.run(m_task, {}, m_progress);
        m_result = {outcome.faults, outcome.refusal, outcome.hitLimit(), nullptr, outcome.sites};
        if (!outcome.output || passes(*outcome.output) || has("race"))
            return m_result;
        if (!m_agreement.otherShape.empty() || !m_agreement.otherLayout.empty())
            add(m_agreement.otherShape.empty() ? "wrong-layout" : "size",
                m_agreement.otherShape + m_agreement.otherLayout);
        if (!m_agreement.otherShape.empty() || m_agreement.valuesPass(m_isExact))
            return m_result;

        ValuePairs values(m_task, *outcome.output);
        if (m_purpose == Purpose::Pitch || m_purpose == Purpose::Batch) {
            compareWithSimplerTask(values);
            return m_result;
        }
        if (outcome.unwrittenValue)
            excuseGarbage(values, outcome);
        excuseOverflow(values);
        excuseTies(values);
        if (SharedImage rest = values.output(); !passes(*rest))
            m_result.differing = std::move(rest);
        return m_result;
    }

private:
    bool passes(const Image& output) {
        m_agreement = explain::agreementOf(m_task.source(), m_task.meant(), output, hostBackend());
        if (std::min(m_task.pictureSize().area(), m_task.outputShape().size().area()) <
            kPixelsForBias)
            m_agreement.lean = 0;
        return m_agreement.passes(m_isExact);
    }

    [[nodiscard]] bool has(std::string_view cause) const {
        return std::any_of(m_result.findings.begin(), m_result.findings.end(),
                           [&](const Finding& one) { return one.cause == cause; });
    }
    void add(const std::string& cause, const std::string& text) {
        m_result.findings.push_back({cause, text});
    }

    [[nodiscard]] std::string whereText(const ValuePairs& values,
                                        const std::vector<Index>& places) const {
        const Shape& shape = m_task.outputShape();
        Box box{shape.width, shape.height, 0, 0};
        for (const Index place : places) {
            const Pixel at = values.positionOf(place).pixel;
            box = {std::min(box.x0, at.x), std::min(box.y0, at.y), std::max(box.x1, at.x),
                   std::max(box.y1, at.y)};
        }
        return fmt::format("{} of the {} values, within columns {} to {} and rows {} to {},",
                           formatCount(std::ssize(places)), formatCount(values.count()), box.x0,
                           box.x1, box.y0, box.y1);
    }

    /// A value that changes with the garbage was never written, or comes from outside a buffer.
    void excuseGarbage(ValuePairs& values, const Outcome& first) {
        const Outcome second = m_subject.run(m_task, {kOtherGarbage, false}, m_progress);
        if (!second.output)
            return;
        const Tensor other = asPlanarFloat(second.output->pixels);
        const float* again = other.view().values<float>();
        const std::vector<Index> unwritten = values.excuse([&](Index i) {
            return values.found(i) == first.unwrittenValue && again[i] == second.unwrittenValue;
        });
        const std::vector<Index> changing = values.excuse([&](Index i) {
            return values.found(i) != again[i] &&
                   !(std::isnan(again[i]) && std::isnan(values.found(i))) &&
                   !std::binary_search(unwritten.begin(), unwritten.end(), i);
        });
        if (!changing.empty() && !has("out-of-bounds-read") && addsToOutput(values)) {
            // A bare kernel's caller may well clear it.
            if (!first.sites.launch.empty())
                add("unwritten", "The code adds to what the output held, so it is right only if "
                                 "that was cleared first.");
            return;
        }
        // A GPU turns down a copy or a fill that is too long, and the code may stop at that error.
        const bool wasStopped =
            std::ssize(unwritten) == values.count() && has("out-of-bounds-write");
        if (!unwritten.empty() && !wasStopped)
            add("unwritten", whereText(values, unwritten) + " are never written.");
        if (!changing.empty() && !has("out-of-bounds-read"))
            add(first.sites.store.empty() ? "out-of-bounds-read" : "unwritten",
                whereText(values, changing) + " change with what lay in memory beforehand, so they "
                                              "come from memory that nothing wrote.");
    }

    /// Whether it is right on an output that holds zeros.
    bool addsToOutput(ValuePairs& values) {
        const Outcome cleared = m_subject.run(m_task, {0, false}, m_progress);
        if (!cleared.output || !passes(*cleared.output))
            return false;
        values.excuse([](Index) { return true; });
        return true;
    }

    void excuseOverflow(ValuePairs& values) {
        const Image& source = *m_task.source();
        if (source.storedType.isFloat() || m_task.outline().picksNearest())
            return;
        const double white = source.pixels.type() == PixelType::U8 ? 255 : 65535;
        const auto overflows = [&](Index i) {
            const double meant = values.unscaled(i, values.expected(i));
            const double found = values.unscaled(i, values.found(i));
            // It wraps round, or in floats it goes on past the end.
            const bool isOff =
                found < -1.5 || found > white + 1.5 || std::abs(found - meant) > white / 4;
            return isOff && (std::abs(meant) < 0.6 || std::abs(meant - white) < 0.6);
        };
        Index overflowing = 0;
        Index otherwiseFar = 0;
        for (Index i = 0; i < values.count(); ++i) {
            if (!values.isWrong(i))
                continue;
            const bool isFar = std::abs(values.unscaled(i, values.found(i)) -
                                        values.unscaled(i, values.expected(i))) > white / 16;
            overflows(i) ? ++overflowing : otherwiseFar += isFar;
        }
        if (overflowing >= 3 && overflowing > 20 * otherwiseFar)
            add("overflow",
                whereText(values, values.excuse(overflows)) +
                    " should be black or white, and run past that. They are not clamped.");
    }

    /// Which of two pixels is nearest hangs on the last bit, except in a case that was made to be
    /// exact.
    void excuseTies(ValuePairs& values) {
        constexpr double kHair = 2e-3;
        if (!m_task.outline().picksNearest())
            return;
        ValuePairs copy(m_task, *values.output());
        ValuePairs& excused = m_purpose == Purpose::Ties ? copy : values;
        for (const Point by :
             {Point{kHair, kHair}, {-kHair, -kHair}, {kHair, -kHair}, {-kHair, kHair}}) {
            const std::optional<Task> moved = nudged(m_task, by);
            if (!moved)
                return;
            const Tensor other = expectedOf(*moved);
            excused.excuse([&](Index i) {
                return excused.isWrong(i) &&
                       !excused.differ(i, excused.found(i), other.view().values<float>()[i]);
            });
        }
        if (m_purpose == Purpose::Ties && passes(*copy.output()) && !passes(*values.output())) {
            add("tie-rule", explain::tieRuleFinding().text);
            values.excuse([](Index) { return true; });
        }
    }

    /// Any other fault is in both outputs, and drops out.
    void compareWithSimplerTask(const ValuePairs& values) {
        const bool isBatch = m_purpose == Purpose::Batch;
        const Index parts = isBatch ? m_task.outputShape().batch : 1;
        for (Index part = 0; part < parts; ++part) {
            const Task simpler =
                isBatch ? itemOf(m_task, part) : Task(m_task.source(), m_task.meant());
            const Outcome outcome = m_subject.run(simpler, {}, m_progress);
            if (!outcome.output || !outcome.faults.empty() ||
                outcome.output->pixels.shape() != simpler.outputShape())
                return;
            const Tensor alone = asPlanarFloat(outcome.output->pixels);
            const Index count = alone.shape().values();
            const float* first = alone.view().values<float>();
            // Which values stay unwritten changes with the layout, and says nothing of it.
            if (outcome.output->storedType.isFloat() &&
                std::find(first, first + count, outcome.unwrittenValue) != first + count)
                return;
            Index apart = 0;
            for (Index i = 0; i < count; ++i)
                apart += values.isWrong(part * count + i) &&
                         values.differ(i, values.found(part * count + i), first[i]);
            if (apart > 0)
                return isBatch ? add("batch-item",
                                     fmt::format("Item {} of a batch of {}, counting from 0, is "
                                                 "not what the same picture gives alone.",
                                                 part, parts))
                               : add("wrong-pitch", "The output changes when rows have a gap after "
                                                    "them, so a pitch is ignored or misread.");
        }
    }

    Subject& m_subject;
    const Task& m_task;
    Purpose m_purpose;
    bool m_isExact;
    const Progress& m_progress;
    explain::Agreement m_agreement;
    Examination m_result;
};

} // namespace

Examination examine(Subject& subject, const Case& given, bool isExact, const Progress& progress) {
    return Examiner(subject, given, isExact, progress).run();
}

} // namespace warplens::audit
