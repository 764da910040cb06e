#include "app/report/audit_example.h"

#include "app/audit/cases.h"
#include "app/audit/sampler_options.h"
#include "app/audit/unlikeness.h"
#include "app/explain/agreement.h"
#include "app/io/samples.h"
#include "app/report/chapters.h"

namespace warplens::report {
namespace {

using audit::Task;

/// The chart shows a shift or a swap of colours far better than an audit's noise does.
std::optional<Task> sameTaskOnTheChart(const Task& own, const audit::Freedom& freedom) {
    const Image& usual = *own.source();
    if (usual.pixels.type() != PixelType::U8 || usual.pixels.shape().channels != 3 || own.grid() ||
        !audit::variesSource(own, freedom))
        return std::nullopt;
    try {
        return Task(std::make_shared<const Image>(makeSample(Sample::Chart)), own.meant());
    } catch (const Error&) {
        return std::nullopt;
    }
}

/// The user's own input comes first, and the smallest cases that showed a fault last.
std::vector<Task> exampleTasks(audit::Subject& subject, const audit::Request& request,
                               const Task& own, const audit::Report& audited,
                               const Progress& progress) {
    std::vector<std::string> notes;
    const std::vector<Task> options = request.meant.empty() && !audited.passed()
                                          ? audit::tasksOfEachOption(subject, own, notes, progress)
                                          : std::vector{own};
    std::vector<Task> tasks = options;
    for (const Task& option : options) {
        for (const audit::Case& given : audit::casesFor(option, subject.freedom(), false)) {
            if (std::any_of(audited.findings.begin(), audited.findings.end(),
                            [&](const audit::Finding& finding) {
                                return finding.sourceSize == given.task.pictureSize() &&
                                       finding.outputSize == given.task.outputShape().size();
                            }))
                tasks.push_back(given.task);
        }
    }
    return tasks;
}

} // namespace

Document withAuditExample(Document document, audit::Subject& subject, const audit::Request& request,
                          const Task& own, const audit::Report& audited, const Progress& progress) {
    const InputFile given = document.source;
    // As the audit itself computed what was meant.
    document.sides[0].backend = audit::hostBackend().kind();
    document.tolerance.reset();
    const auto show = [&](const Task& task, const SharedImage& output, const Path& name) {
        document.source = task.source() == given.image ? given : InputFile{name, {}, task.source()};
        document.pipeline = task.meant();
        document.sides[1].file = output ? InputFile{"output", {}, output} : InputFile{};
    };
    // Says whether the search is over.
    const auto attempt = [&](const Task& task, const Path& name) {
        const audit::Outcome outcome = subject.run(task, {.tracesMemory = false}, progress);
        const bool bearsItOut =
            outcome.output &&
            explain::agreementOf(task.source(), task.meant(), *outcome.output, audit::hostBackend())
                    .passes(request.isExact) == audited.passed();
        if (bearsItOut || (outcome.output && !document.sides[1].isFile()))
            show(task, outcome.output, name);
        return bearsItOut || outcome.hitLimit();
    };

    const Path noise = "the audit's own picture";
    show(own, nullptr, noise);
    const std::vector<std::string> causes = audited.causes();
    // Another run would only reach the limit again.
    bool isOver = std::any_of(causes.begin(), causes.end(), [](const std::string& cause) {
        return cause == "hang" || cause == "memory";
    });
    if (const auto chart = sameTaskOnTheChart(own, subject.freedom());
        chart && !request.source && !isOver)
        isOver = attempt(*chart, pathOf(Sample::Chart));
    for (const Task& task :
         isOver ? std::vector<Task>{} : exampleTasks(subject, request, own, audited, progress)) {
        if (attempt(task, noise))
            break;
    }
    if (document.sides[1].isFile())
        holdToMeant(document, 1, request.isExact);
    return document;
}

} // namespace warplens::report
