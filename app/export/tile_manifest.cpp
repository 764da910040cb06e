#include "app/export/tile_manifest.h"

#include "app/text/format.h"

#include <fstream>
#include <map>

namespace warplens {
namespace {

constexpr std::string_view kManifestFormat = "warplens-tiles";

/// A name need not be UTF-8, and JSON must be.
std::string asJsonText(const std::string& name) {
    return Json(name).dump(-1, ' ', false, Json::error_handler_t::replace);
}

/// Keeps, for each key, the last text and all the whole numbers below it.
struct ManifestValues final : Json::json_sax_t {
    std::map<std::string, std::string> texts;
    std::map<std::string, std::vector<Index>> numbers;
    std::string current;

    bool key(std::string& name) override {
        current = name;
        return true;
    }
    bool string(std::string& text) override {
        texts[current] = text;
        return true;
    }
    bool number_unsigned(std::uint64_t number) override {
        numbers[current].push_back(static_cast<Index>(number));
        return true;
    }
    bool parse_error(std::size_t, const std::string&, const Json::exception&) override {
        return false;
    }
    bool null() override { return true; }
    bool boolean(bool) override { return true; }
    bool number_integer(std::int64_t) override { return true; }
    bool number_float(double, const std::string&) override { return true; }
    bool binary(Json::binary_t&) override { return true; }
    bool start_object(std::size_t) override { return true; }
    bool end_object() override { return true; }
    bool start_array(std::size_t) override { return true; }
    bool end_array() override { return true; }
};

/// Whether a tile of the plan has this very box.
bool planHasBox(const SlicePlan& plan, const Box& box) {
    return plan.imageSize().contains({box.x0, box.y0}) &&
           plan.box(plan.tileAt({plan.x.lastHolding(box.x0), plan.y.lastHolding(box.y0)})) == box;
}

} // namespace

void writeManifest(AtomicFile& file, const Path& source, const Json& settings,
                   const TileFiles& files, std::span<const Index> bytes) {
    Json head{{"format", kManifestFormat},
              {"version", kManifestVersion},
              {"source", source.filename().string()}};
    head.update(settings);
    const std::string text = formatJson(head);
    file.write(std::string_view(text).substr(0, text.rfind("\n}")));
    const auto writeList = [&](const char* key, const auto& textOf) {
        file.write(fmt::format(",\n  \"{}\": [", key));
        for (Index tile = 0; tile < files.plan.count(); ++tile)
            file.write((tile == 0 ? "\n    " : ",\n    ") + textOf(tile));
        file.write("\n  ]");
    };
    writeList("tiles", [&](Index tile) {
        const Box box = files.plan.box(tile);
        return fmt::format("[{}, {}, {}, {}]", box.x0, box.y0, box.x1, box.y1);
    });
    writeList("files", [&](Index tile) { return asJsonText(files.name(tile)); });
    writeList("bytes", [&](Index tile) { return std::to_string(bytes[tile]); });
    file.write("\n}\n");
}

EarlierTiles::EarlierTiles(const Path& manifest, const Path& source)
    : m_folder(manifest.parent_path()) {
    std::ifstream stream(manifest);
    if (!stream)
        return;
    ManifestValues values;
    const bool isWhole = Json::sax_parse(stream, &values);
    if (values.texts["format"] != kManifestFormat)
        refuse(manifest.string(),
               "it is not the manifest of one image's tiles, so it is never replaced; "
               "choose another folder");
    if (!isWhole || asJsonText(values.texts["source"]) != asJsonText(source.filename().string()))
        return;
    m_extension = Path(values.texts["files"]).extension().string();
    m_corners = std::move(values.numbers["tiles"]);
    m_bytes = std::move(values.numbers["bytes"]);
}

void EarlierTiles::removeOutdated(const TileFiles& current) const {
    for (std::size_t tile = 0; tile < m_corners.size() / 4; ++tile) {
        const Index* corners = &m_corners[4 * tile];
        const Box box{corners[0], corners[1], corners[2], corners[3]};
        if (m_extension == current.extension && planHasBox(current.plan, box))
            continue;
        // The name is made again and not taken from the list, so it can only be a tile's.
        const Path file = m_folder / tileFileName(current.stem, box, m_extension);
        std::error_code gone;
        if (std::filesystem::is_regular_file(std::filesystem::symlink_status(file, gone)) &&
            (tile >= m_bytes.size() ||
             static_cast<Index>(std::filesystem::file_size(file, gone)) == m_bytes[tile]))
            std::filesystem::remove(file, gone);
    }
}

} // namespace warplens
