#include "ui/editors/slice_editor.h"

#include "app/dataset/planner.h"
#include "app/text/numbers.h"
#include "gpu/core/validate.h"
#include "ui/common/widgets.h"
#include "ui/model/model.h"

#include <QCheckBox>

#include <cmath>

namespace warplens::ui {
namespace {

QString summaryOf(const Document& document) {
    const Size source = sourceOf(document);
    const SlicePlan plan = document.slice.plan(source);
    const auto area = [](Size size) {
        return static_cast<double>(size.width) * static_cast<double>(size.height);
    };
    const auto shared = [](const AxisPlan& axis) {
        return axis.count > 1 ? axis.tileLength - axis.stride : 0;
    };
    const TileParameters chosen = document.slice.parameters(source);
    const QString choice = QString("SAHI chooses %1 at overlap %2 for %3 megapixels.\n")
                               .arg(sizeText(chosen.tile), numberText(chosen.overlapX),
                                    numberText(area(source) / 1e6, 3));
    return (document.slice.automatic ? choice : "") +
           QString("%1 of %2: %3 across, %4 down.\nThey share at least %5 px in x, %6 in y.\n"
                   "The tiles hold %7 times the image's pixels.")
               .arg(toQt(countOf(plan.count(), "tile")), sizeText(plan.tileSize()))
               .arg(plan.x.count)
               .arg(plan.y.count)
               .arg(shared(plan.x))
               .arg(shared(plan.y))
               .arg(numberText(area(plan.sheetSize()) / area(source), 4));
}

} // namespace

SliceEditor::SliceEditor(Model& model) : Form(model.workspace(), "slice") {
    addCheck({"Automatic", "automatic",
              "Let SAHI's rule choose the tile size and overlap from the image's size"},
             bindTo([](auto& document) -> auto& { return document.slice.automatic; }));
    addTileSliders();
    addChoice({"Order", "order", "Number the tiles row by row, as SAHI does, or column by column"},
              bindTo([](auto& document) -> auto& { return document.slice.order; }));
    addCheck(
        {"Pad tiles that exceed the image", "pad",
         "Keep the tile's size, with the image at its top left. A .npy batch is always padded."},
        bindTo([](auto& document) -> auto& { return document.slice.pad; }));
    addFill("What padded tiles are filled with.",
            bindTo([](auto& document) -> auto& { return document.slice.fill; }));

    showNextWhen([](const Document& document) { return !document.dataset.labels.empty(); });
    addSlider({"Min. area", "min area",
               "A tile keeps a label if it holds this share of it: SAHI's min_area_ratio"},
              [](const Document&) {
                  return SliderRange{0, 1, 0.01};
              },
              {[](const Document& document) { return document.dataset.minAreaRatio; },
               [](Document& document, double value) {
                   dataset::validateMinAreaRatio(value, "min area");
                   document.dataset.minAreaRatio = value;
               }});
    showNextWhen();

    addHeading("Plan");
    QLabel* summary = paragraph("slice.summary");
    onRefresh([summary](const Document& document) { summary->setText(summaryOf(document)); });
    addRow({}, summary);
    auto* coverage = described(new QCheckBox("Coverage map"), "slice.coverage",
                               "Colour each source pixel by the number of tiles that hold it");
    connect(coverage, &QCheckBox::toggled, this, [&model](bool on) {
        model.changeView([=](ViewOptions& view) { view.showCoverage = on; });
    });
    addRow({}, coverage);
}

void SliceEditor::addTileSliders() {
    const auto addSide = [this](const Field& field, Index Size::*side) {
        addSlider(field,
                  [=](const Document& document) {
                      const auto length = static_cast<double>(sourceOf(document).*side);
                      return SliderRange{std::ceil(length / 200), length, 1};
                  },
                  {[=](const Document& document) {
                       return static_cast<double>(
                           document.slice.parameters(sourceOf(document)).tile.*side);
                   },
                   [=](Document& document, double value) {
                       if (value < 1 || value > kMaxSide || value != std::floor(value))
                           refuse(field.subject, "it must be a whole number from 1 to ", kMaxSide);
                       document.slice.takeManual(sourceOf(document)).tile.*side =
                           std::llround(value);
                   }});
    };
    addSide({"Width", "tile width", "Of a tile, in pixels"}, &Size::width);
    addSide({"Height", "tile", "Of a tile, in pixels"}, &Size::height);

    const auto addOverlap = [this](const Field& field, double TileParameters::*axis) {
        addSlider(field,
                  [](const Document&) {
                      return SliderRange{0, 0.95, 0.01};
                  },
                  {[=](const Document& document) {
                       return document.slice.parameters(sourceOf(document)).*axis;
                   },
                   [=](Document& document, double value) {
                       validateOverlap(value, field.subject);
                       document.slice.takeManual(sourceOf(document)).*axis = value;
                   }});
    };
    addOverlap({"Overlap x", "overlap x", "The share of a tile's width that its neighbour repeats"},
               &TileParameters::overlapX);
    addOverlap(
        {"Overlap y", "overlap y", "The share of a tile's height that its neighbour repeats"},
        &TileParameters::overlapY);
}

} // namespace warplens::ui
