// Matrices, scales, margins and tiles.

#include "app/binding/proposals.h"

#include "app/text/format.h"

#include <regex>

namespace warplens::binding {
namespace {

using Open = Proposal::Open;
using Options = Proposal::Options;

/// The conventions that a name allows, the likeliest first.
Options conventionsOf(const Name& name) {
    if (name.has("inv inverse inverted backward minv hinv ainv invm invh") ||
        name.spells("d2s d2i dst2src dsttosrc out2in outtoin outputtoinput outputtosource dst2img "
                    "srcfromdst"))
        return {"inverse"};
    if (name.has("forward fwd") ||
        name.spells(
            "s2d i2d src2dst srctodst in2out intoout inputtooutput sourcetooutput dstfromsrc"))
        return {"forward"};
    if (name.has("theta"))
        return {"theta", "theta_aligned"};
    return {"inverse", "forward", "theta", "theta_aligned"};
}

bool isMatrixName(const Name& name) {
    return name.has("matrix matrices mat affine transform trans xform theta homography warp coeffs "
                    "minv") ||
           name.is("m h a t") || conventionsOf(name).size() == 1;
}

void proposeMatrix(Proposal& proposal, const Open& one) {
    const bool isAffine = proposal.task().outline().mapping.value_or(Homography{}).isAffine();
    Options kinds{"matrix_", "homography_"};
    if (!one.slot->isBuffer() || one.slot->count >= 6)
        kinds = {one.slot->count > 6 ? "homography_" : "matrix_"};
    else if (!isAffine || one.name.spells("33 3x3 homography"))
        kinds = {"homography_"};
    const Options conventions = conventionsOf(one.name);
    Options options;
    for (const std::string& kind : kinds) {
        for (const std::string& convention : conventions)
            options.push_back(kind + convention);
    }
    proposal.add(one, options, conventions.size() == 1 ? Doubt::None : Doubt::Geometry);
}

/// A matrix that is spread over neighbours, as six floats or as two float3.
void proposeSpreadMatrix(Proposal& proposal) {
    static const std::regex part(R"((.*\.)?(m|a|h|t|r|c|row|mat)?_?([a-i]|[xy][xy]?\d?|\d\d?))",
                                 std::regex::icase);
    std::vector<Open> run;
    Index numbers = 0;
    for (const Open& one : proposal.open()) {
        const bool isPart = !one.slot->isBuffer() && one.slot->holdsFloats() &&
                            std::regex_match(one.slot->path, part);
        if (!isPart && numbers >= 6)
            break;
        isPart ? run.push_back(one) : run.clear();
        numbers = isPart ? numbers + one.slot->count : 0;
    }
    if (numbers != 6 && numbers != 8 && numbers != 9)
        return;
    const Options conventions = conventionsOf(run.front().name);
    Choice choice{.doubt = conventions.size() == 1 ? Doubt::None : Doubt::Geometry};
    for (const Open& one : run)
        choice.paths.push_back(one.slot->path);
    // Row by row; and with the shift last, as in a, b, c, d, tx, ty.
    for (const std::string_view order : {"012345678", "013425"}) {
        for (const std::string& convention :
             std::ssize(order) < numbers ? Options{} : conventions) {
            Options& option = choice.options.emplace_back();
            std::size_t next = 0;
            for (const Open& one : run) {
                Options terms;
                for (Index i = 0; i < one.slot->count; ++i)
                    terms.push_back(fmt::format("{}_{}[{}]", numbers > 6 ? "homography" : "matrix",
                                                convention, order[next++]));
                option.push_back(fmt::format("{}", fmt::join(terms, ",")));
            }
        }
    }
    proposal.add(std::move(choice));
}

void proposeTiles(Proposal& proposal, const Open& one) {
    const Name& name = one.name;
    const bool counts = name.endsWithAnyOf("num n count nb nx ny") || name.has("tiles slices");
    if (one.slot->isBuffer() && name.anyAxis())
        return proposal.addWithSameStem(one, {"tile_#"}, Doubt::None);
    if (one.slot->isBuffer())
        return proposal.add(one, {"tile_origins", "tile_boxes"}, Doubt::Geometry);
    if (name.has("overlap"))
        return proposal.addWithSameStem(one, {one.isWhole() ? "tile_%-tile_step_#" : "overlap_#"},
                                        Doubt::None);
    // Here h is as likely to be horizontal as height.
    if (counts && name.endsWithAnyOf("h v"))
        return proposal.add(
            one, name.endsWithAnyOf("h") ? Options{"tiles_x", "tiles_y"} : Options{"tiles_y"},
            Doubt::Shape);
    if (counts)
        return proposal.addWithSameStem(
            one, {name.anyAxis() || name.spells("perrow") ? "tiles_#" : "tiles"}, Doubt::Shape);
    if (name.endsWithAnyOf("step stride") && (name.anyAxis() || name.has("tile slice")))
        return proposal.addWithSameStem(one, {"tile_step_#"}, Doubt::Geometry);
    if (name.anyAxis() && !name.lengthAxis() && !name.has("size"))
        proposal.addWithSameStem(one, {"tile_#"}, Doubt::Geometry);
}

void proposeScaleOrMargin(Proposal& proposal, const Open& one) {
    const Name& name = one.name;
    const bool hasAxis = name.anyAxis() || one.slot->count == 2;
    const bool isScale = name.endsWithAnyOf("scale ratio factor rate zoom") ||
                         name.is("r s sx sy fx fy rx ry rw rh stepx stepy");
    if (one.slot->holdsFloats() && isScale && one.slot->count <= 2) {
        Options options{"step_#", "1/step_#", "ratio", "1/ratio"};
        if (!hasAxis)
            options.insert(options.end(), {"gain", "1/divide", "divide"});
        return proposal.addWithSameStem(one, options,
                                        hasAxis ? Doubt::Geometry : Doubt::GeometryOrScaling);
    }
    // A box is x0, y0, x1, y1 or x1, y1, x2, y2, so the second on an axis is its end.
    const bool hasStart = proposal.hasBound(name.spells("y bottom") ? "crop_y" : "crop_x");
    if (name.is("x2 y2 xmax ymax right bottom") || (name.is("x1 y1") && hasStart))
        return proposal.add(one,
                            {name.spells("y bottom") ? "crop_y+crop_height" : "crop_x+crop_width"},
                            Doubt::Geometry);
    if (name.is("l t"))
        return proposal.add(one,
                            name.is("l") ? Options{"pad_x", "crop_x"} : Options{"pad_y", "crop_y"},
                            Doubt::Geometry);
    if (name.is("x0 y0 x1 y1 xmin ymin") && !firstOn<stage::Letterbox>(proposal.task().meant()))
        return proposal.add(one, {name.spells("x") ? "crop_x" : "crop_y"}, Doubt::Geometry);
    const bool isMargin =
        name.endsWithAnyOf("pad padding margin offset off shift start origin left top") ||
        (name.anyAxis() && !name.lengthAxis() && !name.has("size dim dims pitch stride step"));
    if (isMargin && hasAxis && !name.endsWithAnyOf("pitch stride step linesize")) {
        Options options{"pad_#", "crop_#", "0"};
        if (name.has("crop roi src"))
            std::swap(options[0], options[1]);
        if (one.slot->holdsFloats())
            options.emplace_back("(output_%-source_%*ratio)/2");
        return proposal.addWithSameStem(one, options, Doubt::Geometry);
    }
    if (one.slot->count == 4 && one.isWhole() &&
        !name.has("dims shape stride strides size fill color value border"))
        proposal.add(one,
                     {"pad_x,pad_y,resized_width,resized_height",
                      "resized_width,resized_height,pad_x,pad_y",
                      "crop_x,crop_y,crop_width,crop_height",
                      "pad_x,pad_y,pad_x+resized_width,pad_y+resized_height",
                      "crop_x,crop_y,crop_x+crop_width,crop_y+crop_height",
                      "source_width,source_height,output_width,output_height"},
                     Doubt::Geometry);
}

} // namespace

void proposeGeometry(Proposal& proposal) {
    proposeSpreadMatrix(proposal);
    proposal.forEachOpen([&](const Open& one) {
        const Index count = one.slot->count;
        const bool mayBeMatrix = one.slot->isBuffer()
                                     ? isMatrixName(one.name) && !one.name.has("std")
                                     : count == 6 || count == 9;
        if (one.slot->holdsFloats() && mayBeMatrix)
            proposeMatrix(proposal, one);
        else if (proposal.task().tiles() && (one.isWhole() || one.name.has("overlap")))
            proposeTiles(proposal, one);
        else if (!one.slot->isBuffer())
            proposeScaleOrMargin(proposal, one);
    });
}

} // namespace warplens::binding
