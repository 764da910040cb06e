#include "app/audit/advice.h"
#include "app/text/format.h"
#include "gpu/core/number_text.h"
#include "gpu/pipeline/text.h"

namespace warplens::audit {
namespace {

std::string coordinatesFix(const Task& task) {
    if (task.grid())
        return "// For x; y is alike.\n"
               "float sx = align_corners ? (gx + 1) * (src_w - 1) / 2 : ((gx + 1) * src_w - 1) / "
               "2;";
    if (firstOn<stage::Warp>(task.meant()))
        return "// m maps output to source. Pixel centres lie on whole numbers, so no 0.5 is "
               "added.\n"
               "float sx = m[0] * x + m[1] * y + m[2];\n"
               "float sy = m[3] * x + m[4] * y + m[5];";
    if (task.tiles())
        return "// For x; y is alike. Tiles are numbered along each row first.\n"
               "int step = tile_w - (int)(overlap * tile_w);\n"
               "int x0 = min(column * step, max(src_w - tile_w, 0));";
    const explain::Outline& outline = task.outline();
    const auto isAnchored = [&](Anchoring anchoring) {
        return outline.mapping == outline.anchored[static_cast<int>(anchoring)];
    };
    if (const auto* box = firstOn<stage::Letterbox>(task.meant());
        box && box->method.like == stage::Letterbox::kAsWarp)
        return "// For x; y is alike.\n"
               "float r = min(dst_w / (float)src_w, dst_h / (float)src_h);\n"
               "float sx = (x + 0.5f - (dst_w - r * src_w) / 2) / r - 0.5f;";
    if (const auto* box = firstOn<stage::Letterbox>(task.meant()))
        return fmt::format("// For x; y is alike.\n"
                           "double r = min(1.0 * dst_w / src_w, 1.0 * dst_h / src_h);\n"
                           "int w = rint(src_w * r), pad_x = {};\n"
                           "float sx = (x - pad_x + 0.5f) * src_w / w - 0.5f;",
                           box->align == BoxAlignment::Centre ? "(dst_w - w) / 2" : "0");
    if (!firstOn<stage::Resize>(task.meant()))
        return "// What was meant: " + formatPipeline(task.meant());
    if (outline.picksNearest())
        return isAnchored(Anchoring::Centres) ? "int sx = (2 * x + 1) * src_w / (2 * dst_w);"
                                              : "int sx = x * src_w / dst_w;";
    return isAnchored(Anchoring::Centres)   ? "// For x; y is alike.\n"
                                              "float sx = (x + 0.5f) * src_w / dst_w - 0.5f;"
           : isAnchored(Anchoring::Corners) ? "float sx = x * (src_w - 1.0f) / max(dst_w - 1, 1);"
                                            : "float sx = x * (float)src_w / dst_w;";
}

std::string edgeFix(const Task& task) {
    const auto* warp = firstOn<stage::Warp>(task.meant());
    if (task.grid() && task.grid()->options.padding == GridPadding::Reflection)
        return "// Reflect about 0 and src_w - 1 if align_corners, and else about -0.5 and src_w - "
               "0.5. Then clamp.";
    if (task.grid() ? task.grid()->options.padding == GridPadding::Zeros
                    : warp && warp->padding == WarpPadding::Constant)
        return "// Test each tap, and not the sample.\n"
               "float tap = x0 >= 0 && x0 < src_w && y0 >= 0 && y0 < src_h ? src[...] : fill;";
    if (warp && warp->padding != WarpPadding::Border)
        return fmt::format("// Each tap's index beyond the edge follows the padding {}.",
                           nameOf(warp->padding));
    return "// Clamp each tap's index, and not its weight.\n"
           "int x0 = (int)floorf(sx);\n"
           "float wx = sx - x0;\n"
           "int x1 = min(max(x0 + 1, 0), src_w - 1);\n"
           "x0 = min(max(x0, 0), src_w - 1);";
}

std::string scalingFix(const Task& task) {
    std::string text;
    for (std::size_t channel = 0;
         channel < std::min<std::size_t>(task.outline().channels.size(), 4); ++channel) {
        const explain::ChannelLine& line = task.outline().channels[channel];
        text += fmt::format("{}out[{}] = value[{}] / {:#.7g}f {} {:#.7g}f;",
                            channel > 0 ? "\n" : "", channel, channel, 1 / line.gain,
                            line.bias < 0 ? '-' : '+', std::abs(line.bias));
    }
    return text;
}

std::string fillFix(const Task& task) {
    const explain::Outline& outline = task.outline();
    const explain::ChannelLine& line = outline.channels.front();
    const double fill = task.tiles()           ? task.tiles()->fill.front()
                        : outline.fill.empty() ? 0
                                               : (outline.fill.front() - line.bias) / line.gain;
    return fmt::format("float fill = {}; // before scaling", formatNumber(fill, 5));
}

std::string yuvFix(const Task& task) {
    const auto& steps = task.job().steps();
    const auto* decode = steps.empty() ? nullptr : steps.front().as<YuvDecode>();
    if (!decode)
        return "// What was meant: " + formatPipeline(task.meant());
    const auto share = [](int fixed) { return std::abs(std::ldexp(fixed, -YuvDecode::kBits)); };
    return fmt::format(
        "// {} has {} first.\n"
        "float l = {:.5f}f * (Y - {}), u = U - {}, v = V - {};\n"
        "float r = l + {:.5f}f * v, g = l - {:.5f}f * u - {:.5f}f * v, b = l + {:.5f}f * u;",
        nameOf(decode->format), decode->format == YuvFormat::Nv21 ? 'V' : 'U', share(decode->luma),
        decode->lumaZero, decode->chromaZero, decode->chromaZero, share(decode->redFromV),
        share(decode->greenFromU), share(decode->greenFromV), share(decode->blueFromU));
}

} // namespace

std::string fixFor(std::string_view cause, const Task& task) {
    static const std::map<std::string_view, const char*> always{
        {"out-of-bounds-read",
         "// Clamp or test every index that is read, even where its weight is 0.\n"
         "int x1 = min(x0 + 1, src_w - 1), y1 = min(y0 + 1, src_h - 1);"},
        {"out-of-bounds-write", "if (x >= dst_w || y >= dst_h)\n"
                                "    return;"},
        {"unwritten",
         "// Round the grid up, and write the fill wherever there is no sample.\n"
         "dim3 grid((dst_w + block.x - 1) / block.x, (dst_h + block.y - 1) / block.y);"},
        {"race",
         "// Between the stores to shared memory and the loads, where every thread reaches it:\n"
         "__syncthreads();"},
        {"misaligned", "// Load value by value, or take the wide path only where the address is a "
                       "multiple of its size."},
        {"truncation", "dst[i] = (uint8_t)(value + 0.5f);"},
        {"overflow", "value = fminf(fmaxf(value, 0.0f), 255.0f);"},
        {"wrong-pitch", "const T* row = (const T*)((const char*)src + y * src_pitch); // and the "
                        "same for the output"},
        {"batch-item", "src += item * src_item_stride;\n"
                       "dst += item * dst_item_stride;"},
        {"channel-order", "// Swap the first and the third channel, or stop swapping them. If the "
                          "code expects BGR, feed it BGR."},
        {"inverted-matrix", "// A kernel maps output to source, so it needs the inverse of the "
                            "matrix that cv::warpAffine takes."},
        {"hang", "// Check that the loop on this line ends for every size and every coordinate."},
        {"memory", "// Check the size that is allocated, and that it is freed."},
        {"crash",
         "// Check the pointers and the indices on this line, and what the binding gives them."},
        {"device-fault",
         "// A kernel cannot read ordinary host memory. compute-sanitizer names the access."}};
    if (const auto found = always.find(cause); found != always.end())
        return found->second;
    if (cause == "edge")
        return edgeFix(task);
    if (cause == "fill")
        return fillFix(task);
    if (cause == "normalization")
        return scalingFix(task);
    if (cause.starts_with("yuv-"))
        return yuvFix(task);
    if (cause == "tie-rule" && !firstOn<stage::Resize>(task.meant()))
        return task.grid() ? "int x0 = (int)nearbyintf(sx); // ties go to the even pixel"
                           : "int x0 = (int)floorf(sx + 0.5f);";
    if (cause == "wrong-layout")
        return packingOf(task.job().outputLayout()) == Packing::Planar
                   ? "dst[(c * dst_h + y) * dst_w + x] = value;"
                   : "dst[(y * dst_w + x) * channels + c] = value;";
    if (cause == "filter" && !task.outline().filters.empty())
        return fmt::format("// Use the filter {} at every size.",
                           task.outline().filters.back().name);
    const bool isOfPlace = cause == "half-pixel" || cause == "align-corners" || cause == "offset" ||
                           cause == "other-matrix" || cause == "swapped-axes" ||
                           cause == "tie-rule";
    return isOfPlace ? coordinatesFix(task) : "// What was meant: " + formatPipeline(task.meant());
}

} // namespace warplens::audit
