#include "ui/stages/slice_editor.h"

#include "app/dataset/planner.h"
#include "app/io/nodata.h"
#include "gpu/core/number_text.h"
#include "gpu/core/validate.h"
#include "ui/model/model.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/widgets.h"

#include <QCheckBox>

#include <cmath>

namespace warplens::ui {
namespace {

/// Leaves automatic mode, starting from what it chose.
void changeTiles(const Chosen& chosen, const std::function<void(TileParameters&)>& change) {
    TileParameters tiles = chosen.as<stage::Slice>().parameters(chosen.input());
    change(tiles);
    chosen.as<stage::Slice>().setParameters(tiles);
}

QString summaryOf(const Chosen& chosen) {
    const Size source = chosen.input();
    const SlicePlan plan = chosen.as<stage::Slice>().plan(source);
    const auto area = [](Size size) {
        return static_cast<double>(size.width) * static_cast<double>(size.height);
    };
    const auto shared = [](const AxisPlan& axis) {
        return axis.count > 1 ? axis.tileLength - axis.stride : 0;
    };
    const TileParameters picked = chosen.as<stage::Slice>().parameters(source);
    const QString choice = QString("SAHI chooses %1 at overlap %2 for %3 megapixels.\n")
                               .arg(sizeText(picked.tile), numberText(picked.overlapX),
                                    numberText(area(source) / 1e6, 3));
    return (!chosen.as<stage::Slice>().tile ? choice : "") +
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

SliceEditor::SliceEditor(Model& model) : Form(model.workspace(), {stage::Slice{}}, "slice") {
    addCheck({"Automatic", "automatic",
              "Let SAHI's rule choose the tile size and overlap from the image's size"},
             {[](const Chosen& chosen) { return !chosen.as<stage::Slice>().tile; },
              [](const Chosen& chosen, bool automatic) {
                  auto& slice = chosen.as<stage::Slice>();
                  slice.setParameters(slice.parameters(chosen.input()));
                  if (automatic) {
                      slice.tile.reset();
                      slice.overlap.reset();
                  }
              }});
    addTileSliders();
    addChoice({"Order", "order", "Number the tiles row by row, as SAHI does, or column by column"},
              bindTo(&stage::Slice::order));
    addCheck(
        {"Pad tiles that exceed the image", "pad",
         "Keep the tile's size, with the image at its top left. A .npy batch is always padded."},
        bindTo(&stage::Slice::pad));
    const Field fill{"Fill", "fill",
                     "What padded tiles are filled with: one value, or one for each channel. Empty "
                     "means 114, or what suits the source."};
    TextField* values =
        makeNumbers(fill, {1},
                    {[](const Chosen& chosen) { return textOf(chosen.as<stage::Slice>().fill); },
                     [](const Chosen& chosen, const std::string& text) {
                         readInto(chosen.as<stage::Slice>().fill, trimmed(text), "fill");
                     }});
    onRefresh([values](const Chosen& chosen) {
        values->setPlaceholderText(toQt(textOf(usualTileFill(*chosen.document().source.image))));
    });
    addRow(fill, values);
    showNextWhen([](const Chosen& chosen) { return !chosen.document().dataset.labels.empty(); });
    addSlider({"Min. area", "min area",
               "A tile keeps a label if it holds this share of it: SAHI's min_area_ratio"},
              [](const Chosen&) {
                  return SliderRange{0, 1, 0.01};
              },
              {[](const Chosen& chosen) { return chosen.document().dataset.minAreaRatio; },
               [](const Chosen& chosen, double value) {
                   dataset::validateMinAreaRatio(value, "min area");
                   chosen.document().dataset.minAreaRatio = value;
               }});
    showNextWhen();

    addHeading("Plan");
    QLabel* summary = paragraph("slice.summary");
    onRefresh([summary](const Chosen& chosen) { summary->setText(summaryOf(chosen)); });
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
                  [=](const Chosen& chosen) {
                      const auto length = static_cast<double>(chosen.input().*side);
                      return SliderRange{std::ceil(length / 200), length, 1};
                  },
                  {[=](const Chosen& chosen) {
                       return static_cast<double>(
                           chosen.as<stage::Slice>().parameters(chosen.input()).tile.*side);
                   },
                   [=](const Chosen& chosen, double value) {
                       if (value < 1 || value > kMaxSide || value != std::floor(value))
                           refuse(field.subject, "it must be a whole number from 1 to ", kMaxSide);
                       changeTiles(chosen, [&](TileParameters& tiles) {
                           tiles.tile.*side = std::llround(value);
                       });
                   }});
    };
    addSide({"Width", "tile width", "Of a tile, in pixels"}, &Size::width);
    addSide({"Height", "tile", "Of a tile, in pixels"}, &Size::height);

    const auto addOverlap = [this](const Field& field, double TileParameters::*axis) {
        addSlider(field,
                  [](const Chosen&) {
                      return SliderRange{0, 0.95, 0.01};
                  },
                  {[=](const Chosen& chosen) {
                       return chosen.as<stage::Slice>().parameters(chosen.input()).*axis;
                   },
                   [=](const Chosen& chosen, double value) {
                       validateOverlap(value, field.subject);
                       changeTiles(chosen, [&](TileParameters& tiles) { tiles.*axis = value; });
                   }});
    };
    addOverlap({"Overlap x", "overlap x", "The share of a tile's width that its neighbour repeats"},
               &TileParameters::overlapX);
    addOverlap(
        {"Overlap y", "overlap y", "The share of a tile's height that its neighbour repeats"},
        &TileParameters::overlapY);
}

} // namespace warplens::ui
