#include "app/io/formats/gml.h"

#include "gpu/core/number_text.h"

namespace warplens {
namespace {

/// The two numbers in the next element of that name. It moves `xml` past them.
std::optional<Point> takePair(std::string_view& xml, std::string_view element) {
    const std::size_t opened = xml.find('>', xml.find(element));
    const std::size_t closed = xml.find('<', opened);
    if (closed == std::string_view::npos)
        return std::nullopt;
    const auto words = splitAny(xml.substr(opened + 1, closed - opened - 1), " ,\t\r\n");
    xml.remove_prefix(closed);
    if (words.size() != 2 || !toNumber(words[0]) || !toNumber(words[1]))
        return std::nullopt;
    return Point{toNumber(words[0]).value_or(0), toNumber(words[1]).value_or(0)};
}

/// As in "urn:ogc:def:crs:EPSG::32633" or ".../def/crs/EPSG/0/32633"; 0 if there is none.
std::uint16_t epsgCodeIn(std::string_view xml) {
    const std::string_view rest = xml.substr(std::min(xml.find("EPSG"), xml.size()));
    const auto parts = splitAny(rest.substr(0, rest.find_first_of("\"'")), ":/");
    const double code = parts.empty() ? 0 : toNumber(parts.back()).value_or(0);
    return code > 0 && code < 32767 ? static_cast<std::uint16_t>(code) : 0;
}

} // namespace

SharedGeoreference georeferenceInGml(std::string_view xml) {
    xml.remove_prefix(std::min(xml.find("<gml:origin"), xml.size()));
    const std::uint16_t code = epsgCodeIn(xml);
    auto centre = takePair(xml, "<gml:pos");
    auto across = takePair(xml, "<gml:offsetVector");
    auto down = takePair(xml, "<gml:offsetVector");
    if (code == 0 || !centre || !across || !down)
        return nullptr;
    // EPSG puts the latitude first, and GeoTIFF the longitude.
    const bool isGeographic = code >= 4000 && code < 5000;
    for (Point* pair : {&*centre, &*across, &*down})
        *pair = isGeographic ? Point{pair->y, pair->x} : *pair;

    Georeference placed;
    const std::uint16_t model = isGeographic ? 2 : 1;
    const std::uint16_t systemKey = isGeographic ? 2048 : 3072;
    // The directory's head, and the keys of the model, of pixels as areas, and of the system.
    placed.keys = {1, 1, 0, 3, 1024, 0, 1, model, 1025, 0, 1, 1, systemKey, 0, 1, code};
    const Point corner{centre->x - (across->x + down->x) / 2,
                       centre->y - (across->y + down->y) / 2};
    placed.matrix = {across->x, down->x, 0, corner.x, across->y, down->y, 0, corner.y,
                     0,         0,       0, 0,        0,         0,       0, 1};
    return std::make_shared<const Georeference>(std::move(placed));
}

} // namespace warplens
