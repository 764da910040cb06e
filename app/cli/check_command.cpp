// check: the window's verdict on a session.

#include "app/cli/verdict.h"
#include "app/document/session.h"
#include "gpu/core/number_text.h"

namespace warplens::cli {

ExitStatus check(const Context& context) {
    const Arguments& arguments = context.arguments;
    if (arguments.meant || arguments.files.size() > 1)
        return checkPairs(context);
    Document document = readSession(arguments.files.front());
    if (arguments.tolerance)
        document.tolerance = parseNumber(*arguments.tolerance, "tolerance");
    if (arguments.backend) {
        const BackendChoice wanted = parseBackendChoice(*arguments.backend);
        context.backends.require(wanted);
        document.sides[document.sides[0].isFile() ? 1 : 0].backend = wanted;
    }
    dropUnusedStages(document);
    loadFiles(document);
    for (const InputFile& file : document.files())
        context.err << file.path.string() << ": " << file.image->describe() << '\n';
    // The window would show another backend's result under that one's name. A script must not be
    // told that CUDA passed when it never ran.
    for (const int side : {0, 1}) {
        if (!document.sides[side].isFile())
            context.backends.require(document.sides[side].backend);
    }
    const Comparison comparison(document);
    const auto compare = [&] { return reportComparison(context, comparison); };
    const bool namesCuda = document.sides[0].backend == BackendKind::Cuda ||
                           document.sides[1].backend == BackendKind::Cuda;
    return namesCuda ? compare() : context.backends.withFallback(compare);
}

} // namespace warplens::cli
