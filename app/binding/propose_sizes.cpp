// Widths, heights, pitches and counts.

#include "app/binding/proposals.h"

#include <algorithm>

namespace warplens::binding {
namespace {

using Open = Proposal::Open;
using Options = Proposal::Options;
using Side = SideHint::Side;

/// The side of the last picture before it, where each picture is followed by its own numbers.
Side sideByPlace(Proposal& proposal, const Open& one) {
    const std::vector<const Slot*> pictures = proposal.pictures();
    const Binding binding = bindingOf(proposal.choices());
    const Slot* before = nullptr;
    for (const Slot* picture : pictures)
        before = picture < one.slot ? picture : before;
    if (!before ||
        (pictures.size() > 1 && pictures.back() - pictures.front() < std::ssize(pictures)))
        return Side::None;
    return valueIn(binding, before->path) == "output" ? Side::Output : Side::Source;
}

void proposeLengths(Proposal& proposal, const Open& one, Side byPlace) {
    const SideHint hint = one.name.sideHint();
    const std::string output =
        proposal.task().tiles() && one.name.has("tile slice patch") ? "tile_%" : "output_%";
    if (hint.isSure)
        return proposal.addWithSameStem(one, {hint.side == Side::Source ? "source_%" : output},
                                        Doubt::None);
    if (hint.side == Side::Resized)
        return proposal.addWithSameStem(one, {"resized_%", "output_%", "crop_%"}, Doubt::Shape);
    Options options{"source_%", "output_%", "resized_%"};
    const Side side = hint.side == Side::None ? byPlace : hint.side;
    const std::string length = one.name.anyAxis() == Axis::Y ? "height" : "width";
    const bool hasSource = proposal.hasBound("source_" + length);
    if (hasSource != proposal.hasBound("output_" + length) ? hasSource : side == Side::Output)
        std::swap(options[0], options[1]);
    if (one.name.has("d"))
        options.emplace_back(one.name.anyAxis() ? "pad_#" : "0");
    // A name such as image_width, or the only side that is left, is hardly a guess.
    const bool isPlain = hint.side != Side::None
                             ? (hint.side == Side::Source) == (options.front() == "source_%")
                             : hasSource != proposal.hasBound("output_" + length);
    const bool keepsSize = proposal.task().pictureSize() == proposal.task().outputShape().size() &&
                           !proposal.task().grid();
    proposal.addWithSameStem(one, options, isPlain || keepsSize ? Doubt::None : Doubt::Shape);
}

void proposePitch(Proposal& proposal, const Open& one, Side byPlace) {
    const Name& name = one.name;
    const bool isYuv = proposal.task().outline().yuv.has_value();
    Side side = isYuv && name.has("y uv u v luma chroma") ? Side::Source
                : isYuv && name.has("rgb bgr rgba bgra")  ? Side::Output
                                                          : name.sideHint().side;
    if (side == Side::None)
        side = byPlace != Side::None                             ? byPlace
               : takesSourcePitch(bindingOf(proposal.choices())) ? Side::Output
                                                                 : Side::Source;
    const std::string own = side == Side::Source ? "source" : "output";
    const std::string other = side == Side::Source ? "output" : "source";
    if (name.endsWithAnyOf("batch item plane channel c") && !name.endsWithAnyOf("row line"))
        return proposal.add(
            one,
            {own + (name.endsWithAnyOf("plane channel c") ? "_strides[1]" : "_strides[0]"),
             own + "_item_bytes", own + "_pitch"},
            Doubt::Shape);
    if (isYuv && name.endsWithAnyOf("uv vu chroma") && proposal.hasBound("source_uv"))
        return proposal.add(one, {"chroma_pitch"}, Doubt::None);
    if (isYuv && name.endsWithAnyOf("u v"))
        return proposal.add(one, {"source_pitch/2"}, Doubt::None);
    Options options{own + "_pitch"};
    if (name.has("elems elements floats values pixels px"))
        options = {own + "_stride", own + "_row_pixels"};
    else if (!name.has("bytes byte"))
        options.insert(options.end(), {own + "_stride", own + "_row_pixels"});
    if (name.sideHint().side == Side::None)
        options.push_back(other + "_pitch");
    proposal.add(one, options, Doubt::None);
}

/// The stride of one axis of a tensor, as in PyTorch's inp_sH or in out_stride_c.
void proposeAxisStride(Proposal& proposal, const Open& one) {
    const Name& name = one.name;
    const bool isOfGrid = name.has("grid");
    const bool namesSide = name.has("in inp input src out output dst");
    if (!one.isScalar() || !one.isWhole() ||
        !(name.has("stride") || (name.has("s") && (namesSide || isOfGrid))))
        return;
    const std::array axes =
        isOfGrid ? std::array{"n", "h", "w", "coor coord"} : std::array{"n", "c", "h", "w"};
    const std::string side = isOfGrid                               ? "grid"
                             : name.sideHint().side == Side::Output ? "output"
                                                                    : "source";
    for (std::size_t axis = 0; axis < axes.size(); ++axis) {
        if (name.endsWithAnyOf(axes[axis]))
            return proposal.add(one, {side + "_strides[" + std::to_string(axis) + ']'},
                                Doubt::None);
    }
}

void proposeList(Proposal& proposal, const Open& one) {
    const std::string side = one.name.has("grid")                       ? "grid"
                             : one.name.sideHint().side == Side::Output ? "output"
                                                                        : "source";
    if (one.name.endsWithAnyOf("stride strides"))
        return proposal.add(one, {side + "_strides"}, Doubt::Shape);
    if (one.name.endsWithAnyOf("dims shape shapes sizes size dim"))
        proposal.add(one, {side + "_shape"}, Doubt::Shape);
}

void proposeCount(Proposal& proposal, const Open& one) {
    const Name& name = one.name;
    const std::string pixels = "output_pixels*output_items";
    if (name.endsWithAnyOf("dims ndim ndims rank"))
        return proposal.add(one, {"4"}, Doubt::Shape);
    if (name.endsWithAnyOf("c ch chans channel channels cn nc nch depth"))
        return proposal.add(one,
                            {name.sideHint().side == Side::Output ? "output_channels" : "channels"},
                            Doubt::None);
    if (name.endsWithAnyOf("batch batches bs images imgs frames"))
        return proposal.add(one, {"batch"}, Doubt::None);
    const auto& open = proposal.open();
    const bool isBesideC =
        std::any_of(open.begin(), open.end(), [](const Open& other) { return other.name.is("c"); });
    if (name.is("n b") && isBesideC)
        return proposal.add(one, {"output_items"}, Doubt::None);
    if (name.is("n num count"))
        return proposal.add(one, {"output_items", pixels, pixels + "*output_channels"},
                            Doubt::Shape);
    if (name.endsWithAnyOf(
            "edge jobs nthreads threads total count num numel elements pixels len length area"))
        return proposal.add(one,
                            {pixels, pixels + "*output_channels", "output_items", "source_pixels"},
                            Doubt::Shape);
    if (name.endsWithAnyOf("size sz side imgsz res resolution"))
        proposal.add(
            one,
            name.sideHint().side == Side::Source && proposal.hasBound("output_width")
                ? Options{"source_bytes", "source_pixels", "source_width"}
                : Options{"output_width", pixels, pixels + "*output_channels", "source_bytes"},
            Doubt::Shape);
}

} // namespace

void proposeSizes(Proposal& proposal) {
    const auto isPitch = [](const Name& name) {
        return name.endsWithAnyOf("pitch stride step linesize line ld") ||
               name.spells("rowbytes bytesperrow rowsize");
    };
    const auto isLength = [&](const Open& one) {
        const bool isPair =
            !one.slot->isBuffer() && (one.slot->count == 2 || one.slot->type->name == "dim3");
        return (one.isWhole() || one.slot->holdsFloats()) && !isPitch(one.name) &&
               (one.name.lengthAxis() || (isPair && one.isWhole()) ||
                (one.name.has("size dim dims") && one.name.anyAxis()));
    };
    proposal.forEachOpen([&](const Open& one) { proposeAxisStride(proposal, one); });
    // Names that are sure go first, so that the others can take the side that is left.
    for (const int leastSureness : {2, 1, 0}) {
        proposal.forEachOpen([&](const Open& one) {
            const SideHint hint = one.name.sideHint();
            if (isLength(one) && hint.isSure + (hint.side != Side::None) >= leastSureness)
                proposeLengths(proposal, one, sideByPlace(proposal, one));
        });
    }
    proposal.forEachOpen([&](const Open& one) {
        if (!one.isWhole())
            return;
        if (!one.isScalar())
            proposeList(proposal, one);
        else if (isPitch(one.name))
            proposePitch(proposal, one, sideByPlace(proposal, one));
        else
            proposeCount(proposal, one);
    });
}

} // namespace warplens::binding
