// Built-in images. They are opened like files, by names such as "sample:chart".
#pragma once

#include "app/io/image.h"

namespace warplens {

enum class Sample { Chart, Numbered, Checkerboard, ZonePlate, Ramp };

template <>
struct Names<Sample> {
    static constexpr auto all =
        std::to_array<Named<Sample>>({{Sample::Chart, "chart"},
                                      {Sample::Numbered, "numbered"},
                                      {Sample::Checkerboard, "checkerboard"},
                                      {Sample::ZonePlate, "zone-plate"},
                                      {Sample::Ramp, "ramp"}});
};

Path pathOf(Sample sample);
/// The sample that `path` names, if it starts with "sample:".
std::optional<Sample> sampleNamedBy(const Path& path);

Image makeSample(Sample sample);

/// Names a blank picture that takes the place of a labelled image which is not there, such as
/// "blank:1360x765/0001.jpg".
Path standInPath(const std::string& name, Size size);
bool isStandIn(const Path& path);
Image makeStandIn(const Path& path);

/// Whether it names a sample or a stand-in, and so no file.
inline bool isBuiltIn(const Path& path) {
    return isStandIn(path) || sampleNamedBy(path);
}

} // namespace warplens
