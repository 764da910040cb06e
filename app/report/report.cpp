#include "app/report/report.h"

#include "app/report/chapters.h"

namespace warplens::report {

void writeReport(const Path& path, const Request& request, Backends& backends, Overwrite overwrite,
                 const Progress& progress) {
    Document document = request.document;
    if (!document.source.image)
        refuse("source", "no image is open");
    std::vector<Path> inputs = pathsNamedBy(document);
    inputs.push_back(request.session);
    if (request.audit)
        inputs.insert(inputs.end(), request.audit->code.files.begin(),
                      request.audit->code.files.end());
    requireOwnFile(path, overwrite, inputs);

    const Chapter chapter = backends.withFallback([&] {
        if (const std::optional<int> side = document.codeSide(); side && request.audit)
            return auditChapter(document, {document.computedBy(1 - *side)}, *request.audit,
                                backends, progress);
        const Exhibit exhibit =
            exhibitOf(document, {sessionRoles(document, request.explanation)}, backends, progress);
        // The window goes on without a GPU that a side asks for, and the command would refuse to.
        for (const int side : {0, 1}) {
            if (BackendChoice& asked = document.sides[side].backend;
                asked && exhibit.backends[side])
                asked = exhibit.backends[side];
        }
        return sessionChapter(document, exhibit, request.explanation);
    });
    writePage(path, chapter, commandFor(document, request.session), overwrite);
}

} // namespace warplens::report
