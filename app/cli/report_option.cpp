#include "app/cli/report_option.h"

#include "app/cli/reading.h"

namespace warplens::cli {
namespace {

struct RepeatedOption {
    const char* name;
    Text Arguments::*value;
    bool mayBeAFile = false;
};

constexpr RepeatedOption kRepeatedOptions[] = {{"--meant", &Arguments::meant, true},
                                               {"--matrix", &Arguments::matrix, true},
                                               {"--convention", &Arguments::convention},
                                               {"--grid", &Arguments::grid, true},
                                               {"--grid-units", &Arguments::gridUnits},
                                               {"--grid-key", &Arguments::gridKey},
                                               {"--command", &Arguments::command},
                                               {"--entry", &Arguments::entry},
                                               {"--source", &Arguments::source, true},
                                               {"--feed", &Arguments::feed},
                                               {"--backend", &Arguments::backend},
                                               {"--tolerance", &Arguments::tolerance},
                                               {"--time-limit", &Arguments::timeLimit},
                                               {"--memory-limit", &Arguments::memoryLimit},
                                               {"--layout", &Arguments::layout},
                                               {"--key", &Arguments::key},
                                               {"--page", &Arguments::page},
                                               {"--raw-shape", &Arguments::rawShape},
                                               {"--raw-type", &Arguments::rawType},
                                               {"--raw-pitch", &Arguments::rawPitch},
                                               {"--raw-offset", &Arguments::rawOffset},
                                               {"--output-layout", &Arguments::outputLayout},
                                               {"--output-key", &Arguments::outputKey}};

std::string repeatingLine(std::string_view command, const Arguments& arguments) {
    std::string line = fmt::format("warplens-cli {}", command);
    for (const std::string& file : arguments.files)
        line += ' ' + report::shellPath(file);
    const auto add = [&](std::string_view name, const std::string& value, bool mayBeAFile) {
        // Apart from its option, a value that starts with a dash would be taken for another.
        const bool isJoined = value.starts_with('-') && name.starts_with("--");
        line += fmt::format(" {}{}{}", name, isJoined ? '=' : ' ',
                            mayBeAFile && !isJoined ? report::shellPath(value)
                                                    : report::shellWord(value));
    };
    for (const auto& [name, value, mayBeAFile] : kRepeatedOptions) {
        if (const Text& given = arguments.*value)
            add(name, *given, mayBeAFile);
    }
    for (const std::string& bind : arguments.binds)
        add("--bind", bind, false);
    for (const std::string& folder : arguments.includeFolders)
        add("-I", folder, true);
    for (const std::string& define : arguments.defines)
        add("-D", define, false);
    for (const auto& [name, isSet] : {std::pair{" --exact", arguments.exact},
                                      {" --bgr", arguments.bgr},
                                      {" --ignore-orientation", arguments.ignoreOrientation},
                                      {" --palette-indices", arguments.paletteIndices}})
        line += isSet ? name : "";
    return line;
}

} // namespace

void requireReportPath(const Arguments& arguments, std::vector<Path> inputs) {
    if (!arguments.report)
        return;
    inputs.insert(inputs.end(), arguments.files.begin(), arguments.files.end());
    for (const Text& other :
         {arguments.meant, arguments.matrix, arguments.grid, arguments.source, arguments.junit,
          arguments.heatmap, arguments.writeProbe, arguments.saveSession}) {
        if (other)
            inputs.emplace_back(*other);
    }
    report::requireOwnFile(*arguments.report, overwriteOf(arguments), inputs);
}

void writeAskedReport(const Context& context, std::string_view command,
                      const report::Chapter& chapter) {
    const Arguments& arguments = context.arguments;
    const std::string path = arguments.report.value_or("");
    report::writePage(path, chapter,
                      {repeatingLine(command, arguments),
                       "Its paths start from the folder in which it was first run."},
                      overwriteOf(arguments));
    context.err << "wrote " << path << '\n';
}

} // namespace warplens::cli
