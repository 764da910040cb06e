// CUDA or C++. The emulated build finds the entry, tries bindings and traces memory. With a GPU,
// the values and the time come from nvcc's build.

#include "app/audit/candidates.h"
#include "app/audit/cases.h"
#include "app/audit/entries.h"
#include "app/audit/unlikeness.h"
#include "app/binding/vocabulary.h"
#include "app/text/format.h"

#include <numeric>

namespace warplens::audit {
namespace {

using binding::Binding;
using binding::Entry;
using Clock = std::chrono::steady_clock;

/// The trials of one entry may compute this many pixels, which takes about two seconds.
constexpr Index kTrialPixels = 12'000'000;
constexpr Index kMostTrials = 1500;
constexpr int kMostBreakdowns = 40;

class CompiledSubject final : public Subject {
public:
    CompiledSubject(const CodeSettings& settings, const code::Limits& limits, bool usesGpu)
        : m_settings(settings), m_limits(limits), m_usesGpu(usesGpu), m_builder(settings),
          m_packer(settings.feedsBgr) {}

    void load(const Progress& progress) override {
        m_chosen.reset();
        m_gpu.reset();
        m_emulated.reset();
        m_untraced.reset();
        m_whyNotTraced.clear();
        try {
            m_emulated = build(code::Target::Emulated, progress);
        } catch (const code::BuildError& error) {
            // The instance that was kept may be gone from the file.
            if (!std::exchange(m_kept, {}).empty())
                return load(progress);
            if (!m_usesGpu)
                throw;
            m_gpu = build(code::Target::Gpu, progress);
            m_whyNotTraced = error.summary();
        }
    }

    double bindTo(const Task& task, const Progress& progress) override {
        std::vector<Candidate> candidates = candidatesOf(reader(), m_settings, task);
        for (const std::string& instance : candidates.empty() || lacksNamedInstance()
                                               ? instancesToTry(m_settings, task)
                                               : std::vector<std::string>{}) {
            m_kept = {instance};
            load(progress);
            if (!(candidates = candidatesOf(reader(), m_settings, task)).empty())
                break;
        }
        if (candidates.empty())
            refuseForLackOfEntry(reader(), m_settings);
        m_chosen.reset();
        m_entries.clear();
        for (const Candidate& candidate : candidates)
            m_entries.push_back(titleOf(candidate.entry.function));
        for (Candidate& candidate : candidates) {
            Candidate atBest = candidate;
            atBest.unlikeness = 0;
            if (m_chosen && (m_chosen->limit || !atBest.isBetterThan(*m_chosen)))
                continue;
            search(candidate, task, progress);
            if (!m_chosen || candidate.isBetterThan(*m_chosen))
                m_chosen = candidate;
        }
        if (m_usesGpu && !m_gpu && m_emulated->build().usesCuda && !m_chosen->limit)
            m_gpu = build(code::Target::Gpu, progress);
        m_onHost.reset();
        return m_chosen->unlikeness;
    }

    Outcome run(const Task& task, const RunOptions& options, const Progress& progress) override {
        const Candidate& chosen = m_chosen.value();
        if (chosen.limit)
            return *chosen.limit;
        return call(chosen.entry, bindingOf(chosen.choices), task, options, m_gpu != nullptr,
                    progress);
    }

    void speedUp(const Progress& progress) override {
        if (!m_untraced && !m_gpu)
            m_untraced = build(code::Target::Untraced, progress);
    }

    [[nodiscard]] Freedom freedom() const override { return freedomFor(m_chosen.value()); }

    [[nodiscard]] Description description() const override {
        const Candidate& chosen = m_chosen.value();
        const code::Build& built = reader().build();
        Description described{m_gpu            ? RanOn::Cuda
                              : built.usesCuda ? RanOn::Emulated
                                               : RanOn::Host,
                              titleOf(chosen.entry.function),
                              chosen.entry.function.where,
                              {},
                              m_entries,
                              built.files,
                              built.notes,
                              chosen.unlikeness < kUnrecognised,
                              m_whyNotTraced.empty()};
        std::map<std::string, BoundParameter> bound;
        for (const binding::Choice& choice : chosen.choices) {
            for (std::size_t i = 0; i < choice.paths.size(); ++i)
                bound[choice.paths[i]] = {choice.paths[i], "", choice.options[choice.taken][i],
                                          choice.doubt, m_settings.binds.contains(choice.paths[i])};
        }
        for (const binding::Slot& slot : chosen.entry.slots.all) {
            described.parameters.push_back(bound.extract(slot.path).mapped());
            described.parameters.back().type = slot.type->spelling();
        }
        for (const auto& [path, setting] : bound)
            described.parameters.push_back(setting);
        for (const std::string& path : chosen.entry.slots.opaque)
            described.parameters.push_back(
                {path, "needs an adapter", "empty", binding::Doubt::Shape});
        if (!m_whyNotTraced.empty())
            described.notes.push_back(m_whyNotTraced.substr(0, m_whyNotTraced.find(". ")) +
                                      ". So stray accesses have no lines, and not all are seen.");
        return described;
    }

private:
    std::unique_ptr<CompiledCode> build(code::Target target, const Progress& progress) {
        return std::make_unique<CompiledCode>(m_builder.build(target, m_kept, progress), m_limits);
    }

    /// The build whose functions are bound.
    [[nodiscard]] const CompiledCode& reader() const { return m_emulated ? *m_emulated : *m_gpu; }

    [[nodiscard]] std::string titleOf(const code::Function& function) const {
        const auto& all = reader().functions();
        const auto namesakes =
            std::count_if(all.begin(), all.end(),
                          [&](const code::Function& one) { return one.name == function.name; });
        return namesakes > 1 ? function.spelling() : function.name;
    }

    [[nodiscard]] bool lacksNamedInstance() const {
        return m_kept.empty() && m_settings.entry.ends_with('>');
    }

    void search(Candidate& candidate, const Task& task, const Progress& progress) {
        const Trial trial(trialFor(task, freedomFor(candidate)));
        const Index pixels = std::max(trial.task().outputShape().size().area(),
                                      trial.task().pictureSize().area() / 8);
        // A wrong size can make one trial a thousand times as long.
        const auto deadline = Clock::now() + std::chrono::seconds(5);
        int trials = 0;
        int breakdowns = 0;
        bool wasSound = false;
        const auto unlikeness = [&](const Binding& binding) {
            if (breakdowns >= kMostBreakdowns || (trials > 0 && Clock::now() > deadline))
                return HUGE_VAL;
            const bool isFirst = trials++ == 0;
            try {
                Outcome outcome = call(candidate.entry, binding, trial.task(), {}, false, progress);
                breakdowns += outcome.hitLimit() ? kMostBreakdowns : outcome.output ? 0 : 1;
                if (isFirst && outcome.hitLimit())
                    candidate.limit = outcome;
                // A guess that sends sound code out of bounds is wrong, however the picture looks.
                wasSound = isFirst ? outcome.output && outcome.faults.empty() : wasSound;
                if (wasSound && !outcome.faults.empty())
                    return HUGE_VAL;
                // A launch that happens to fit exactly would hide a missing range test.
                if (candidate.entry.isKernel)
                    outcome.faults.clear();
                return trial.unlikenessOf(outcome);
            } catch (const binding::OptionNotTaken&) {
                return HUGE_VAL;
            } catch (const Error& error) {
                // A value of the user's own is wrong in every trial, and they must hear of it.
                if (error.kind() != ErrorKind::Input ||
                    dynamic_cast<const code::BuildError*>(&error) ||
                    m_settings.binds.contains(error.field()))
                    throw;
                return HUGE_VAL;
            }
        };
        candidate.unlikeness = searchChoices(
            candidate.choices, unlikeness,
            static_cast<int>(std::clamp<Index>(kTrialPixels / pixels, 8, kMostTrials)));
    }

    Outcome call(const Entry& entry, const Binding& binding, const Task& task,
                 const RunOptions& options, bool wantsGpu, const Progress& progress) {
        binding::PackedCall packed = m_packer.pack(entry, binding, task);
        std::vector<int> onHost;
        if (m_untraced && !wantsGpu && !options.tracesMemory && !options.watched) {
            m_untraced->adopt(packed, *m_emulated);
            return m_untraced->call(std::move(packed), task, options, onHost, progress);
        }
        Outcome traced;
        if (m_emulated && m_whyNotTraced.empty() &&
            (!wantsGpu || options.tracesMemory || options.watched || !m_onHost)) {
            try {
                traced = m_emulated->call(packed, task, {options.garbage, true, options.watched},
                                          onHost, progress);
                m_onHost = traced.output ? onHost : m_onHost;
                // Code that hangs is kept off the GPU, which may be drawing the screen too.
                if (!wantsGpu || options.watched || traced.hitLimit() || traced.refusal)
                    return traced;
            } catch (const code::BuildError& error) {
                if (!m_usesGpu)
                    throw;
                m_whyNotTraced = error.summary();
                m_gpu = m_gpu ? std::move(m_gpu) : build(code::Target::Gpu, progress);
            }
        }
        if (m_emulated)
            m_gpu->adopt(packed, *m_emulated);
        // Until a trace has shown which buffers the host touches, all lie where both can reach
        // them.
        onHost.resize(packed.blockNames.size());
        std::iota(onHost.begin(), onHost.end(), 0);
        onHost = m_whyNotTraced.empty() ? m_onHost.value_or(onHost) : onHost;
        Outcome outcome = m_gpu->call(std::move(packed), task, options, onHost, progress);
        outcome.sites = traced.sites;
        // A GPU turns down a copy that is too long, which the trace has already put better.
        if (!outcome.output && !traced.faults.empty())
            std::erase_if(outcome.faults,
                          [](const Finding& one) { return one.cause == "unwritten"; });
        if (traced.output || !outcome.output)
            outcome.faults.insert(outcome.faults.begin(), traced.faults.begin(),
                                  traced.faults.end());
        return outcome;
    }

    CodeSettings m_settings;
    code::Limits m_limits;
    bool m_usesGpu;
    code::Builder m_builder;
    binding::Packer m_packer;
    std::vector<std::string> m_kept;
    std::unique_ptr<CompiledCode> m_emulated;
    std::unique_ptr<CompiledCode> m_untraced;
    std::unique_ptr<CompiledCode> m_gpu;
    std::string m_whyNotTraced;
    std::optional<std::vector<int>> m_onHost;
    std::optional<Candidate> m_chosen;
    std::vector<std::string> m_entries;
};

} // namespace

std::unique_ptr<Subject> makeCompiledSubject(const CodeSettings& settings,
                                             const code::Limits& limits, bool usesGpu) {
    return std::make_unique<CompiledSubject>(settings, limits, usesGpu);
}

} // namespace warplens::audit
