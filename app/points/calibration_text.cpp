#include "app/points/calibration_text.h"

#include "app/points/number_tree.h"
#include "gpu/core/contains.h"
#include "gpu/core/error.h"
#include "gpu/core/number_text.h"

#include <pugixml.hpp>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace warplens {
namespace {

constexpr int kDeepestCalibrationKey = 6;
/// YAML's aliases can make a small file into a huge tree.
constexpr int kMostCalibrationNodes = 1'000'000;

/// The words under each key of a file, at any depth. A matrix's are those of its "data".
class CalibrationEntries {
public:
    CalibrationEntries(std::string_view text, const std::string& field) : m_field(field) {
        std::string plain(trimmed(plainText(text)));
        if (plain.starts_with('<')) {
            pugi::xml_document document;
            if (const auto result = document.load_string(plain.c_str()); !result)
                refuse(field, "it is not valid XML: ", result.description());
            addXml(document, 0);
            return;
        }
        // OpenCV's first line, "%YAML:1.0", is not valid YAML, nor are JSON's tabs.
        if (plain.starts_with('%'))
            plain.erase(0, plain.find('\n'));
        std::replace(plain.begin(), plain.end(), '\t', ' ');
        try {
            addYaml(YAML::Load(plain), 0);
        } catch (const YAML::Exception& error) {
            refuse(field, "it is not valid YAML or JSON at line ", error.mark.line + 1, ": ",
                   printable(error.msg));
        }
    }

    /// Under the first of the keys that there is.
    [[nodiscard]] std::vector<std::string> words(std::initializer_list<const char*> keys) const {
        for (const char* key : keys) {
            const auto [first, last] = m_entries.equal_range(key);
            if (std::any_of(first, last,
                            [one = first](const auto& other) { return other != *one; }))
                refuse(m_field, "it holds several cameras; keep only the one that is meant");
            if (first != last)
                return first->second;
        }
        return {};
    }

    [[nodiscard]] std::vector<double> numbers(std::initializer_list<const char*> keys) const {
        std::vector<double> all;
        for (const std::string& word : words(keys)) {
            const std::optional<double> number = toNumber(word);
            if (!number || !std::isfinite(*number))
                refuse(m_field, '"', printable(word), "\" is not a number");
            all.push_back(*number);
        }
        return all;
    }

private:
    /// "Camera_Matrix" and "cameraMatrix" are one key.
    void add(std::string_view key, const std::vector<std::string>& words) {
        std::string plain = lowerCase(key);
        std::erase_if(plain, [](char letter) { return letter == '_' || letter == ' '; });
        m_entries.emplace(plain, words);
    }

    void addXml(const pugi::xml_node& parent, int depth) {
        for (const pugi::xml_node& node : parent.children()) {
            const pugi::xml_node values = node.child("data") ? node.child("data") : node;
            const auto words = splitAny(values.child_value(), " \t\r\n\"");
            if (!words.empty())
                add(node.name(), {words.begin(), words.end()});
            else if (depth < kDeepestCalibrationKey)
                addXml(node, depth + 1);
        }
    }

    void countNode() {
        if (++m_nodes > kMostCalibrationNodes)
            refuse(m_field, "it holds too many values to be a calibration");
    }

    void gatherWords(const YAML::Node& node, int depth, std::vector<std::string>& words) {
        countNode();
        if (node.IsScalar())
            words.push_back(node.Scalar());
        if (!node.IsSequence() || depth > kDeepestCalibrationKey)
            return;
        for (const YAML::Node& item : node)
            gatherWords(item, depth + 1, words);
    }

    void addYaml(const YAML::Node& parent, int depth) {
        if (!parent.IsMap() || depth > kDeepestCalibrationKey)
            return;
        for (const auto& entry : parent) {
            const YAML::Node& node = entry.second;
            std::vector<std::string> words;
            gatherWords(node.IsMap() && node["data"] ? node["data"] : node, 0, words);
            if (!words.empty())
                add(entry.first.Scalar(), words);
            else if (entry.first.Scalar() != "roi") // ROS's has a width and a height of its own
                addYaml(node, depth + 1);
        }
    }

    const std::string& m_field;
    std::multimap<std::string, std::vector<std::string>> m_entries;
    int m_nodes = 0;
};

/// The left three columns of three rows.
Matrix3x3 leftThreeColumns(std::span<const double> numbers) {
    Matrix3x3 matrix{};
    for (std::size_t i = 0; i < 9; ++i)
        matrix[i / 3][i % 3] = numbers[i / 3 * (numbers.size() / 3) + i % 3];
    return matrix;
}

bool isDistortionCount(std::size_t count) {
    return contains(kDistortionCounts, count);
}

void readLensModel(const CalibrationEntries& entries, Camera& camera, const std::string& field) {
    camera.distortion = entries.numbers({"distortioncoefficients", "distortioncoeffs", "distcoeffs",
                                         "distcoeff", "distcoefs", "distortion", "dist", "d"});
    if (!isDistortionCount(camera.distortion.size()))
        refuse(field, "4, 5, 8, 12 or 14 distortion coefficients are needed, and it has ",
               camera.distortion.size());
    const auto firstWord = [&](const char* key) {
        const std::vector<std::string> words = entries.words({key});
        return words.empty() ? "" : lowerCase(words.front());
    };
    const std::string model = firstWord("distortionmodel");
    camera.isFisheye = model == "equidistant" || model == "fisheye" ||
                       firstWord("fisheyemodel") == "1" || firstWord("fisheye") == "true";
    constexpr std::array kPinholes{"", "plumb_bob", "rational_polynomial", "radtan",
                                   "radial-tangential"};
    if (!camera.isFisheye && !contains(kPinholes, model))
        refuse(field, "the distortion model \"", printable(model), "\" is not one of OpenCV's");
    // ROS pads a fisheye's four with a zero.
    if (camera.isFisheye && camera.distortion.size() == 5 && camera.distortion.back() == 0)
        camera.distortion.pop_back();
}

std::optional<Size> calibratedSizeIn(const CalibrationEntries& entries) {
    const std::vector<double> width = entries.numbers({"imagewidth", "width"});
    const std::vector<double> height = entries.numbers({"imageheight", "height"});
    const std::vector<double> sides = width.size() == 1 && height.size() == 1
                                          ? std::vector{width[0], height[0]}
                                          : entries.numbers({"resolution", "cameraresolution"});
    if (sides.size() != 2 || std::min(sides[0], sides[1]) < 1 || sides[0] + sides[1] > 1e9)
        return std::nullopt;
    return Size{std::lround(sides[0]), std::lround(sides[1])};
}

} // namespace

Camera parseCalibration(std::string_view text, const std::string& field) {
    const CalibrationEntries entries(text, field);
    std::vector<double> k =
        entries.numbers({"cameramatrix", "intrinsicmatrix", "mtx", "k", "intrinsics"});
    if (k.size() == 4)
        k = {k[0], 0, k[2], 0, k[1], k[3], 0, 0, 1};
    if (k.size() != 9)
        refuse(field, "it has no 3x3 camera matrix under camera_matrix, cameraMatrix, mtx or K");
    Camera camera{.matrix = leftThreeColumns(k), .calibratedSize = calibratedSizeIn(entries)};
    if (!isCameraMatrix(*camera.matrix))
        refuse(field, "its camera matrix is not [[fx, 0, cx], [0, fy, cy], [0, 0, 1]]");
    readLensModel(entries, camera, field);

    const std::vector<double> projection =
        entries.numbers({"newcameramatrix", "newcameramtx", "projectionmatrix", "p"});
    if (projection.size() != 9 && projection.size() != 12)
        return camera;
    if (const Matrix3x3 wanted = leftThreeColumns(projection);
        isCameraMatrix(wanted) && wanted != camera.matrix)
        camera.newMatrix = wanted;
    // Without a projection, an R is the camera's pose, and no rectification.
    if (const std::vector<double> turn = entries.numbers({"rectificationmatrix", "r"});
        turn.size() == 9 && isCameraMatrix(leftThreeColumns(projection)) &&
        turn != std::vector<double>{1, 0, 0, 0, 1, 0, 0, 0, 1})
        camera.rectification = leftThreeColumns(turn);
    return camera;
}

Camera withPastedCalibration(Camera camera, std::string_view text, const std::string& field) {
    std::vector<double> numbers;
    try {
        return parseCalibration(text, field);
    } catch (const Error&) {
        // A file's own complaint says more than a count of its numbers would.
        if (text.find("data") != std::string_view::npos ||
            text.find("model") != std::string_view::npos)
            throw;
        numbers = parseNumberTree(text, field).flattened();
    }
    const std::span<const double> all(numbers);
    const bool hasMatrix = all.size() >= 9 && isCameraMatrix(leftThreeColumns(all.first(9)));
    const std::span<const double> rest = all.subspan(hasMatrix ? 9 : 0);
    if (!(hasMatrix && rest.empty()) && !isDistortionCount(rest.size()))
        refuse(field,
               "it takes [[fx, 0, cx], [0, fy, cy], [0, 0, 1]], or 4, 5, 8, 12 or 14 "
               "coefficients, or both in that order; these ",
               all.size(), " numbers are neither");
    if (hasMatrix)
        camera = {leftThreeColumns(all.first(9)), camera.distortion, camera.isFisheye};
    if (!rest.empty()) {
        camera.distortion.assign(rest.begin(), rest.end());
        camera.isFisheye = camera.isFisheye && rest.size() == 4;
    }
    return camera;
}

} // namespace warplens
