#include "app/report/pack.h"

#include "app/document/session.h"
#include "app/report/pack_contents.h"
#include "app/report/pack_format.h"
#include "app/report/page.h"
#include "app/report/zip_writer.h"
#include "gpu/core/memory_budget.h"
#include "gpu/core/number_text.h"

namespace warplens::report {

bool isPack(const Path& path) {
    return lowerCase(path.extension().string()) == kPackExtension;
}

void requirePackFits(const Path& pack, std::size_t files, double bytes) {
    if (files > kMostPackedFiles)
        refuse(pack.string(), "it has ", files, " files, and the limit for a pack is ",
               kMostPackedFiles);
    if (bytes > kMostUnpackedBytes)
        refuse(pack.string(), "its files hold ", describeBytes(bytes),
               ", and the limit for a pack is ", describeBytes(kMostUnpackedBytes));
}

std::vector<std::string> packSession(const Path& path, const Document& document, const Json& view,
                                     Overwrite overwrite, const Progress& progress) {
    if (document.source.path.empty())
        refuse("source", "no image is open");
    requireOwnFile(path, overwrite, pathsNamedBy(document));
    const code::ScratchFolder scratch;
    PackContents contents = contentsOf(document, scratch, stageOf(progress, 0, 0.1));

    const std::string manifest =
        formatJson({{"format", kPackFormat}, {"version", kPackVersion}, {"view", view}});
    if (manifest.size() > kMostManifestBytes)
        refuse("view", "it takes more than ", describeBytes(kMostManifestBytes));
    parseJson(manifest, "view"); // refuses what is nested too deep to be read back
    contents.files[kPackManifest] = scratch.write(kPackManifest, manifest);
    contents.files[kPackedSession] =
        scratch.write(kPackedSession, formatSession(contents.document, {}));

    std::vector<Path> inputs;
    double bytes = 0;
    for (const auto& [name, file] : contents.files) {
        if (!staysInside(name))
            refuse(file.string(), "it lies more than ", kMostPackedDepth, " folders deep");
        inputs.push_back(file);
        bytes += static_cast<double>(std::filesystem::file_size(file));
    }
    requirePackFits(path, inputs.size(), bytes);
    requireOwnFile(path, overwrite, inputs);
    AtomicFile file(path, overwrite);
    writeZip(file, contents.files, stageOf(progress, 0.1, 1));
    file.commit();
    return contents.omissions;
}

} // namespace warplens::report
