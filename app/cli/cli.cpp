// The command line's grammar, and the edge where errors become messages and exit statuses.

#include "app/cli/commands.h"
#include "app/engine/progress.h"
#include "app/text/format.h"

#include <CLI/CLI.hpp>

#include <atomic>

namespace warplens {
namespace {

using cli::Arguments;
using Handler = ExitStatus (*)(const cli::Context&);

std::atomic<int> interruption{0};

constexpr const char* kMeantHelp =
    "The pipeline that you meant: its text, a preset, a session or a preprocessor_config.json";
constexpr const char* kConventions = "forward (default), inverse, theta or theta-aligned";
constexpr const char* kMatrixHelp =
    "Six numbers as NumPy, PyTorch or OpenCV prints them, or a file";

/// Leaves out CLI11's "Needs" and "Excludes", which bury the names. A wrong mix says so itself.
class PlainHelp : public CLI::Formatter {
public:
    std::string make_option_opts(const CLI::Option* option) const override {
        const std::string value = option->get_type_size() == 0 ? "" : option->get_type_name();
        return value.empty() ? "" : ' ' + value;
    }

    std::string make_option_desc(const CLI::Option* option) const override {
        return option->get_description() +
               (option->get_required() && option->nonpositional() ? " (required)" : "");
    }
};

class Grammar {
public:
    explicit Grammar(Arguments& arguments) : m_arguments(arguments) {
        m_app.formatter(std::make_shared<PlainHelp>());
        m_app.set_version_flag("--version", "Warplens " WARPLENS_VERSION);
        m_app.require_subcommand(0, 1);
        m_app.add_flag("--json", arguments.json, "Print one JSON object on standard output");
        m_app.footer("Exit status: 0 done; 1 a comparison failed, or nothing was explained; 2 bad "
                     "usage or input; 3 a device or write failure.");
        command("devices", "List the backends that this machine has", cli::devices);
        addFileCommands();
        addApply();
        addWarp();
        addSample();
        addSlice();
        addDiff();
        addCheck();
        addAudit();
        addMatrix();
        addRun();
        addExplain();
        addDataset();
        addUnmap();
    }

    CLI::App& app() { return m_app; }
    [[nodiscard]] Handler chosen() const { return m_chosen; }

private:
    void command(const char* name, const char* help, Handler handler) {
        m_command = m_app.add_subcommand(name, help);
        m_command->callback([this, handler] { m_chosen = handler; });
        flag("--json", m_arguments.json, "Print one JSON object on standard output");
    }

    CLI::Option* option(const char* name, const char* value, cli::Text& target, const char* help) {
        return m_command
            ->add_option_function<std::string>(
                name, [&target](const std::string& text) { target = text; }, help)
            ->type_name(value);
    }

    CLI::Option* flag(const char* name, bool& target, const char* help) {
        return m_command->add_flag(name, target, help);
    }

    CLI::Option* file(const char* name, const char* help) {
        return m_command
            ->add_option_function<std::string>(
                name, [this](const std::string& text) { m_arguments.files.push_back(text); }, help)
            ->type_name("");
    }

    CLI::Option* source() { return file("SRC", "An image, an array, or sample:chart"); }

    void addReading() {
        Arguments& a = m_arguments;
        for (CLI::Option* added :
             {option("--layout", "L", a.layout, "An array's axes: hw, hwc, chw, nchw or nhwc"),
              option("--key", "NAME", a.key, "Which array of an npz or safetensors file"),
              option("--page", "N|all", a.page, "Which page, from 1; all of them make a batch"),
              flag("--ignore-orientation", a.ignoreOrientation,
                   "Leave a photograph as it is stored"),
              flag("--palette-indices", a.paletteIndices, "A palette's indices, not its colours"),
              option("--raw-shape", "SHAPE", a.rawShape,
                     "Read a raw dump of this shape, such as 480x640x3"),
              option("--raw-type", "T", a.rawType,
                     "uint8 (default), float32, float16, bfloat16 and others"),
              option("--raw-pitch", "BYTES", a.rawPitch, "From the start of one row to the next"),
              option("--raw-offset", "BYTES", a.rawOffset, "What to skip at the start"),
              flag("--bgr", a.bgr, "The dump has blue first")})
            added->group("Reading");
    }

    void reportOption() {
        option("--report", "R.html", m_arguments.report,
               "Write the verdict, the findings and the pictures as one page");
    }

    void addForce() { flag("--force", m_arguments.force, "Replace files that exist"); }

    CLI::Option* addOutput(const char* help) {
        addForce();
        option("--scale", "S", m_arguments.scale,
               "Write 8 bits, from: range (lowest to highest), unit (0 to 1), signed (-1 to 1) or "
               "clip (0 to 255)");
        return option("-o,--output", "OUT", m_arguments.output, help);
    }

    void addFileCommands() {
        command("info", "Say what a file holds, and how it is read", cli::info);
        file("FILE", "An image or an array")->required();
        addReading();
        command("convert", "Write a file's values in another format", cli::convert);
        file("FILE", "An image or an array")->required();
        addOutput("A .png, .jpg, .tif, .bmp or .npy file")->required();
        addReading();
    }

    void addMode() {
        option("--mode", "MODE", m_arguments.mode, "nearest, bilinear (default) or bicubic");
    }

    void addRounding() {
        option("--rounding", "R", m_arguments.rounding,
               "Of an integer source's results: round (default), truncate, or none for float32");
    }

    /// Returns the output option.
    CLI::Option* addComputing(const char* outputHelp) {
        option("--backend", "B", m_arguments.backend, "auto (default), cuda, cpu or reference");
        flag("--check", m_arguments.check, "Also compare the result with the f64 reference");
        option("--save-session", "FILE", m_arguments.saveSession, "Also write a .warplens session");
        addReading();
        return addOutput(outputHelp);
    }

    void addSources(const char* help, bool required) {
        m_command
            ->add_option_function<std::vector<std::string>>(
                "SRC",
                [this](const std::vector<std::string>& names) {
                    m_arguments.files.insert(m_arguments.files.end(), names.begin(), names.end());
                },
                help)
            ->type_name("")
            ->required(required);
    }

    void addApply() {
        command("apply", "Run a pipeline, from a frame or an image to a tensor", cli::apply);
        addSources("Images, arrays, raw dumps, or sample:chart", true);
        option("--pipeline", "P", m_arguments.pipeline,
               "Text such as 'letterbox 640x640 | normalize divide=255 | to nchw', or a file: such "
               "text, a session, or a preprocessor_config.json")
            ->required();
        option("--code", "LIBRARY", m_arguments.code,
               "Also print the pipeline as opencv, torchvision or warplens code");
        addComputing("A file; or a folder, for tiles or for several sources")->required();
    }

    void addWarp() {
        Arguments& a = m_arguments;
        command("warp", "Apply an affine matrix", cli::warp);
        source()->required();
        option("--matrix", "M", a.matrix,
               fmt::format("{} (required, or --like)", kMatrixHelp).c_str());
        option("--convention", "C", a.convention, kConventions);
        option("--size", "WxH", a.size, "The output's size (default: the source's)");
        addMode();
        option("--padding", "P", a.padding,
               "constant (default), border, reflect, reflect101 or wrap");
        option("--fill", "V[,V...]", a.fill,
               "For constant: one value, or one a channel (default 0)");
        option("--code", "LIBRARY", a.code,
               "Also print the same warp as opencv, opencv-cpp or pytorch code");
        option("--arithmetic", "A", a.arithmetic,
               "float (default), or opencv4: the bits of OpenCV 4's cv::warpAffine");
        addRounding();
        CLI::Option* like = option("--like", "NAME", a.like,
                                   "In place of a matrix, resize as a library does: opencv-linear, "
                                   "torch-bilinear, pillow-bicubic, letterbox-pad and others")
                                ->excludes("--matrix", "--convention", "--mode", "--padding");
        option("--crop", "X0,Y0,X1,Y1", a.crop, "The part of the source to resize")->needs(like);
        option("--place", "X0,Y0,X1,Y1", a.place, "Where in the output it goes")->needs(like);
        option("--flip", "F", a.flip,
               "horizontal, vertical or both, after resizing; or before it, as horizontal-first")
            ->needs(like);
        addComputing("A .png, .jpg, .tif, .bmp or .npy file")->required();
    }

    void addSample() {
        Arguments& a = m_arguments;
        command("sample", "Sample at a grid's points, as grid_sample does", cli::sample);
        source()->required();
        option("--grid", "GRID", a.grid,
               "An array [N x] H x W x 2, a .flo file, a table, a preset or a recipe")
            ->required();
        option("--grid-key", "NAME", a.gridKey,
               "Which array of the grid's npz or safetensors file");
        option("--grid-units", "U", a.gridUnits, "normalized (default), pixels or flow");
        addMode();
        option("--padding", "P", a.padding, "zeros (default), border or reflection");
        flag("--align-corners", a.alignCorners, "-1 and 1 are the corner pixels' centres");
        addRounding();
        addComputing("A .png, .jpg, .tif, .bmp or .npy file")->required();
    }

    void addSlice() {
        Arguments& a = m_arguments;
        command("slice", "Cut overlapping tiles, as SAHI does", cli::slice);
        CLI::Option* image = source();
        option("--tile", "WxH|auto", a.tile, "The tiles' size (default: auto)");
        option("--overlap", "R[,RY]", a.overlap,
               "From 0 to below 1 (default 0.2, or auto's choice)");
        option("--order", "O", a.order, "rows (default) or columns");
        flag("--pad", a.pad, "Keep the size of a tile that is larger than the image");
        option("--fill", "V", a.fill, "What a padded tile is filled with (default 114)");
        CLI::Option* plan = flag("--plan", a.plan, "Print the tiles and cut nothing");
        option("--source-size", "WxH", a.sourceSize, "With --plan, in place of SRC")
            ->needs(plan)
            ->excludes(image);
        addComputing("A folder for tiles and a manifest, or one .npy batch")->excludes(plan);
    }

    void addDiff() {
        Arguments& a = m_arguments;
        command("diff", "Compare two images or arrays", cli::diff);
        file("A", "An image or an array")->required();
        file("B", "Another, of the same shape")->required();
        option("--tolerance", "T", a.tolerance,
               "Absolute (default: 0 for integers; for floats, each value's own bound)");
        option("--heatmap", "OUT.png", a.heatmap, "Write a picture of the errors");
        m_command->preparse_callback([&a](std::size_t) { a.comparesFiles = true; });
        addForce();
        addReading();
    }

    void addCheck() {
        Arguments& a = m_arguments;
        command("check",
                "Hold your outputs against the pipeline that you meant, or give the "
                "window's verdict on a session",
                cli::check);
        file("SOURCES", "A source, a folder of them, or a .warplens session")->required();
        file("OUTPUTS", "What your code made of it; in a folder, files pair by their stems");
        CLI::Option* meant = option("--meant", "P", a.meant, kMeantHelp);
        flag("--exact", a.exact, "Fail an unbiased difference within one level too")->needs(meant);
        option("--junit", "R.xml", a.junit, "Write the results as JUnit XML")->needs(meant);
        reportOption();
        option("--backend", "B", m_arguments.backend,
               "For a session's first computed side: auto, cuda, cpu or reference")
            ->excludes(meant);
        option("--tolerance", "T", a.tolerance, "Absolute, in place of a session's")
            ->excludes(meant);
        addReadingOfPairs();
    }

    void addAudit() {
        Arguments& a = m_arguments;
        command(
            "audit",
            "Build and run your own code, and name how it departs from the pipeline that you meant",
            cli::auditCode);
        const auto list = [&](const char* name, const char* type, std::vector<std::string>& values,
                              const char* help) {
            return m_command->add_option(name, values, help)->type_name(type);
        };
        list("FILE", "", a.files,
             ".cu and .cpp files, script.py:function, or a session that has code");
        option("--meant", "P", a.meant,
               "The pipeline, as text or a file; or grid_sample, for each of its options");
        reportOption();
        option("--command", "TEXT", a.command, "In place of files: 'program {input} {output}'");
        option("--entry", "NAME", a.entry,
               "The function to call (default: the one that fits best)");
        list("--bind", "NAME=VALUE", a.binds,
             "A parameter's value, such as fill=114 or n=source_width")
            ->allow_extra_args(false);
        list("-I", "DIR", a.includeFolders, "A folder of headers")->allow_extra_args(false);
        list("-D", "NAME[=VALUE]", a.defines, "A macro")->allow_extra_args(false);
        option("--source", "SRC", a.source,
               "Gives the type and the channels, and is tried too (default: 8-bit RGB)");
        option("--feed", "ORDER", a.feed,
               "rgb (default), or bgr to reverse the channels for the code alone");
        flag("--exact", a.exact, "Fail an unbiased difference within one level too");
        option("--backend", "B", a.backend,
               "auto (default); cuda to insist on the GPU; cpu to emulate");
        option("--time-limit", "SECONDS", a.timeLimit, "For one call of the code (default: 10)");
        option("--memory-limit", "GB", a.memoryLimit,
               "For the code (default: 8, or half of what is free)");
        option("--save-session", "FILE", a.saveSession,
               "Write a session with this code and these values");
        flag("--force", a.force, "Replace the session or the report if it exists");
        addReading();
    }

    void addMatrix() {
        Arguments& a = m_arguments;
        command("matrix", "Write a matrix in all four conventions", cli::matrix);
        option("M", "", a.matrix, kMatrixHelp)->required();
        option("--convention", "C", a.convention, kConventions);
        option("--source-size", "WxH", a.sourceSize, "The source's size")->required();
        option("--size", "WxH", a.size, "The output's size (default: the source's)");
    }

    void addRun() {
        command("run", "Replay a session, on its own source or on others", cli::run);
        file("SESSION", "A .warplens file, or a packed one")->required();
        addSources("Sources to use in place of the session's", false);
        addComputing("A file; or a folder, for tiles or for several sources")->required();
    }

    void addExplain() {
        Arguments& a = m_arguments;
        command("explain", "Find how an output was made from a source, and what went wrong",
                cli::explainMismatch);
        source()->required();
        file("OUTPUT", "What your code made of it")->required();
        CLI::Option* matrix =
            option("--matrix", "M", a.matrix, "The matrix that you meant, if you know it");
        option("--convention", "C", a.convention, kConventions)->needs(matrix);
        CLI::Option* grid =
            option("--grid", "GRID", a.grid, "The grid that you sampled with")->excludes(matrix);
        option("--meant", "P", a.meant, kMeantHelp)->excludes(matrix)->excludes(grid);
        reportOption();
        option("--grid-units", "U", a.gridUnits,
               "What you take it to hold: normalized (default), pixels or flow")
            ->needs(grid);
        option("--grid-key", "NAME", a.gridKey, "Which array of the grid's npz or safetensors file")
            ->needs(grid);
        option("--heatmap", "OUT.png", a.heatmap,
               "Write the residual map: the output less the fit");
        option("--save-session", "FILE", a.saveSession,
               "Write a session that shows the fit beside the output");
        option("--write-probe", "OUT.png", a.writeProbe,
               "Write an image to run your code on, where the source is too plain");
        addReadingOfPairs();
    }

    void addReadingOfPairs() {
        Arguments& a = m_arguments;
        m_command->preparse_callback([&a](std::size_t) { a.comparesFiles = true; });
        addForce();
        addReading();
        option("--output-layout", "L", a.outputLayout, "--layout, for OUTPUT")->group("Reading");
        option("--output-key", "NAME", a.outputKey, "--key, for OUTPUT")->group("Reading");
    }

    void addDataset() {
        Arguments& a = m_arguments;
        command("dataset", "Slice a whole data set with its labels, or plan it", cli::sliceDataset);
        file("LABELS", "COCO JSON, YOLO's data.yaml, or a folder: COCO, YOLO, DOTA or only images");
        option("--images", "DIR", a.images, "Where the images are (default: near the labels)");
        option("--tile", "WxH|auto", a.tile, "The tiles' size (default 512x512)");
        option("--overlap", "R[,RY]", a.overlap, "From 0 to below 1 (default 0.2)");
        option("--min-area-ratio", "A", a.minAreaRatio,
               "A tile keeps a label if it holds this share of it (default 0.1)");
        CLI::Option* output = option("-o,--output", "DIR", a.output,
                                     "The folder to fill; a run that was killed goes on");
        flag("--plan", a.plan, "Count tiles and cut objects, and read no pixels")->excludes(output);
        flag("--sweep", a.sweep, "The same, also for 56 sizes and overlaps")->excludes(output);
        option("--format", "F", a.format, "coco, yolo or dota (default: that of the labels)");
        option("--task", "T", a.task,
               "detect, segment, pose, obb or semantic (default: what the labels hold)");
        option("--orientation", "O", a.orientation,
               "upright or stored: how the labels saw photographs with an EXIF rotation");
        flag("--skip-bad-labels", a.skipBadLabels,
             "Succeed even if labels that are not understood are left out");
        option("--tile-format", "F", a.tileFormat, "lossless (default) or jpeg");
        option("--quality", "Q", a.quality, "Of JPEG tiles, from 1 to 100 (default 75, as SAHI's)");
        flag("--skip-empty", a.skipEmpty, "Leave out tiles with no label");
        CLI::Option* share = option("--val", "SHARE", a.validation,
                                    "Put this share of the source images in a validation split");
        option("--seed", "N", a.seed, "Which images those are (default 0)")->needs(share);
        CLI::Option* shard = option("--shard", "I/N", a.shard,
                                    "Cut every Nth image; I runs from 0 to N-1, or from 1 to N")
                                 ->needs(output);
        flag("--merge", a.merge, "Finish the folder once all shards are done")
            ->needs(output)
            ->excludes(shard);
        addForce();
    }

    void addUnmap() {
        Arguments& a = m_arguments;
        command("unmap", "Carry a detector's boxes from a pipeline's output back to the source",
                cli::unmap);
        file("DETECTIONS", "COCO results, whose image_id is the output's item or tile, from 0")
            ->required();
        option("--pipeline", "P", a.pipeline,
               "What made the detector's input: pipeline text, a session or a "
               "preprocessor_config.json")
            ->required();
        option("--source-size", "WxH", a.sourceSize, "The source's size")->required();
        flag("--merge", a.merge, "Join the boxes of one object, as SAHI does by default");
        option("--min-score", "S", a.minScore, "First leave out boxes that score less");
        flag("--no-clip", a.noClip, "Let boxes reach past their tile and past the source");
        option("--image-id", "N", a.imageId, "The image_id to write (default 0)");
        option("-o,--output", "OUT.json", a.output, "COCO results on the source")->required();
        addForce();
    }

    Arguments& m_arguments;
    CLI::App m_app{"Runs and checks image preprocessing, on the GPU or the CPU.", "warplens-cli"};
    CLI::App* m_command = nullptr;
    Handler m_chosen = nullptr;
};

} // namespace

void interruptCli(int signal) {
    interruption = signal;
}

int cliInterruption() {
    return interruption;
}

void cli::stopIfInterrupted(double) {
    if (cliInterruption() != 0)
        cancelWork();
}

ExitStatus cli::reportError(const Error& error, std::ostream& err) {
    constexpr std::pair<std::string_view, std::string_view> kHints[] = {
        {"overwrite", "; pass --force to replace it"},
        {"layout", "; say which with --layout"},
        {"key", "; say which with --key"},
        {"images", "; say where they are with --images"},
        {"bad-labels", "; pass --skip-bad-labels to export without them"},
        {"output-layout", "; say which with --output-layout"},
        {"output-key", "; say which with --output-key"},
        {"grid-key", "; say which with --grid-key"},
        {"raw", "; for a raw dump, pass --raw-type and --raw-shape"},
        {"8 bits", ", or pick a --scale to 8 bits: range, unit, signed or clip"}};
    err << "warplens-cli: " << error.what();
    // A stage's setting may share its name with an option, which would not mend it.
    for (const auto& [field, hint] : kHints)
        err << (error.field() == field && !error.stage() ? hint : "");
    err << '\n';
    return error.kind() == ErrorKind::Input ? kBadInput : kDeviceOrWriteFailure;
}

ExitStatus runCli(const std::vector<std::string>& arguments, Backends& backends, std::ostream& out,
                  std::ostream& err) {
    Arguments given;
    Grammar grammar(given);
    try {
        grammar.app().parse(std::vector(arguments.rbegin(), arguments.rend()));
    } catch (const CLI::ParseError& error) {
        return grammar.app().exit(error, out, err) == 0 ? kDone : kBadInput;
    }
    if (!grammar.chosen()) {
        err << grammar.app().help();
        return kBadInput;
    }
    try {
        Json report = Json::object();
        cli::ReportedPlans plans;
        std::ostream nowhere(nullptr);
        const ExitStatus status =
            grammar.chosen()({given, backends, given.json ? nowhere : out, err, report, plans});
        if (given.json)
            plans.print(out, report);
        if (!out.flush())
            throw Error(ErrorKind::Write, "standard output cannot be written");
        return status;
    } catch (...) {
        const Error error = currentError();
        if (given.json)
            out << formatJson({{"error", error.what()}});
        return cli::reportError(error, err);
    }
}

} // namespace warplens
