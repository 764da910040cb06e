#include "app/code/builder.h"

#include "app/code/project_files.h"
#include "app/code/symbols.h"
#include "app/code/toolchain.h"
#include "app/text/format.h"
#include "gpu/core/contains.h"
#include "gpu/core/number_text.h"

namespace warplens::code {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

constexpr double kMostCompilerSeconds = 180;
constexpr std::size_t kMostMissingHeaders = 64;

Words operator+(Words first, const Words& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

bool isCuda(const Path& source) {
    return source.extension() == ".cu" || source.extension() == ".cuh";
}

void writeStandIns(const ScratchFolder& folder) {
    for (const auto& [name, text] : embeddedFiles())
        folder.write(name, text);
    for (const char* part :
         {"cuda.h", "cuda_runtime_api.h", "device_launch_parameters.h", "device_functions.h",
          "device_atomic_functions.h", "driver_types.h", "vector_functions.h", "builtin_types.h",
          "math_constants.h", "math_functions.h", "host_defines.h"})
        folder.write(Path("cuda") / part, "#include <cuda_runtime.h>\n");
    folder.write("cuda/cuda_bf16.h", "#include <cuda_fp16.h>\n");
    for (const char* part : {"NvInferRuntime.h", "NvInferRuntimeCommon.h", "NvInferPlugin.h"})
        folder.write(Path("optional") / part, "#include <NvInfer.h>\n");
    fs::create_directory(folder.path() / "empty");
}

std::string linkTo(const Path& target, const ScratchFolder& folder, std::string name) {
    fs::create_directory_symlink(fs::absolute(target), folder.path() / name);
    return name;
}

} // namespace

/// One build. Every word that a compiler gets is Warplens's own, or a name within the scratch
/// folder: the user's file names and definitions reach it inside a source that includes theirs.
class Builder::Run {
public:
    Run(Builder& builder, Target target, const Progress& progress)
        : m_builder(builder), m_folder(*builder.m_folder), m_isForGpu(target == Target::Gpu),
          m_progress(progress), m_build{builder.m_folder, target} {}

    Build run(const Words& kept) {
        const std::vector<Path>& given = m_builder.m_settings.files;
        for (const Path& source : given)
            compile(fs::canonical(source), m_objects.empty() ? kept : Words{});
        m_build.library = m_folder.path() / fmt::format("library{}.so", ++m_builder.m_builds);
        link({});
        Words foreign = foreignSymbolsOf(m_build.library);
        if (addCompanions(foreign)) {
            link({});
            foreign = foreignSymbolsOf(m_build.library);
        }
        const Words libraries = librariesFor(foreign, m_isForGpu);
        if (allowUndefinedVariables(foreign) || !libraries.empty())
            link(libraries);
        // nvcc finds some that the emulation misses.
        if (const Words missing = missingHeaders(); !missing.empty() && !m_isForGpu)
            m_build.notes.push_back(
                fmt::format("Not found, and not needed: {}.", fmt::join(missing, ", ")));
        return m_build;
    }

private:
    /// Without the modules that OpenCV's own header asks for, unless all of OpenCV is missing.
    [[nodiscard]] Words missingHeaders() const {
        Words missing = m_builder.m_emptyHeaders;
        std::erase_if(missing, [](const std::string& one) {
            return one.starts_with("opencv2/") && !one.starts_with("opencv2/core") &&
                   !one.starts_with("opencv2/opencv");
        });
        return missing;
    }

    /// Its errors; none if it succeeds.
    [[nodiscard]] std::vector<Diagnostic> errorsOf(const Words& words) const {
        const Limits limits{kMostCompilerSeconds};
        Child tool(words, m_folder.path(), {"LC_ALL=C", "TMPDIR=."});
        tool.allow(limits, m_progress);
        const Ending ending = tool.ending();
        if (ending.isSuccess())
            return {};
        if (ending.kind != Ending::Kind::Exited)
            refuse("code", "the compiler ", ending.text(limits));
        return errorsIn(tool.takeOutput(), m_folder.path());
    }

    [[nodiscard]] Words compiler() const {
        if (m_isForGpu)
            return {findNvcc().value_or("nvcc"), "-std=c++17", "-arch=native", "-w"};
        return {hostCompiler(), "-std=gnu++17", "-w"};
    }

    [[nodiscard]] Words includeOptions() const {
        Words options = m_isForGpu ? Words{} : Words{"-isystem", "cuda", "-isystem", "optional"};
        for (const std::string& folder : m_builder.m_givenFolders)
            options.push_back("-I" + folder);
        for (const std::string& folder : m_builder.m_foundFolders)
            options.push_back("-I" + folder);
        for (const char* folder :
             {"/usr/local/include/opencv4", "/usr/include/opencv4", "optional", "empty"})
            options =
                options + (m_isForGpu ? Words{"-Xcompiler", std::string("-idirafter,") + folder}
                                      : Words{"-idirafter", folder});
        return options;
    }

    [[nodiscard]] std::string includingSource(const Path& source, const Words& kept) const {
        std::string text;
        for (std::string define : m_builder.m_settings.defines) {
            const std::size_t equals = define.find('=');
            text += "#define " +
                    (equals == std::string::npos ? define + " 1" : define.replace(equals, 1, " ")) +
                    '\n';
        }
        if (m_isForGpu && m_objects.empty())
            text += "#include <warplens_gpu_calls.h>\n";
        if (!m_isForGpu && isCuda(source))
            text += "#define __CUDACC__ 1\n#include <cuda_runtime.h>\n";
        const std::string name = source.string();
        text += name.find('"') == std::string::npos ? "#include \"" + name + "\"\n"
                                                    : "#include <" + name + ">\n";
        for (std::size_t i = 0; i < kept.size(); ++i)
            text += fmt::format("__attribute__((used)) static auto warplens_kept{} = &{};\n", i,
                                kept[i]);
        return text;
    }

    /// Runs a step again for each header that it misses.
    std::vector<Diagnostic> errorsWithHeadersFound(const Words& step, const Path& source) {
        for (std::string last;;) {
            std::vector<Diagnostic> errors = errorsOf(compiler() + includeOptions() + step);
            const std::string header = missingHeaderIn(errors);
            Words& found = m_builder.m_foundFolders;
            Words& empty = m_builder.m_emptyHeaders;
            if (header.empty() || header == std::exchange(last, header) ||
                found.size() + empty.size() >= kMostMissingHeaders)
                return errors;
            if (const std::optional<Path> folder = findIncludeFolder(source, header)) {
                found.push_back(linkTo(*folder, m_folder, fmt::format("found{}", found.size())));
            } else if (Path(header).is_relative() && header.find("..") == std::string::npos) {
                m_folder.write(Path("empty") / header, "");
                empty.push_back(header);
            }
        }
    }

    std::vector<Diagnostic> compileForHost(const std::string& unit, const std::string& object,
                                           const Path& source) {
        std::vector<Diagnostic> errors = errorsWithHeadersFound(
            {"-E", "-O1", "-U_FORTIFY_SOURCE", "-ftrack-macro-expansion=0",
             "-fno-working-directory", "-MMD", "-MF", "unit.d", "-x", "c++", unit, "-o", "unit.ii"},
            source);
        if (!errors.empty())
            return errors;
        const std::string text = readSource(m_folder.path() / "unit.ii");
        if (const std::string real = toolkitHeaderIn(text);
            !real.empty() && !fs::exists(m_folder.path() / "cuda" / real)) {
            m_folder.write(Path("cuda") / real, "#include <cuda_runtime.h>\n");
            return compileForHost(unit, object, source);
        }
        m_build.usesCuda = m_build.usesCuda || text.find("warplens_launch") != std::string::npos;
        m_folder.write("unit.ii", rewriteForHost(text, m_build.names));
        return errorsOf(
            compiler() +
            Words{"-c", "-O1", "-g", "-fno-var-tracking", "-fPIC", "-fno-semantic-interposition",
                  "-fkeep-static-functions", "-fno-strict-aliasing", "-fwrapv", "-ffp-contract=off",
                  m_build.target == Target::Emulated ? "-fsanitize=thread" : "-fno-sanitize=thread",
                  "-march=native", "-fno-math-errno", "--param=tsan-instrument-func-entry-exit=0",
                  "-fmax-errors=20", "-pipe", "unit.ii", "-o", object});
    }

    std::vector<Diagnostic> compileForGpu(const std::string& unit, const std::string& object,
                                          const Path& source) {
        m_build.usesCuda = true;
        // Kernels in one file may call device functions in another.
        const bool hasSeveral = m_builder.m_settings.files.size() > 1;
        return errorsWithHeadersFound({"-c", "-O1", "-g", hasSeveral ? "-rdc=true" : "-rdc=false",
                                       "--expt-relaxed-constexpr", "--extended-lambda",
                                       "-Xcompiler",
                                       "-fPIC,-fkeep-static-functions,-fno-strict-aliasing", "-MMD",
                                       "-MF", "unit.d", unit, "-o", object},
                                      source);
    }

    void compile(const Path& source, const Words& kept) {
        const std::string object = fmt::format("unit{}.o", m_objects.size());
        const std::string unit =
            fmt::format("unit{}.{}", m_objects.size(), isCuda(source) ? "cu" : "cpp");
        m_folder.write(unit, includingSource(source, kept));
        const std::vector<Diagnostic> errors =
            m_isForGpu ? compileForGpu(unit, object, source) : compileForHost(unit, object, source);
        if (!errors.empty())
            fail(source.filename().string() + " does not compile.", errors);
        m_objects.push_back(object);
        std::vector<Path> files =
            filesInDependencyList(m_folder.path() / "unit.d", m_folder.path());
        files.insert(files.begin(), source);
        for (const Path& file : files) {
            if (!contains(m_build.files, file))
                m_build.files.push_back(file);
        }
    }

    [[noreturn]] void fail(std::string summary, std::vector<Diagnostic> errors) const {
        const Words missing = missingHeaders();
        const auto misses = [&](std::string_view start) {
            return std::any_of(missing.begin(), missing.end(),
                               [&](const std::string& one) { return one.starts_with(start); });
        };
        if (const std::string feature = m_isForGpu ? "" : featureBeyondEmulation(errors);
            !feature.empty())
            summary = fmt::format(
                "The code uses {}, which cannot be emulated. It needs a GPU and nvcc.", feature);
        else if (misses("torch/") || misses("ATen/"))
            summary += " For a PyTorch extension, audit a Python function that calls it.";
        else if (misses("opencv2/core") || misses("opencv2/opencv"))
            summary += " It includes OpenCV's headers. On Debian or Ubuntu, run: sudo apt install "
                       "libopencv-dev";
        else if (!missing.empty())
            summary += fmt::format(
                " These headers were not found, so add their folders if it needs them: {}.",
                fmt::join(missing, ", "));
        for (Diagnostic& error : errors) {
            if (error.where.file.string().starts_with(m_folder.path().string()))
                error.where = {};
        }
        throw BuildError(summary, std::move(errors));
    }

    void link(const Words& libraries) const {
        const Words options = m_isForGpu
                                  ? Words{"-Xcompiler", "-fPIC", "-Xlinker", "-z,lazy,-Bsymbolic"}
                                  : Words{"-Wl,-z,lazy,-Bsymbolic,--wrap=memcpy,--wrap=memset"};
        const std::vector<Diagnostic> errors =
            errorsOf(compiler() + options + m_objects + libraries +
                     Words{"-shared", "-o", m_build.library.filename()});
        if (!errors.empty())
            fail("The code does not link.", errors);
    }

    /// A file that does not build is left out, as the entry may never call what it defines.
    bool addCompanions(const Words& foreign) {
        Words names;
        for (const std::string& symbol : foreign) {
            // A project's logging can be far larger than its kernel, and runs only after an error.
            if (!demangled(symbol).starts_with("cv::") &&
                lowerCase(demangled(symbol)).find("log") == std::string::npos)
                names.push_back(lastNameOf(symbol));
        }
        const std::size_t before = m_objects.size();
        for (const Path& source : companionsOf(m_build.files, names)) {
            try {
                compile(source, {});
                m_build.notes.push_back(
                    fmt::format("{} was built too, as it defines what the code calls.",
                                source.filename().string()));
            } catch (const BuildError&) {
                m_build.notes.push_back(fmt::format("{} does not compile, and was left out.",
                                                    source.filename().string()));
            }
        }
        return m_objects.size() > before;
    }

    /// A library loads without a function that it may never call, but not without a variable. C's
    /// names do not say which they are, and count as variables.
    bool allowUndefinedVariables(const Words& foreign) {
        Words words{"objcopy"};
        for (const std::string& symbol : foreign) {
            if (demangled(symbol).find('(') == std::string::npos &&
                demangled(symbol).find("cv::") == std::string::npos && !symbol.starts_with("npp")) {
                words.push_back("--weaken-symbol=" + symbol);
                m_build.undefinedVariables.push_back(demangled(symbol));
            }
        }
        for (std::size_t i = 0; words.size() > 1 && i < m_objects.size(); ++i)
            static_cast<void>(errorsOf(words + Words{m_objects[i]}));
        return words.size() > 1;
    }

    Builder& m_builder;
    const ScratchFolder& m_folder;
    bool m_isForGpu;
    const Progress& m_progress;
    Build m_build;
    Words m_objects;
};

Builder::Builder(CodeSettings settings) : m_settings(std::move(settings)) {
    writeStandIns(*m_folder);
    for (const Path& folder : m_settings.includeFolders) {
        if (!fs::is_directory(folder))
            refuse(folder.string(), "there is no such include folder");
        m_givenFolders.push_back(
            linkTo(folder, *m_folder, fmt::format("given{}", m_givenFolders.size())));
    }
}

Build Builder::build(Target target, const Words& kept, const Progress& progress) {
    for (const Path& source : m_settings.files)
        const FileReader refusesWhatIsMissing(source);
    return Run(*this, target, progress).run(kept);
}

} // namespace warplens::code
