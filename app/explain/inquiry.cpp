#include "app/explain/inquiry.h"

#include "app/explain/outline.h"

namespace warplens::explain {
namespace {

/// Under a mirrored or wrapped padding many matrices give the same pixels. This takes the one that
/// puts the output's centre inside the source.
void foldIntoSource(Candidate& fit, Size source) {
    stage::Warp* warp = std::get_if<stage::Warp>(&fit.sampling.how);
    if (!warp || !fit.sampling.estimated || warp->isPerspective() ||
        warp->padding <= WarpPadding::Border)
        return;
    const Point centre = warp->matrix(centreOf(warp->outputSize(source)));
    const auto fold = [&](double* row, double at, Index length) {
        const double start = warp->padding == WarpPadding::Reflect101 ? 0 : -0.5;
        const double span = static_cast<double>(length) - 1 - 2 * start;
        const double copy = span > 0 ? std::floor((at - start) / span) : 0;
        row[2] -= copy * span;
        if (warp->padding != WarpPadding::Wrap && std::fmod(copy, 2) != 0) {
            std::transform(row, row + 3, row, std::negate());
            row[2] += 2 * start + span;
        }
    };
    fold(warp->matrix.m.data(), centre.x, source.width);
    fold(warp->matrix.m.data() + 3, centre.y, source.height);
}

Leads leadsOf(const Question& question) {
    Leads leads{question.matrix, question.grid};
    if (!question.meant || question.grid)
        return leads;
    const Job job(question.source, *question.meant, TileView::Batch);
    const Size output = question.output->pixels.size();
    const Outline outline(job);
    if (!outline.mapping || job.outputShape().size() != output)
        return leads;
    const stage::Warp* typed = loneWarpOf(job, outline);
    leads.meant = typed ? *typed : warpBy(*outline.mapping, output);
    return leads;
}

class Inquiry {
public:
    Inquiry(const Question& question, const Front& usual, Evidence evidence,
            const Progress& progress)
        : m_question(question), m_leads(leadsOf(question)), m_progress(progress),
          m_first(attempt(usual, std::move(evidence), m_leads)), m_nearest(m_first) {}

    Outcome run() {
        const bool found = tried(m_first, m_first->search.amongKnown()) || withOtherFronts() ||
                           withMeantGeometry() || withOutputReread() || byEstimating() ||
                           withOtherFronts() || asClose() || withSourceReread();
        if (!found)
            return {m_nearest};
        if (!m_leads.meant) {
            for (Candidate& fit : m_outcome.match->fits)
                foldIntoSource(fit, m_outcome.attempt->evidence.source.size());
        }
        return m_outcome;
    }

private:
    [[nodiscard]] std::shared_ptr<Attempt> attempt(const Front& front, Evidence evidence,
                                                   const Leads& leads) const {
        return std::make_shared<Attempt>(
            front, std::move(evidence), leads,
            [progress = m_progress, share = m_share] { progress(*share); });
    }
    [[nodiscard]] const Evidence& evidence() const { return m_first->evidence; }
    [[nodiscard]] Evidence evidenceWith(const Front& front, bool comesLast = false) const {
        return evidenceOf(m_question, front, evidence().item, *evidence().backend, comesLast);
    }
    [[nodiscard]] double leastLeftOver() const {
        return m_nearest->search.trials().leastLeftOver();
    }

    bool tried(const std::shared_ptr<Attempt>& one, std::optional<Match> match) {
        m_progress(*m_share += (1 - *m_share) / 4);
        if (match)
            m_outcome = {one, std::move(match)};
        else if (!one->reread && one->search.trials().leastLeftOver() < 0.98 * leastLeftOver())
            m_nearest = one;
        return m_outcome.match.has_value();
    }

    bool withOtherFronts() {
        const std::optional<Scored> nearest = m_first->search.trials().nearestUnpadded();
        // They are ranked again only once the picture's place is known better.
        if (!nearest || nearest->score > std::min(limits::kWorthAligning, m_rankedAt / 2))
            return false;
        m_rankedAt = nearest->score;
        Leads leads = m_leads;
        leads.earlier = nearest->fit.sampling;
        for (const Front& front :
             otherFronts(m_question, m_first->front, evidence(), *leads.earlier)) {
            for (const bool isLate : {false, true}) {
                if (isLate ? !front.mayComeLast || !evidence().hasIntegerSource()
                           : front == m_first->front)
                    continue;
                const auto other = attempt(front, evidenceWith(front, isLate), leads);
                if (tried(other, other->search.amongKnown()) ||
                    (leads.earlier->estimated && tried(other, other->search.byEstimating())))
                    return true;
            }
        }
        return false;
    }

    bool withMeantGeometry() {
        const std::optional<Front> front = meantGeometry(m_question);
        if (!front)
            return false;
        const auto other = attempt(*front, evidenceWith(*front), {});
        std::optional<Match> match = other->search.amongKnown();
        // Its padding is part of the source here, so another fill would look like damage.
        return match && match->defects.empty() && tried(other, match);
    }

    bool withOutputReread() {
        if (m_leads.grid || leastLeftOver() < limits::kInPlace)
            return false;
        const auto reread = rereadOutput(m_question.output->pixels.item(evidence().item));
        if (!reread || reread->pixels.shape().channels != evidence().channels())
            return false;
        Evidence own(evidence().source, reread->pixels, *m_question.output, *evidence().backend);
        own.outputSize = evidence().outputSize;
        const auto other = attempt(m_first->front, std::move(own), m_leads);
        other->reread = reread;
        return tried(other, other->search.amongKnown()) ||
               tried(other, other->search.byEstimating());
    }

    bool byEstimating() {
        const std::shared_ptr<Attempt> nearest = m_nearest;
        return tried(nearest, nearest->search.byEstimating());
    }

    bool asClose() {
        const std::shared_ptr<Attempt> nearest = m_nearest;
        return tried(nearest, nearest->search.trials().concludeClose());
    }

    bool withSourceReread() {
        for (int which = 0;
             which < kSourceRereadings && leastLeftOver() > limits::kInPlace && !m_leads.grid;
             ++which) {
            m_progress(*m_share);
            const auto reread = rereadSource(evidence().source, which);
            if (!reread || !resembles(evidence(), reread->pixels, m_leads))
                continue;
            const Tensor output = m_question.output->pixels.item(evidence().item);
            if (output.shape().channels != evidence().channels())
                return false;
            const auto other =
                attempt(m_first->front,
                        {reread->pixels, output, *m_question.output, *evidence().backend}, m_leads);
            other->reread = reread;
            if (tried(other, other->search.amongKnown()))
                return true;
        }
        return false;
    }

    const Question& m_question;
    Leads m_leads;
    Progress m_progress;
    /// Shared with the attempts, which outlive this.
    std::shared_ptr<double> m_share = std::make_shared<double>(0);
    std::shared_ptr<Attempt> m_first;
    std::shared_ptr<Attempt> m_nearest;
    double m_rankedAt = HUGE_VAL;
    Outcome m_outcome;
};

} // namespace

Evidence evidenceOf(const Question& question, const Front& front, Index item, Backend& cpu,
                    bool comesLast) {
    const Tensor source = pictureAfter(front, question, item % itemsAfter(front, question), cpu);
    Tensor output = question.output->pixels.item(item);
    if (const Index channels = source.shape().channels; output.shape().channels > channels)
        output = Tensor::copyOf(output.view().channels(0, channels), output.view().packing());
    Evidence evidence(source, output, *question.output, cpu);
    evidence.item = item;
    if (const Tensor& all = question.source->pixels; comesLast)
        evidence.late = {all.item(item % all.shape().batch), front.stages};
    return evidence;
}

Outcome inquire(const Question& question, const Front& usual, Evidence evidence,
                const Progress& progress) {
    return Inquiry(question, usual, std::move(evidence), progress).run();
}

} // namespace warplens::explain
