#include "app/report/exhibit.h"

#include "app/document/recipe_grid.h"
#include "app/engine/bands.h"
#include "app/report/figure.h"
#include "app/report/legend.h"
#include "app/report/magnifier.h"
#include "app/report/page.h"
#include "gpu/core/number_text.h"
#include "gpu/pipeline/text.h"

namespace warplens::report {
namespace {

/// The page shows a heatmap at least this large, so a browser never shrinks one bad pixel away.
constexpr Index kLongestHeatmap = 400;

Region heatmapCellsOf(Size size) {
    const Index step = ceilDiv(std::max(size.width, size.height), kLongestHeatmap);
    return {0, 0, ceilDiv(size.width, step), ceilDiv(size.height, step), step};
}

Html labelledStages(std::string_view label, const Pipeline& stages) {
    return markup(R"(<p class="label">{}</p><pre>{}</pre>)", label, stagesText(stages));
}

Html keyFigures(const DiffStatistics& statistics) {
    Html all;
    for (const auto& [name, value] : std::initializer_list<std::pair<const char*, std::string>>{
             {"Pixels compared", formatCount(statistics.pixels())},
             {"Beyond the bound", formatCount(statistics.mismatches())},
             {"Largest error", formatNumber(statistics.maxError, 4)},
             {"Mean error", formatNumber(statistics.meanError(), 3)},
             {"RMS error", formatNumber(statistics.rmsError(), 3)}})
        all += markup(R"(<div class="card"><dt>{}</dt><dd>{}</dd></div>)", name, value);
    return markup("<dl class=\"figures\">{}</dl>\n", all);
}

Html quietNote(const std::string& text) {
    return markup(R"(<p class="quiet">{}</p>)", text);
}

class Exhibitor {
public:
    Exhibitor(const Document& document, const ExhibitOptions& options, Backends& backends,
              const Progress& progress)
        : m_document(document), m_options(options), m_backends(backends), m_progress(progress) {}

    Exhibit run() {
        Exhibit exhibit;
        try {
            if (isShown(0) && isShown(1))
                m_comparison.emplace(m_document);
        } catch (const Error& error) {
            if (error.field() != kCompareField)
                throw;
            exhibit.problem = error.what() + error.field().size() + 2;
        }
        if (m_comparison) {
            m_sweep = m_options.swept
                          ? *m_options.swept
                          : sweepForExhibit(*m_comparison, m_backends, stageOf(m_progress, 0, 0.8));
            exhibit.verdict = m_sweep.verdict;
        }
        // A file is drawn in the brightness of the side that is computed, so that one goes first.
        const int first = m_document.sides[0].isFile() ? 1 : 0;
        std::array<Html, 2> figures;
        for (const int side : {first, 1 - first}) {
            m_progress(0.8);
            if (isShown(side) && !m_document.sides[side].isFile()) {
                m_computers[side] = &m_backends.nearest(m_document.sides[side].backend);
                exhibit.backends[side] = m_computers[side]->kind();
            }
            figures[side] = sideFigure(side);
        }
        const Html heatmap = m_comparison ? heatmapFigure(*m_comparison) : Html();
        exhibit.sections =
            section("Pictures", markup(R"({}<div class="pair">{}{}{}{}</div>)",
                                       m_comparison ? keyFigures(statistics()) : Html(), figures[0],
                                       figures[1], heatmap, sourceFigure()));
        if (m_comparison && hasWorstPixel())
            exhibit.sections +=
                section("The worst pixel", magnifier(*m_comparison, m_sweep.verdict, m_computers,
                                                     m_displays, heatColours()));
        exhibit.sections += section(
            "The two sides", markup(R"(<div class="pair">{}{}</div>)", sideCard(0), sideCard(1)));
        m_progress(1);
        return exhibit;
    }

private:
    [[nodiscard]] bool isShown(int side) const { return m_options.roles[side].absence.empty(); }
    [[nodiscard]] const DiffStatistics& statistics() const { return m_sweep.verdict.statistics; }
    [[nodiscard]] bool hasWorstPixel() const {
        return statistics().worstCell.diffClass != DiffClass::Equal;
    }

    [[nodiscard]] HeatColours heatColours() const {
        HeatColours colours{statistics().maxError > 0 ? statistics().maxError : 1};
        // A bias fails although each value passes, and then those values are the fault.
        if (!m_options.isCalm.value_or(m_sweep.verdict.passed()))
            colours.brightFrom =
                statistics().mismatches() > 0 ? DiffClass::Mismatch : DiffClass::Rounding;
        return colours;
    }

    [[nodiscard]] RingPlace ringIn(Size size) const {
        if (!hasWorstPixel())
            return std::nullopt;
        const Pixel at = statistics().worst.pixel;
        return Point{(static_cast<double>(at.x) + 0.5) / static_cast<double>(size.width),
                     (static_cast<double>(at.y) + 0.5) / static_cast<double>(size.height)};
    }

    [[nodiscard]] Html captionOf(int side) const {
        const Side& own = m_document.sides[side];
        const std::string& title = m_options.roles[side].title;
        return markup("{}{}", sideBadge(side),
                      !title.empty()      ? title
                      : m_comparison      ? m_comparison->label(side, m_computers[side])
                      : m_computers[side] ? titleOf(m_computers[side]->kind())
                                          : own.file.path.filename().string());
    }

    static std::string itemNote(const Shape& shape, Index item) {
        return shape.batch == 1 ? "" : fmt::format(", item {} of 0 to {}", item, shape.batch - 1);
    }

    Html sideFigure(int side) {
        if (!isShown(side))
            return {};
        const Side& own = m_document.sides[side];
        const Job job =
            own.isFile()   ? Job(own.file.image, own.pipeline.value_or(Pipeline{}), TileView::Batch)
            : m_comparison ? m_comparison->job(side)
                           : Job(m_document, side, TileView::Batch);
        const Shape& shape = job.outputShape();
        const ValuePosition& worst = statistics().worst;
        const Region region = overviewOf(shape.size());
        const Tensor values = (own.isFile() ? FileSide(own).evaluate(region, worst.item)
                                            : job.evaluate(*m_computers[side], region, worst.item))
                                  .values;
        const Display display =
            displayFor(values, worst.channel,
                       m_sharedRange.value_or(job.rangeAfter(defaultRange(job.source()))));
        m_displays[side] = display;
        const bool isApart = m_sharedRange.value_or(display.range) != display.range;
        m_sharedRange = display.range;
        return figure(
            captionOf(side),
            overviewImage(render(values, region, display), side == 0 ? "Side A" : "Side B",
                          ringIn(shape.size())),
            quietNote(fmt::format(
                "{}, {}, {}{}{}. {}{}", shape.size(), countOf(shape.channels, "channel"),
                job.storedOutputType().name(), job.sheet() ? ", all tiles side by side" : "",
                itemNote(shape, worst.item), describeDisplay(display),
                isApart ? " The other side's values have quite another range." : "")));
    }

    [[nodiscard]] Html sourceFigure() const {
        const InputFile& source = m_document.source;
        const int computed = m_computers[0] ? 0 : 1;
        const Pipeline stages =
            m_computers[computed] ? m_document.computedBy(computed) : Pipeline{};
        const auto* yuv = firstOn<stage::Yuv>(stages);
        const Job job(source.image, yuv ? Pipeline{{*yuv}} : Pipeline{});
        const Shape& shape = job.outputShape();
        const Index item = statistics().worst.item % shape.batch;
        const Region region = overviewOf(shape.size());
        const Tensor values =
            yuv ? job.evaluate(m_backends.nearest(BackendKind::Cpu), region, item).values
                : source.image->pixels.item(item).crop(region);
        const Display display = displayFor(values, statistics().worst.channel,
                                           job.rangeAfter(defaultRange(*source.image)));
        return figure(
            "Source · " + source.path.filename().string(),
            overviewImage(render(values, region, display), "The source", {}),
            quietNote(fmt::format("{}{}{}. {}", source.image->describe(), itemNote(shape, item),
                                  yuv ? ", shown through " + formatStage({*yuv}) : "",
                                  describeDisplay(display))));
    }

    /// The sweep's map has the worst of all items, and the pictures are of one.
    [[nodiscard]] ErrorMap mapOfWorstItem(const Comparison& comparison) const {
        const Shape& shape = comparison.job().outputShape();
        if (shape.batch == 1)
            return m_sweep.map;
        ErrorMap map(heatmapCellsOf(shape.size()));
        const Index item = statistics().worst.item;
        for (Index top = 0; top < shape.height; top += cpuBandRows(shape)) {
            m_progress(0.8 + 0.2 * static_cast<double>(top) / static_cast<double>(shape.height));
            const Region band = bandAt(top, cpuBandRows(shape), shape.size());
            map.absorb(comparison
                           .compare(comparison.evaluate(0, m_computers[0], band, item),
                                    comparison.evaluate(1, m_computers[1], band, item), item)
                           .map);
        }
        return map;
    }

    [[nodiscard]] Html heatmapFigure(const Comparison& comparison) const {
        const Shape& shape = comparison.job().outputShape();
        const ErrorMap map = mapOfWorstItem(comparison);
        std::string note = "Each point has the worst error of its channels";
        if (map.region.step > 1)
            note += fmt::format(", among {0} × {0} pixels", map.region.step);
        if (shape.batch > 1)
            note += fmt::format(". This is item {}, the worst, and the counts are of all {}",
                                statistics().worst.item, shape.batch);
        return figure(
            "Difference",
            exactImage(heatColours().pictureOf(map), "Heatmap of the difference",
                       ringIn(shape.size())),
            markup("{}{}", heatmapLegend(statistics(), heatColours()), quietNote(note + '.')));
    }

    [[nodiscard]] Html sideCard(int side) const {
        const Side& own = m_document.sides[side];
        const SideRole& role = m_options.roles[side];
        const Backend* backend = m_computers[side];
        std::string origin = role.origin;
        if (backend)
            origin = fmt::format("Computed by the {} backend ({}).", titleOf(backend->kind()),
                                 backend->device());
        else if (origin.empty() && own.isFile())
            origin = fmt::format("Read from {}: {}.", own.file.path.filename().string(),
                                 own.file.image->describe());
        Html stages;
        if (backend)
            stages += labelledStages("Pipeline", m_document.computedBy(side));
        if (role.found)
            stages += labelledStages("The pipeline that fits it best", *role.found);
        if (own.isFile() && own.pipeline)
            stages += labelledStages("Applied to the file before comparing", *own.pipeline);
        return markup("<div class=\"card\"><h3>{}</h3><p>{} {}</p>{}</div>\n", captionOf(side),
                      origin, role.absence, stages);
    }

    const Document& m_document;
    const ExhibitOptions& m_options;
    Backends& m_backends;
    const Progress& m_progress;
    std::optional<Comparison> m_comparison;
    /// Empty unless there is a comparison.
    Sweep m_sweep;
    std::array<Backend*, 2> m_computers{};
    std::array<Display, 2> m_displays{};
    std::optional<ValueRange> m_sharedRange;
};

} // namespace

std::string stagesText(Pipeline stages) {
    std::erase_if(stages, [](const Stage& stage) { return !stage.isOn; });
    editGridFiles(stages, [](InputFile& file) { file.path = file.path.filename(); });
    return stages.empty() ? "no stages" : formatPipeline(stages);
}

Sweep sweepForExhibit(const Comparison& comparison, Backends& backends, const Progress& progress) {
    const Region cells = heatmapCellsOf(comparison.job().outputShape().size());
    return sweep(comparison, backends, {.mapCells = cells.size().area()}, progress);
}

Exhibit exhibitOf(const Document& document, const ExhibitOptions& options, Backends& backends,
                  const Progress& progress) {
    return Exhibitor(document, options, backends, progress).run();
}

} // namespace warplens::report
