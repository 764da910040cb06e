#include "app/audit/subjects.h"

#include "app/io/read.h"
#include "app/text/format.h"

namespace warplens::audit {

bool Outcome::hitLimit() const {
    return std::any_of(faults.begin(), faults.end(), [](const Finding& one) {
        return one.cause == "hang" || one.cause == "memory";
    });
}

std::unique_ptr<Subject> makeSubject(const CodeSettings& settings, const code::Limits& limits,
                                     bool usesGpu) {
    if (settings.files.empty())
        return makeCommandSubject(settings, limits);
    return settings.isPython() ? makePythonSubject(settings, limits)
                               : makeCompiledSubject(settings, limits, usesGpu);
}

Outcome outcomeOf(const code::Breakdown& breakdown, const code::SourceLine& where) {
    using Kind = code::Breakdown::Kind;
    const std::string text = "The code " + breakdown.text + '.';
    if (breakdown.kind == Kind::CannotRun)
        throw code::BuildError(
            text, where.file.empty() ? std::vector<code::Diagnostic>{}
                                     : std::vector<code::Diagnostic>{{where, "It stops here."}});
    const Finding finding{breakdown.kind == Kind::Hang            ? "hang"
                          : breakdown.kind == Kind::TooMuchMemory ? "memory"
                                                                  : "crash",
                          text,
                          {},
                          where};
    return breakdown.kind == Kind::GaveUp ? Outcome{.refusal = finding}
                                          : Outcome{.faults = {finding}};
}

Image sourceFor(const Task& task, bool feedsBgr) {
    const Image& source = *task.source();
    const TensorView from = source.pixels.view();
    if (!feedsBgr || from.shape.channels < 3)
        return source;
    Tensor reversed = Tensor::copyOf(from, from.packing());
    for (const Index channel : {0, 2})
        copyValues(from.channels(2 - channel, 1), reversed.mutableView().channels(channel, 1));
    return source.withPixels(reversed);
}

Outcome outcomeInFile(const Path& file, const Task& task) {
    const Shape& meant = task.outputShape();
    std::optional<Image> found;
    std::string problem;
    // Tiny outputs fit several orders of the axes, so the one that gives the meant shape is taken.
    const Layout own = task.job().outputLayout();
    const bool isPlanar = packingOf(own) == Packing::Planar;
    const std::vector<std::optional<Layout>> layouts{
        isPlanar ? Layout::NCHW : Layout::NHWC, isPlanar ? Layout::CHW : Layout::HWC,
        isPlanar ? Layout::NHWC : Layout::NCHW, isPlanar ? Layout::HWC : Layout::CHW, std::nullopt};
    for (auto layout = layouts.begin();
         layout != layouts.end() && !(found && found->pixels.shape() == meant); ++layout) {
        try {
            found = readImage(file, {.layout = *layout});
        } catch (const Error& error) {
            problem = error.what();
        }
    }
    if (found)
        return {.output = std::make_shared<const Image>(std::move(*found))};
    return {.refusal =
                Finding{"crash", std::filesystem::exists(file)
                                     ? fmt::format("The code's output cannot be read: {}.", problem)
                                     : "The code writes no output."}};
}

} // namespace warplens::audit
