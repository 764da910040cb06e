#include "tests/fuzz/targets.h"

#include "app/boxes/detections.h"
#include "app/dataset/cut_label.h"
#include "app/dataset/planner.h"
#include "app/dataset/read_labels.h"
#include "app/document/preprocessor.h"
#include "app/document/session.h"
#include "app/io/formats/formats.h"
#include "app/io/meaning.h"
#include "app/io/nodata.h"
#include "app/io/raw_guess.h"
#include "app/io/read.h"
#include "app/io/tile.h"
#include "app/points/calibration_text.h"
#include "app/points/points_text.h"
#include "app/text/grid_text.h"
#include "app/text/matrix_text.h"
#include "gpu/pipeline/text.h"

#include <sys/mman.h>
#include <unistd.h>

namespace warplens::fuzz {
namespace {

Path asFile(std::string_view bytes) {
    static const int kFile = memfd_create("fuzz", 0);
    if (ftruncate(kFile, 0) != 0 ||
        pwrite(kFile, bytes.data(), bytes.size(), 0) != std::ssize(bytes))
        throw std::logic_error("the input cannot be stored");
    return concat("/proc/self/fd/", kFile);
}

template <class Action>
bool accepted(const Action& action) {
    try {
        action();
        return true;
    } catch (const Error& error) {
        if (error.kind() != ErrorKind::Input)
            throw std::logic_error(concat("not a refusal: ", error.what()));
        return false;
    }
}

/// The length picks the options, so that the bytes stay a whole file.
ReadOptions optionsFor(std::string_view bytes) {
    return {.key = bytes.size() % 2 == 0 ? std::optional<std::string>("b") : std::nullopt,
            .page = bytes.size() % 3 == 0 ? ReadOptions::kAllPages : 1,
            .paletteIndices = bytes.size() % 5 == 0,
            .pagesAreBands = bytes.size() % 7 == 0};
}

template <Decoded (*Read)(FileReader&, const ReadOptions&)>
bool runReader(std::string_view bytes) {
    return accepted([&] {
        FileReader file(asFile(bytes));
        return Read(file, optionsFor(bytes)).values.toImage(file.name());
    });
}

bool runAnyFile(std::string_view bytes) {
    return accepted([&] {
        const Image image = readImage(asFile(bytes), optionsFor(bytes));
        // What a file says of its values is only used once a tile of it is written.
        const Image tile = cutTile(image, {0, 0, 1, 1});
        usualTileFill(image);
        losslessExtension(tile);
        if (tile.pixels.shape().batch == 1)
            asHeldBy(FileFormat::Tiff, tile);
    });
}

/// The first line is the shape and the second the type, as typed. The length sets the rest.
bool runRaw(std::string_view bytes) {
    return accepted([&] {
        const std::size_t first = bytes.find('\n');
        const std::string_view rest = bytes.substr(first + 1);
        const std::string_view numbers = rest.substr(rest.find('\n') + 1);
        ReadOptions options;
        const StoredType type = parseStoredType(rest.substr(0, rest.find('\n')), "type");
        const Dimensions shape = parseShape(bytes.substr(0, first), "shape");
        const auto flags = bytes.size();
        options.raw = RawFormat{
            type, shape, flags % 2 == 0 ? 0 : littleEndianAt(numbers, 0, flags % 3 == 0 ? 8 : 1),
            flags % 5 == 0 ? littleEndianAt(numbers, 8, 8) : 0, flags % 7 == 0};
        FileReader file(asFile(bytes));
        if (flags % 11 == 0)
            guessRawReadings(file, type, options.raw->offset);
        readImage(file.name(), options);
    });
}

bool runMatrix(std::string_view bytes) {
    Affine matrix;
    if (!accepted([&] { matrix = parseMatrix(bytes); }))
        return false;
    if (matrix.isFinite() && parseMatrix(formatMatrix(matrix)) != matrix)
        throw std::logic_error("a matrix changed on being written and read");
    return true;
}

bool runDetections(std::string_view bytes) {
    return accepted([&] { boxes::parseDetections(bytes, "detections"); });
}

bool runCalibration(std::string_view bytes) {
    return accepted([&] { withPastedCalibration({}, bytes, "calibration"); });
}

bool runPoints(std::string_view bytes) {
    return accepted([&] { parsePoints(bytes); });
}

bool runGridTable(std::string_view bytes) {
    return accepted([&] {
        const GridText grid = parseGridText(bytes, "grid");
        if (std::ssize(grid.points) != 2 * grid.size.width * grid.size.height)
            throw std::logic_error("a grid's points do not fit its size");
    });
}

bool runSession(std::string_view bytes) {
    const Path folder = "/no such folder";
    Document document;
    if (!accepted([&] { document = parseSession(bytes, folder, "session"); }))
        return false;
    const std::string written = formatSession(document, folder);
    if (formatSession(parseSession(written, folder, "session"), folder) != written)
        throw std::logic_error("a session changed on being written and read");
    return true;
}

bool runPipeline(std::string_view bytes) {
    Pipeline pipeline;
    if (!accepted([&] { pipeline = parsePipeline(bytes); }))
        return false;
    // As text, in which a NaN equals itself.
    const std::string written = formatPipeline(pipeline);
    if (!pipeline.empty() && formatPipeline(parsePipeline(written)) != written)
        throw std::logic_error("a pipeline changed on being written and read");
    const Index channels = bytes.size() % 2 == 0 ? 3 : 1;
    accepted([&] { lower(pipeline, {{{1, channels, 48, 64}}}); });
    return true;
}

bool runPreprocessor(std::string_view bytes) {
    return accepted([&] {
        parsePipeline(preprocessorText(parseJson(bytes, "preprocessor"), [] { return Json(); }));
    });
}

void cutEachLabel(const dataset::LabelSet& set) {
    for (const dataset::LabelledImage& image : set.images) {
        if (image.size == Size{})
            continue;
        const SlicePlan plan =
            planSlices(image.size, {{image.size.width / 2 + 1, image.size.height / 2 + 1}});
        for (const dataset::Label& label : image.labels)
            dataset::forEachKeepingTile(label, plan, 0.1, [&](Index tile) {
                accepted([&] { dataset::cutLabel(label, plan.box(tile)); });
            });
    }
}

bool runCoco(std::string_view bytes) {
    return accepted([&] { cutEachLabel(dataset::parseCoco(bytes, "labels")); });
}

bool runYolo(std::string_view bytes) {
    dataset::LabelSet set;
    set.images.push_back({"a.png", {180, 100}});
    dataset::parseYoloLines(bytes, {2, 3}, set, set.images[0]);
    cutEachLabel(set);
    return set.issues.empty();
}

} // namespace

const std::vector<Target>& targets() {
    static const std::vector<Target> kAll{
        {"npy", runReader<readNpy>, {".npy"}},
        {"npz", runReader<readNpz>, {".npz"}},
        {"safetensors", runReader<readSafetensors>, {".safetensors"}},
        {"onnx", runReader<readOnnxTensor>, {".pb"}},
        {"flo", runReader<readFlo>, {".flo"}},
        {"pnm", runReader<readPnm>, {".pbm", ".pgm", ".ppm", ".pfm"}},
        {"bmp", runReader<readBmp>, {".bmp"}},
        {"raw", runRaw, {".raw-case"}},
        {"images", runAnyFile, {".png", ".jpg", ".tif", ".webp", ".exr", ".avif", ".jp2", ".j2k"}},
        {"matrix", runMatrix, {".matrix"}},
        {"grid", runGridTable, {".csv"}},
        {"session", runSession, {".warplens"}},
        {"pipeline", runPipeline, {".pipeline"}},
        {"preprocessor", runPreprocessor, {".preprocessor"}},
        {"detections", runDetections, {".detections"}},
        {"calibration", runCalibration, {".calibration"}},
        {"points", runPoints, {".points"}},
        {"coco", runCoco, {".coco"}},
        {"yolo", runYolo, {".yolo"}}};
    return kAll;
}

} // namespace warplens::fuzz
