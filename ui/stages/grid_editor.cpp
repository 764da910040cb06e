#include "ui/stages/grid_editor.h"

#include "app/text/format.h"
#include "app/text/matrix_text.h"
#include "gpu/core/number_text.h"
#include "ui/stages/grid_table.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/theme.h"
#include "ui/widgets/widgets.h"

#include <QAction>
#include <QCheckBox>
#include <QHeaderView>
#include <QPushButton>
#include <QTableView>

namespace warplens::ui {
namespace {

Form::Condition baseIs(GridBase base) {
    return [=](const Chosen& chosen) { return chosen.recipe().base == base; };
}

QString findingsText(const Results& results) {
    if (!results.sweep)
        return "Touching padding: …\nFolded over: …\nNot finite: …";
    const GridCounts& counts = results.sweep->gridCounts;
    return toQt(fmt::format("Touching padding: {} of {}\nFolded over: {}\nNot finite: {}",
                            formatCount(counts.touchingPadding), formatCount(counts.points),
                            formatCount(counts.foldedOver), formatCount(counts.notFinite)));
}

} // namespace

GridEditor::GridEditor(Model& model, QAction* openGrid, QAction* exportGrid)
    : Form(model.workspace(), {stage::Sample{}}, "grid"), m_model(model) {
    addChoice(
        {"Grid", "grid", "What the grid is made from. Dragged and typed points are added to it."},
        bindTo([](const Chosen& chosen) -> auto& { return chosen.recipe().base; }));
    addBaseSettings(openGrid);
    showNextWhen();
    addChoice({"Mode", "mode", "grid_sample's mode"}, bindTo([](const Chosen& chosen) -> auto& {
                  return chosen.as<stage::Sample>().options.mode;
              }));
    addChoice({"Padding", "padding", "grid_sample's padding_mode"},
              bindTo([](const Chosen& chosen) -> auto& {
                  return chosen.as<stage::Sample>().options.padding;
              }));
    addRounding(bindTo(&stage::Sample::rounding));
    addCheck({"align_corners", "align_corners",
              "On: −1 and +1 are the centres of the corner pixels. Off: their outer edges."},
             bindTo([](const Chosen& chosen) -> auto& {
                 return chosen.as<stage::Sample>().options.alignCorners;
             }));
    addIndexChoice({"Grid assumes", "made for",
                    "The align_corners that the grid was built with, as in affine_grid. One that "
                    "differs from the sampler's is the classic mistake."},
                   {"the same align_corners", "align_corners = False", "align_corners = True"},
                   {[](const Chosen& chosen) {
                        const auto& aligned = chosen.recipe().alignCorners;
                        return !aligned ? 0 : *aligned ? 2 : 1;
                    },
                    [](const Chosen& chosen, int index) {
                        chosen.recipe().alignCorners =
                            index == 0 ? std::nullopt : std::optional(index == 2);
                    }});
    showNextWhen(std::not_fn(baseIs(GridBase::File)));
    addSize(bindTo([](const Chosen& chosen) -> auto& { return chosen.recipe().size; }));
    showNextWhen();
    addEdits(exportGrid);
    addFindings();
    addControlPoint();
}

void GridEditor::addBaseSettings(QAction* openGrid) {
    showNextWhen(baseIs(GridBase::Affine));
    std::vector<NumberCell> theta;
    theta.reserve(6);
    for (int i = 0; i < 6; ++i)
        theta.push_back(
            {QString("Row %1, column %2").arg(i / 3).arg(i % 3),
             bindTo([i](const Chosen& chosen) -> double& { return chosen.recipe().theta.m[i]; }),
             [](const Chosen&) { return 0.01; }});
    addCells({{}, "theta", "affine_grid's theta. Paste a whole matrix into any field."}, 3, theta,
             [this](const QString& text) {
                 edit("Paste a matrix", [&](const Chosen& chosen) {
                     chosen.recipe().theta = parseMatrix(text.toStdString(), "theta");
                 });
             });
    addCamera();

    for (const PresetParameter& parameter : presetParameters()) {
        showNextWhen(baseIs(parameter.base));
        const SliderRange range{parameter.lowest, parameter.highest,
                                parameter.highest > 100  ? 1
                                : parameter.highest > 10 ? 0.1
                                                         : 0.01};
        addSlider({toQt(parameter.label), std::string(parameter.key), toQt(parameter.help)},
                  [=](const Chosen&) { return range; },
                  {[&](const Chosen& chosen) { return chosen.recipe().parameter(parameter); },
                   [&](const Chosen& chosen, double value) {
                       chosen.recipe().parameters[std::string(parameter.key)] = value;
                   }});
    }

    showNextWhen(baseIs(GridBase::Formula));
    const QString help =
        "The normalised source coordinate. x and y run from −1 to 1 over the output; col "
        "and row count its pixels; W and H are its size. There are pi, sin, cos, atan2, "
        "sqrt, abs, floor, min, max, ^ and a ? b : c.";
    addText({"x =", "x formula", help},
            bindTo([](const Chosen& chosen) -> auto& { return chosen.recipe().formulaX; }));
    addText({"y =", "y formula", help},
            bindTo([](const Chosen& chosen) -> auto& { return chosen.recipe().formulaY; }));

    showNextWhen(baseIs(GridBase::File));
    auto* name = new ElidedLabel("grid.file");
    onRefresh([name](const Chosen& chosen) {
        const Path& path = chosen.recipe().file.path;
        name->setFullText(path.empty() ? "none" : pathText(path.filename()));
    });
    addRow({"File", {}, openGrid->toolTip()},
           rowOf({name, nullptr, actionButton(openGrid, "Open…", "grid.open")}));
    addChoice({"Units", "units",
               "normalized: −1 to 1\npixels: source coordinates, as cv::remap takes them\n"
               "flow: pixels to move from each output pixel"},
              bindTo([](const Chosen& chosen) -> auto& { return chosen.recipe().units; }));
}

void GridEditor::addEdits(QAction* exportGrid) {
    addHeading("Points");
    auto* table =
        described(new QTableView, "grid.table",
                  "Each cell is a normalised x, y. Type over it; nan and inf work too. Typed "
                  "cells are bold, and emptying one restores it.");
    auto* points = new GridTable(m_model, table);
    table->setModel(points);
    table->setTabKeyNavigation(false);
    table->horizontalHeader()->setSectionResizeMode(QHeaderView::ResizeToContents);
    table->verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 6);
    table->setFixedHeight(6 * (fontMetrics().height() + 7));
    QLabel* hint = paragraph();
    hint->setText(QString("Drag the control points on the source. A grid of up to %1 × %1 can also "
                          "be typed into a table here.")
                      .arg(GridTable::kMaxSide));
    setTone(hint, Tone::Quiet);
    addRow({{}, "point", {}}, rowOf({table, hint}));
    table->hide();
    connect(points, &GridTable::modelReset, this, [=] {
        table->setVisible(points->rowCount({}) > 0);
        hint->setVisible(points->rowCount({}) == 0);
    });

    QPushButton* reset =
        button("Reset points", "grid.reset", "Undo all dragged and typed points", [this] {
            edit("Reset the points", [](const Chosen& chosen) {
                chosen.recipe().meshOffsets = {};
                chosen.recipe().typedPoints.clear();
            });
        });
    onRefresh([reset](const Chosen& chosen) { reset->setEnabled(chosen.recipe().hasEdits()); });
    addRow({}, rowOf({reset, actionButton(exportGrid, "Export grid…", "grid.export")}));
}

/// What dragging does, for the keyboard and for points that are out of sight.
void GridEditor::addControlPoint() {
    addHeading("Move a control point");
    const Field field{"Point", "control point", "Which of the control points the sliders move"};
    auto* choice = described(new WheelSafe<QComboBox>, nameFor(field.subject), field.toolTip);
    for (int index = 0; index < kMeshSide * kMeshSide; ++index)
        choice->addItem(QString("row %1, column %2").arg(index / kMeshSide).arg(index % kMeshSide));
    choice->setCurrentIndex(m_controlPoint);
    connect(choice, &QComboBox::activated, this, [this](int index) {
        m_controlPoint = index;
        refresh();
    });
    addRow(field, choice);

    const auto addAxis = [this](const Field& slider, double Point::*axis) {
        addSlider(
            slider,
            [](const Chosen&) {
                return SliderRange{-1, 1, 0.01};
            },
            bindTo([ this, axis ](const Chosen& chosen) -> auto& {
                return chosen.recipe().meshOffsets[m_controlPoint].*axis;
            }));
    };
    addAxis({"By x", "move x", "To the right, in normalised units"}, &Point::x);
    addAxis({"By y", "move y", "Downward, in normalised units"}, &Point::y);
}

void GridEditor::addFindings() {
    addHeading("Findings");
    QLabel* counts = paragraph("grid.findings");
    addRow({}, counts);
    QLabel* warning = paragraph("grid.warning");
    warning->setText(
        "These points give NaN here and in PyTorch on the CPU, but 0 in PyTorch on CUDA.");
    setTone(warning, Tone::Warning);
    warning->hide();
    addRow({}, warning);
    connect(&m_model, &Model::resultsChanged, this, [this, counts, warning] {
        const Results& results = m_model.results();
        const GridStep* grid = m_model.job() ? m_model.job()->grid() : nullptr;
        const GridOptions options = grid ? grid->options : GridOptions{};
        counts->setText(findingsText(results));
        warning->setVisible(results.sweep && results.sweep->gridCounts.notFinite > 0 &&
                            options.mode == Interpolation::Bilinear &&
                            options.padding == GridPadding::Zeros);
    });

    auto* mark = described(new QCheckBox("Mark them on pane B"), "grid.mark",
                           "Tint the points that touch padding, fold over or are not finite");
    mark->setChecked(m_model.view().markGridFindings);
    connect(mark, &QCheckBox::toggled, this, [this](bool on) {
        m_model.changeView([=](ViewOptions& view) { view.markGridFindings = on; });
    });
    addRow({}, mark);
}

} // namespace warplens::ui
