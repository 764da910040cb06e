#pragma once

#include "tests/support/command_line.h"
#include "tests/support/tensors.h"

#include <map>

namespace warplens::test {

/// Builds small labelled sets in the scratch folder, and reads what an export made of them.
class Dataset : public CommandLine {
protected:
    static constexpr const char* kTwoTiles = " --tile 100x100 --overlap 0.2 -o out";

    static void savePicture(const Path& name, Size size = {180, 100}, unsigned seed = 1) {
        std::filesystem::create_directories(std::filesystem::absolute(name).parent_path());
        save(name,
             Dice(seed).noise(PixelType::U8, Shape{1, 3}.withSize(size), Packing::Interleaved));
    }

    void write(const std::string& name, const std::string& text) {
        std::filesystem::create_directories(Path(folder / name).parent_path());
        folder.write(name, text);
    }

    /// set.json, with one 180 × 100 image, a.png. Each annotation gets its ids.
    void writeCoco(const std::string& annotations) {
        savePicture("a.png");
        Json list = Json::parse(annotations);
        for (std::size_t i = 0; i < list.size(); ++i)
            list[i].update(Json{{"id", i + 1}, {"image_id", 1}, {"category_id", 7}});
        write("set.json",
              R"({"images": [{"id": 1, "file_name": "a.png", "width": 180, "height": 100}],
                              "categories": [{"id": 7, "name": "car"}], "annotations": )" +
                  list.dump() + '}');
    }

    /// set.json, with a box on each of these images of 180 × 100.
    void writeCocoOf(const std::vector<std::string>& names) {
        Json set{{"categories", {{{"id", 1}, {"name", "car"}}}}};
        for (std::size_t i = 0; i < names.size(); ++i) {
            set["images"].push_back(
                {{"id", i}, {"file_name", names[i]}, {"width", 180}, {"height", 100}});
            set["annotations"].push_back(
                {{"id", i}, {"image_id", i}, {"category_id", 1}, {"bbox", {70, i, 40, 20}}});
        }
        write("set.json", set.dump());
    }

    Json read(const std::string& name) { return Json::parse(folder.read(name)); }

    /// The annotations that cutting these into two tiles gives.
    Json cut(const std::string& annotations, const std::string& options = "") {
        writeCoco(annotations);
        const Outcome outcome = run(concat("dataset set.json --force", kTwoTiles, ' ', options));
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        return read("out/annotations.json")["annotations"];
    }

    static Json column(const Json& rows, const char* key) {
        Json values = Json::array();
        for (const Json& row : rows)
            values.push_back(row.at(key));
        return values;
    }

    /// Every file under a folder, with its bytes.
    std::map<std::string, std::string> contents(const std::string& root) {
        std::map<std::string, std::string> files;
        for (const std::string& name : folder.listing()) {
            if (name.starts_with(root + '/') && std::filesystem::is_regular_file(name))
                files[name.substr(root.size() + 1)] = folder.read(name);
        }
        return files;
    }
};

inline Json operator""_j(const char* text, std::size_t size) {
    return Json::parse(text, text + size);
}

} // namespace warplens::test
