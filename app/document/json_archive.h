// Writes and reads the document's values as JSON. A structure takes part by having an overload of
// `fields(visit, structure)` in this namespace.
#pragma once

#include "app/document/json_text.h"
#include "app/document/recipe_grid.h"
#include "app/io/samples.h"
#include "app/text/format.h"
#include "gpu/core/number_text.h"
#include "gpu/pipeline/text.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace warplens::archive {

using TypedPoints = std::map<std::pair<Index, Index>, Point>;
template <class Value>
using ByName = std::map<std::string, Value, std::less<>>;

struct Writer {
    Path folder{};
    Json object = Json::object();

    template <class T>
    void operator()(const char* key, const T& value) {
        object[key] = write(value);
    }

    /// Leaves out a value that is the `usual` one.
    template <class T>
    void operator()(const char* key, const T& value, const T& usual) {
        if (value != usual)
            (*this)(key, value);
    }

    /// JSON has no NaN or infinity, and both are worth trying as a fill or a coordinate.
    static Json write(double value) {
        return std::isfinite(value) ? Json(value) : Json(formatExact(value));
    }
    static Json write(bool value) { return value; }
    static Json write(Index value) { return value; }
    static Json write(StoredType type) { return type.name(); }
    /// A file's name need not be UTF-8, as JSON's text must; it is then a list of bytes.
    static Json write(const std::string& text) {
        using Handler = Json::error_handler_t;
        const Json plain = text;
        return plain.dump(-1, ' ', false, Handler::ignore) ==
                       plain.dump(-1, ' ', false, Handler::replace)
                   ? plain
                   : Json(std::vector<std::uint8_t>(text.begin(), text.end()));
    }
    static Json write(const Affine& matrix) { return toJson(matrix); }
    static Json write(Size size) { return toJson(size); }
    static Json write(const Box& box) { return toJson(box); }
    static Json write(Point point) { return Json::array({write(point.x), write(point.y)}); }

    [[nodiscard]] Path fromFolder(const Path& path) const {
        const bool asItIs = path.empty() || folder.empty() || isBuiltIn(path);
        return asItIs ? path : std::filesystem::proximate(path, folder);
    }
    [[nodiscard]] Json write(const Path& path) const { return write(fromFolder(path).string()); }
    /// One text for each stage.
    [[nodiscard]] Json write(const Pipeline& pipeline) const {
        Pipeline stages = pipeline;
        editGridFiles(stages, [&](InputFile& file) { file.path = fromFolder(file.path); });
        Json texts = Json::array();
        for (const Stage& stage : stages)
            texts.push_back(write(formatStage(stage)));
        return texts;
    }
    template <class Value>
    static Json write(const ByName<Value>& values) {
        Json all = Json::object();
        for (const auto& [key, value] : values)
            all[key] = write(value);
        return all;
    }

    static Json write(const TypedPoints& points) {
        Json all = Json::array();
        for (const auto& [cell, point] : points)
            all.push_back({cell.second, cell.first, write(point.x), write(point.y)});
        return all;
    }

    template <class T>
    [[nodiscard]] Json write(const std::optional<T>& value) const {
        return value ? write(*value) : Json();
    }

    template <class T>
    [[nodiscard]] Json write(const T& value) const {
        if constexpr (std::is_enum_v<T>) {
            return nameOf<T>(value);
        } else if constexpr (requires { value.begin(); }) {
            Json list = Json::array();
            for (const auto& item : value)
                list.push_back(write(item));
            return list;
        } else {
            Writer inner{folder};
            T copy = value;
            fields(inner, copy);
            return inner.object;
        }
    }
};

/// A key that is missing leaves its default.
struct Reader {
    Path folder;
    std::string place; ///< the file and the keys that lead here, for messages
    const Json* object = nullptr;

    template <class T>
    void operator()(const char* key, T& value, const T& /*usual*/ = {}) const {
        if (object->contains(key))
            Reader{folder, fmt::format("{}: {}", place, key)}.read(object->at(key), value);
    }

    void expect(bool met, const char* what) const {
        if (!met)
            refuse(place, "it must be ", what);
    }

    void read(const Json& json, double& value) const {
        const auto number = json.is_string() ? toNumber(json.get<std::string>()) : std::nullopt;
        expect(json.is_number() || number, "a number");
        value = number ? *number : json.get<double>();
    }

    void read(const Json& json, Index& value) const {
        expect(json.is_number_integer(), "a whole number");
        value = json;
    }

    void read(const Json& json, bool& value) const {
        expect(json.is_boolean(), "true or false");
        value = json;
    }

    void read(const Json& json, std::string& text) const {
        const auto isByte = [](const Json& item) {
            return item.is_number_unsigned() && item <= 255;
        };
        expect(json.is_string() ||
                   (json.is_array() && std::all_of(json.begin(), json.end(), isByte)),
               "text");
        text = json.is_string() ? json.get<std::string>() : "";
        for (std::size_t i = 0; json.is_array() && i < json.size(); ++i)
            text += static_cast<char>(json[i].get<int>());
    }

    void read(const Json& json, StoredType& type) const {
        std::string name;
        read(json, name);
        type = parseStoredType(name, place);
    }

    void read(const Json& json, Path& path) const {
        std::string text;
        read(json, text);
        path = text.empty() || isBuiltIn(text) ? Path(text) : folder / text;
        std::error_code unresolved;
        if (path.is_absolute())
            path = std::filesystem::weakly_canonical(path, unresolved);
        expect(!unresolved, "a path that can be followed");
    }

    void read(const Json& json, Affine& matrix) const {
        std::array<std::array<double, 3>, 2> rows{};
        read(json, rows);
        matrix = {{rows[0][0], rows[0][1], rows[0][2], rows[1][0], rows[1][1], rows[1][2]}};
    }

    void read(const Json& json, Size& size) const { readList(json, size.width, size.height); }
    void read(const Json& json, Box& box) const { readList(json, box.x0, box.y0, box.x1, box.y1); }
    void read(const Json& json, Point& point) const { readList(json, point.x, point.y); }

    /// One text for each stage, or one for them all.
    void read(const Json& json, Pipeline& pipeline) const {
        std::string all;
        for (const Json& stage : json.is_array() ? json : Json::array({json})) {
            std::string text;
            read(stage, text);
            all += text + '\n';
        }
        try {
            pipeline = parsePipeline(all);
            resolveGrids(pipeline, folder);
        } catch (const Error& error) {
            refuse(place, error.what());
        }
    }
    template <class Value>
    void read(const Json& json, ByName<Value>& values) const {
        expect(json.is_object(), "an object");
        for (const auto& entry : json.items())
            read(entry.value(), values[entry.key()]);
    }

    void read(const Json& json, TypedPoints& points) const {
        expect(json.is_array(), "a list");
        for (const Json& entry : json) {
            Pixel pixel;
            Point point;
            readList(entry, pixel.x, pixel.y, point.x, point.y);
            points[{pixel.y, pixel.x}] = point;
        }
    }

    template <class T>
    void read(const Json& json, std::vector<T>& values) const {
        expect(json.is_array() && !json.empty(),
               std::is_arithmetic_v<T> ? "a list of numbers" : "a list");
        values.clear();
        for (const Json& item : json)
            read(item, values.emplace_back());
    }

    template <class T, std::size_t Count>
    void read(const Json& json, std::array<T, Count>& values) const {
        std::apply([&](auto&... items) { readList(json, items...); }, values);
    }

    template <class T>
    void read(const Json& json, std::optional<T>& value) const {
        value.reset();
        if (!json.is_null())
            read(json, value.emplace());
    }

    template <class T>
    void read(const Json& json, T& value) const {
        if constexpr (std::is_enum_v<T>) {
            std::string name;
            read(json, name);
            value = parseName<T>(name, place);
        } else {
            expect(json.is_object(), "an object");
            const Reader inner{folder, place, &json};
            fields(inner, value);
        }
    }

    template <class... Items>
    void readList(const Json& json, Items&... items) const {
        if (!json.is_array() || json.size() != sizeof...(items))
            refuse(place, "it must be a list of ", sizeof...(items));
        std::size_t next = 0;
        (read(json[next++], items), ...);
    }
};

} // namespace warplens::archive
