// Which pointers are the source, its planes, the grid and the output, and how those lie.

#include "app/binding/proposals.h"

#include <algorithm>

namespace warplens::binding {
namespace {

using Open = Proposal::Open;
using Side = SideHint::Side;

constexpr int kUnfit = -1;
/// From this on, the name alone settles it.
constexpr int kNamed = 4;
constexpr int kGiven = 10;

bool isOfOtherNumbers(const Open& one) {
    const code::Type& number = *one.slot->number;
    const bool canHoldPixels =
        one.slot->pixelType() || number.kind == code::Type::Kind::Void ||
        (one.isWhole() && (number.bytes == 1 || (number.bytes == 4 && !number.isSigned)));
    return !canHoldPixels || one.slot->form == Slot::Form::StdVector ||
           one.name.endsWithAnyOf("matrix matrices affine transform theta homography mean std "
                                  "stddev dims shape strides "
                                  "origins starts lut table weights workspace scratch tmp temp") ||
           one.name.spells("d2s s2d d2i i2d tosrc todst 2src 2dst");
}

/// How well a pointer suits a role; kUnfit if it cannot have it.
int suitability(const Open& one, std::string_view role, bool isYuv) {
    const Name& name = one.name;
    const SideHint hint = name.sideHint();
    // As in d_image, a single letter says where the memory is.
    const Side side =
        name.has("d t") && !hint.isSure && hint.side == Side::Output ? Side::None : hint.side;
    const bool isGrid =
        name.endsWithAnyOf("grid map flow coords") || name.is("g gr mapx mapy xmap ymap");
    const bool isChroma = name.endsWithAnyOf("uv vu chroma cbcr");
    if (role == "output")
        return one.slot->isConstant || isGrid ||
                       (isYuv && (isChroma || name.endsWithAnyOf("y u v luma")))
                   ? kUnfit
               : side == Side::Output || side == Side::Resized ? 6
               : side == Side::Source                          ? 1
               : isYuv && name.has("rgb bgr rgba bgra")        ? 6
                                                               : 2;
    if (role == "source")
        return isYuv && (isChroma || name.endsWithAnyOf("u v")) ? kUnfit
               : isGrid                                         ? 0
               : side == Side::Source               ? 5 + hint.isSure + one.slot->isConstant
               : isYuv && name.has("y luma nv yuv") ? 6
               : side == Side::None                 ? 2 + one.slot->isConstant
                                                    : 0;
    if (role == "grid")
        return !one.slot->holdsFloats() && one.slot->number->kind != code::Type::Kind::Void ? kUnfit
               : isGrid                                                                     ? 6
                                                                                            : 2;
    if (role == "map_x" || role == "map_y")
        return name.spells(role == "map_x" ? "mapx xmap" : "mapy ymap") ? 6 : kUnfit;
    if (role == "source_uv")
        return isChroma ? 6 : one.slot->holdsFloats() ? kUnfit : 1;
    return name.endsWithAnyOf(role == "source_u" ? "u cb" : "v cr") ? 6 : kUnfit;
}

void proposeLayouts(Proposal& proposal, const Slot& source, const Slot& output) {
    const Task& task = proposal.task();
    const auto add = [&](const char* which, const Slot& slot, Index channels, Packing usual,
                         bool isStated) {
        Choice choice{{which}, {{"hwc"}, {"chw"}}};
        const bool holdsPixels = slot.count >= 3 || slot.form == Slot::Form::OpenCvMat;
        if (usual == Packing::Planar && (isStated || !holdsPixels))
            std::swap(choice.options[0], choice.options[1]);
        choice.options.resize(isStated || slot.form == Slot::Form::OpenCvMat ? 1 : 2);
        if (channels > 1)
            proposal.add(choice);
    };
    const Image& image = *task.source();
    // Bytes are interleaved unless their file says otherwise. Floats come both ways.
    add(setting::kSourceLayout, source, image.pixels.shape().channels, packingOf(image.layout),
        source.pixelType().value_or(image.pixels.type()) == PixelType::U8);
    const bool namesLayout =
        std::any_of(task.meant().begin(), task.meant().end(), [](const Stage& one) {
            return one.as<stage::Cast>() && one.as<stage::Cast>()->layout;
        });
    add(setting::kOutputLayout, output, task.outputShape().channels,
        packingOf(task.job().outputLayout()), namesLayout);
    if (!output.pixelType()) {
        Choice type{{setting::kOutputType},
                    {{nameOf(pixelTypeOf(task.job().program().output().type))}}};
        for (const char* other : {"float32", "float16", "uint8"}) {
            if (other != type.options.front().front())
                type.options.push_back({other});
        }
        proposal.add(type);
    }
}

} // namespace

bool proposePictures(Proposal& proposal, const Binding& own) {
    const std::optional<stage::Yuv>& yuv = proposal.task().outline().yuv;
    std::vector<std::string> roles{"source", "output"};
    if (proposal.task().grid())
        roles.insert(roles.end(), {"map_x", "map_y", "grid"});
    if (yuv && halvesRows(yuv->format))
        roles.insert(roles.end(), {"source_u", "source_v", "source_uv"});

    std::vector<Open> pointers;
    std::copy_if(proposal.open().begin(), proposal.open().end(), std::back_inserter(pointers),
                 [&](const Open& one) {
                     return one.slot->isBuffer() &&
                            (!isOfOtherNumbers(one) || own.contains(one.slot->path));
                 });
    std::map<std::string, const Slot*> taken;
    Choice unnamed{.options = {{}}, .doubt = Doubt::Shape};
    // The surest first. Among equals an input is the earliest pointer, and the output the last.
    while (!pointers.empty()) {
        auto best = pointers.end();
        std::string bestRole;
        int most = kUnfit;
        for (const std::string& role : roles) {
            for (auto one = pointers.begin(); one != pointers.end() && !taken.contains(role);
                 ++one) {
                const std::string given = valueIn(own, one->slot->path);
                const int fit = given.empty()   ? suitability(*one, role, yuv.has_value())
                                : given == role ? kGiven
                                                : kUnfit;
                if (fit > most || (fit == most && role == "output" && bestRole == role))
                    std::tie(best, bestRole, most) = std::tuple(one, role, fit);
            }
        }
        if (most == kUnfit)
            break;
        taken[bestRole] = best->slot;
        if (most >= kNamed) {
            proposal.add(*best, {bestRole}, Doubt::None);
        } else {
            unnamed.paths.push_back(best->slot->path);
            unnamed.options.front().push_back(bestRole);
        }
        pointers.erase(best);
    }
    if (!taken.contains("source") || !taken.contains("output"))
        return false;
    addOtherOrders(unnamed);
    std::erase_if(unnamed.options, [&](const std::vector<std::string>& option) {
        const std::size_t place =
            std::find(option.begin(), option.end(), "output") - option.begin();
        return std::any_of(taken.begin(), taken.end(), [&](const auto& one) {
            return place < option.size() && one.second->path == unnamed.paths[place] &&
                   one.second->isConstant;
        });
    });
    unnamed.doubt = unnamed.options.size() > 1 ? Doubt::Shape : Doubt::None;
    if (!unnamed.paths.empty())
        proposal.add(unnamed);
    proposeLayouts(proposal, *taken["source"], *taken["output"]);
    return true;
}

} // namespace warplens::binding
