#include "ui/stages/warp_editor.h"

#include "app/document/matrix_parts.h"
#include "app/export/code.h"
#include "app/points/point_targets.h"
#include "app/text/format.h"
#include "app/text/matrix_text.h"
#include "gpu/core/number_text.h"
#include "ui/model/model.h"
#include "ui/stages/grid_editor.h"
#include "ui/stages/points_panel.h"
#include "ui/stages/warp_geometry.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/widgets.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QMenu>
#include <QPushButton>
#include <QScopeGuard>
#include <QTabBar>

#include <cmath>

namespace warplens::ui {
namespace {

bool isAffine(const Chosen& chosen) {
    return !chosen.as<stage::Warp>().isPerspective();
}

Size outputOf(const Chosen& chosen) {
    return chosen.as<stage::Warp>().outputSize(chosen.input());
}

MatrixParts partsOf(const Chosen& chosen) {
    return MatrixParts::of(chosen.as<stage::Warp>().matrixAs(Convention::Forward, chosen.input()),
                           chosen.input(), outputOf(chosen));
}

Binding<double> partBinding(double (*get)(const MatrixParts&), void (*set)(MatrixParts&, double)) {
    return {[=](const Chosen& chosen) { return get(partsOf(chosen)); },
            [=](const Chosen& chosen, double value) {
                MatrixParts parts = partsOf(chosen);
                set(parts, value);
                const Affine forward = parts.forward(chosen.input(), outputOf(chosen));
                if (!forward.inverted())
                    refuse("matrix", "that value would make it singular");
                setForwardMatrix(chosen.as<stage::Warp>(), chosen.input(), Homography::of(forward));
            }};
}

template <double MatrixParts::*Member>
Binding<double> partBinding() {
    return partBinding([](const MatrixParts& parts) { return parts.*Member; },
                       [](MatrixParts& parts, double value) { parts.*Member = value; });
}

auto fixedRange(SliderRange range) {
    return [=](const Chosen&) { return range; };
}

} // namespace

void pasteMatrix(Workspace& workspace, const QString& text) {
    const Stage* chosen = workspace.choice().stageIn(workspace.document());
    const auto* grid = chosen ? chosen->as<stage::Sample>() : nullptr;
    if (grid && recipeOf(*grid).base == GridBase::Undistort)
        return pasteCalibration(workspace, text);
    if (PointTool& tool = PointTool::of(workspace); tool.showsPoints())
        return tool.paste(text.toStdString());
    workspace.edit("Paste a matrix", [&](Document& document) {
        if (grid)
            return workspace.setMatrix(document, parseMatrix(text.toStdString()));
        const Homography matrix = parseHomography(text.toStdString());
        setWrittenMatrix(workspace.useOperation<stage::Warp>(document), matrix);
    });
}

WarpEditor::WarpEditor(Model& model)
    : Form(model.workspace(), {stage::Warp{}}, "warp"), m_model(model),
      m_tool(PointTool::of(model.workspace())) {
    addViews();
    showNextWhen([this](const Chosen&) { return m_tool.view() == WarpView::Corners; });
    addCorners();
    showNextWhen([this](const Chosen&) { return m_tool.view() == WarpView::Points; });
    addRow({{}, "points", {}}, new PointsPanel(m_tool));
    showNextWhen();
    addConvention();
    addMatrix();
    addButtons();
    addChoice({"Mode", "mode", "How a value is made from the source pixels around the coordinate"},
              bindTo(&stage::Warp::mode));
    showNextWhen([](const Chosen& chosen) {
        return chosen.as<stage::Warp>().mode == Interpolation::Bicubic;
    });
    addSetting("Cubic a", "a");
    showNextWhen();
    addChoice(
        {"Padding", "padding",
         "What lies beyond the edge of abcd: the fill, aaa|abcd, cba|abcd, dcb|abcd or bcd|abcd"},
        bindTo(&stage::Warp::padding));
    addChoice(
        {"Arithmetic", "arithmetic",
         "float: exact coordinates, as hand-written kernels, PyTorch and OpenCV 5 have\n"
         "opencv4: the very bits of OpenCV 4's cv::warpAffine, which rounds them to 1/32 pixel"},
        bindTo(&stage::Warp::arithmetic));
    addRounding(bindTo(&stage::Warp::rounding));
    addFill("What constant padding reads.", bindTo(&stage::Warp::fill));
    addSetting("Hard edge", "edge");
    addSize({[](const Chosen& chosen) { return chosen.as<stage::Warp>().size; },
             [this](const Chosen& chosen, const std::optional<Size>& size) {
                 m_tool.resizeOutput(chosen.document(), size);
             }});
    showNextWhen(isAffine);
    addSliders();
    addReadings();
}

void WarpEditor::addSetting(const QString& label, std::string_view name) {
    const auto settingOf = [name](stage::Warp& warp) {
        const Settings all = warp.settings();
        return *std::find_if(all.begin(), all.end(),
                             [&](const Setting& one) { return one.name == name; });
    };
    stage::Warp usual;
    addNumbers({label, std::string(name), toQt(settingOf(usual).help), "none"}, {0.05},
               {[=](const Chosen& chosen) { return settingOf(chosen.as<stage::Warp>()).text(); },
                [=](const Chosen& chosen, const std::string& text) {
                    settingOf(chosen.as<stage::Warp>()).set(trimmed(text));
                }});
}

void WarpEditor::addViews() {
    auto* views = described(new QTabBar, "warp.view", "How the warp is set");
    for (const auto& [name, toolTip] :
         {std::pair("Matrix", "Set the warp by its numbers"),
          {"Corners", "Drag the output's four corners on the source, for a perspective"},
          {"From points", "Align a face, rectify a page, or fit the warp to pairs of points"}})
        views->setTabToolTip(views->addTab(name), toolTip);
    views->setDocumentMode(true);
    views->setUsesScrollButtons(false);
    connect(views, &QTabBar::currentChanged, this, [this](int index) {
        m_tool.setView(static_cast<WarpView>(index));
        if (m_tool.view() == WarpView::Corners)
            zoomOutToCorners();
    });
    connect(&m_tool, &PointTool::modeChanged, this, [this, views] {
        views->setCurrentIndex(static_cast<int>(m_tool.view()));
        refresh();
    });
    connect(&m_tool, &PointTool::outputResized, this, &WarpEditor::bringOutputIntoSight);
    addRow({}, views);
}

void WarpEditor::bringOutputIntoSight() {
    constexpr double kSmallestUsefulSide = 80;
    Viewport& viewport = m_model.outputViewport();
    const Size size = viewport.imageSize();
    if (viewport.centre() != centreOf(size))
        viewport.centreOn(centreOf(size));
    // Fitting also loses the source's zoom, which the points are refined in.
    if (!viewport.shows({0, 0}) ||
        viewport.scale() * static_cast<double>(size.height) < kSmallestUsefulSide)
        viewport.fit();
}

void WarpEditor::zoomOutToCorners() {
    const std::optional<WarpOnSource> shown = warpOnSource(workspace());
    if (!shown)
        return;
    Viewport& viewport = m_model.sourceViewport();
    // With a margin, so that a handle at the picture's own corner can be seen whole.
    const auto isInSight = [&](Point pixel) {
        const Point corner = shown->outputToSource(pixel);
        return viewport.shows(viewport.pointAt(viewport.offsetOf(corner) * 1.08));
    };
    const std::vector<Point> pixels = cornerPixels(shown->output);
    for (int step = 0; step < 12 && !std::all_of(pixels.begin(), pixels.end(), isInSight); ++step)
        viewport.zoomBy(0.9);
}

void WarpEditor::addCorners() {
    const auto setCorners = [](const Chosen& chosen, const std::vector<Point>& corners) {
        setCornersOnSource(chosen.as<stage::Warp>(), chosen.input(), corners);
    };
    const auto cornersOf = [](const Chosen& chosen) {
        return cornersOnSource(chosen.as<stage::Warp>(), chosen.input());
    };
    const auto paste = [=, this](const QString& text) {
        edit("Paste the corners",
             [&](const Chosen& chosen) { setCorners(chosen, parseCorners(text.toStdString())); });
    };
    for (int corner = 0; corner < 4; ++corner) {
        const auto cell = [=](const char* name, double Point::*axis) {
            return NumberCell{
                name,
                {[=](const Chosen& chosen) { return cornersOf(chosen)[corner].*axis; },
                 [=](const Chosen& chosen, double value) {
                     std::vector<Point> corners = cornersOf(chosen);
                     corners[corner].*axis = value;
                     setCorners(chosen, corners);
                 }},
                [](const Chosen&) { return 1.0; }};
        };
        addCells({sentence(kCornerNames[corner]), kCornerNames[corner],
                  "Where this corner pixel of the output lies in the source. Paste four points "
                  "into any field."},
                 2, {cell("x", &Point::x), cell("y", &Point::y)}, paste);
    }
    addRow({{}, "corners", {}},
           button("Size the output to the corners", "warp.upright",
                  "Give the output the lengths that the outline's sides have in the source",
                  [=, this] {
                      edit("Size the output", [&](const Chosen& chosen) {
                          m_tool.resizeOutput(chosen.document(), uprightSize(cornersOf(chosen)));
                      });
                  }));
}

void WarpEditor::addMatrix() {
    std::vector<NumberCell> cells;
    cells.reserve(9);
    for (int i = 0; i < 9; ++i) {
        cells.push_back(
            {QString("Row %1, column %2").arg(i / 3).arg(i % 3),
             {[i](const Chosen& chosen) { return writtenMatrix(chosen.as<stage::Warp>()).m[i]; },
              [i](const Chosen& chosen, double value) {
                  Homography matrix = writtenMatrix(chosen.as<stage::Warp>());
                  matrix.m[i] = value;
                  setWrittenMatrix(chosen.as<stage::Warp>(), matrix);
              }},
             [i](const Chosen& chosen) {
                 const Convention convention = chosen.as<stage::Warp>().convention;
                 const bool isInPixels =
                     convention == Convention::Forward || convention == Convention::Inverse;
                 return !isInPixels ? 0.01 : i == 2 || i == 5 ? 1 : i == 6 || i == 7 ? 1e-5 : 0.01;
             }});
    }
    addCells({{},
              "matrix",
              "The third row is 0 0 1 unless there is a perspective. Paste a whole matrix into any "
              "field."},
             3, cells, [this](const QString& text) { pasteNumbers(text); });
}

void WarpEditor::pasteNumbers(const QString& text) {
    edit("Paste a matrix", [&](const Chosen& chosen) {
        setWrittenMatrix(chosen.as<stage::Warp>(), parseHomography(text.toStdString()));
    });
}

void WarpEditor::addConvention() {
    addChoice<Convention>({"Convention", "convention",
                           "forward: source to output pixels, as cv::warpAffine takes it\n"
                           "inverse: output to source pixels, as most CUDA kernels take it\n"
                           "theta, theta-aligned: affine_grid with align_corners False, True\n"
                           "Choosing another rewrites the numbers and keeps the warp."},
                          {[](const Chosen& chosen) { return chosen.as<stage::Warp>().convention; },
                           [](const Chosen& chosen, Convention wanted) {
                               try {
                                   chosen.as<stage::Warp>().convertTo(wanted, chosen.input());
                               } catch (const Error&) {
                                   // Numbers that cannot be converted are simply read the new way.
                               }
                               chosen.as<stage::Warp>().convention = wanted;
                           }});
}

void WarpEditor::addButtons() {
    QPushButton* presets = button("Presets", "warp.presets", "Common matrices");
    presets->setMenu(new QMenu(presets));
    using enum MatrixPreset;
    for (const auto& [preset, text] : {std::pair(Identity, "Identity"),
                                       {QuarterTurn, "Rotate 90° about the centre"},
                                       {FlipHorizontal, "Flip left to right"},
                                       {FlipVertical, "Flip top to bottom"},
                                       {Stretch, "Stretch to the output size"},
                                       {Letterbox, "Letterbox into the output size"}}) {
        presets->menu()->addAction(text, this, [this, preset = preset, title = QString(text)] {
            edit(title, [&](const Chosen& chosen) {
                auto& warp = chosen.as<stage::Warp>();
                const bool builds =
                    preset == QuarterTurn || preset == FlipHorizontal || preset == FlipVertical;
                const Homography current =
                    builds ? forwardMatrix(warp, chosen.input()) : Homography{};
                setForwardMatrix(warp, chosen.input(),
                                 applyPreset(preset, current, chosen.input(), outputOf(chosen)));
            });
        });
    }

    QPushButton* copy =
        button("Copy as", "warp.copy", "Copy the matrix, or code that gives this picture");
    copy->setMenu(new QMenu(copy));
    const auto addCopy = [&](const char* text, const std::function<std::string(const Job&)>& make) {
        return copy->menu()->addAction(text, this, [this, make] {
            // This stage alone, on a picture like its input.
            const Job& input = *workspace().shownInput();
            const Image like = input.steps().empty()
                                   ? input.source()
                                   : Image::of(Tensor(input.outputType(), input.outputShape(),
                                                      Packing::Interleaved));
            QGuiApplication::clipboard()->setText(
                toQt(make({std::make_shared<const Image>(like),
                           {*workspace().choice().stageIn(workspace().document())}})));
        });
    };
    addCopy("Numbers", [](const Job& job) {
        return formatHomography(writtenMatrix(*job.pipeline().front().as<stage::Warp>()));
    });
    const auto codeIn = [](CodeFlavour flavour) {
        return [=](const Job& job) { return pipelineCode(job, flavour); };
    };
    addCopy("OpenCV, Python", codeIn(CodeFlavour::OpenCvPython));
    addCopy("PyTorch", codeIn(CodeFlavour::PyTorch));
    QAction* cpp = addCopy("OpenCV, C++", codeIn(CodeFlavour::OpenCvCpp));
    connect(&workspace(), &Workspace::problemChanged, copy, [this, copy, cpp] {
        const Job* job = workspace().stale() ? nullptr : workspace().handled();
        const auto* warp = job ? job->pipeline().back().as<stage::Warp>() : nullptr;
        copy->setEnabled(warp != nullptr);
        cpp->setEnabled(warp && !warp->isPerspective());
    });

    QPushButton* paste =
        button("Paste", "warp.paste",
               "Paste a matrix as NumPy, PyTorch, OpenCV, C or a spreadsheet prints it. It is "
               "read in the convention chosen above.",
               [this] { pasteNumbers(QGuiApplication::clipboard()->text()); });
    addRow({}, rowOf({presets, paste, copy}));
}

void WarpEditor::addSliders() {
    addHeading("About the centre");
    addSlider({"Rotate °", "rotation", "Anticlockwise, as cv::getRotationMatrix2D"},
              fixedRange({-180, 180, 0.5}), partBinding<&MatrixParts::degrees>());
    addSlider({"Scale", "scale", "Of both axes; above 1 enlarges"}, fixedRange({0.05, 4, 0.01}),
              partBinding([](const MatrixParts& parts) { return parts.scaleX; },
                          [](MatrixParts& parts, double scale) {
                              parts.scaleY *= scale / parts.scaleX;
                              parts.scaleX = scale;
                          }));
    addSlider(
        {"Aspect", "aspect", "The scale of y over the scale of x"}, fixedRange({0.1, 4, 0.01}),
        partBinding([](const MatrixParts& parts) { return std::abs(parts.scaleY) / parts.scaleX; },
                    [](MatrixParts& parts, double aspect) {
                        parts.scaleY = std::copysign(parts.scaleX, parts.scaleY) * aspect;
                    }));
    addSlider({"Shear", "shear", "How far x moves for each step in y"}, fixedRange({-2, 2, 0.01}),
              partBinding<&MatrixParts::shear>());
    const auto shiftRange = [](Index Size::*side) {
        return [=](const Chosen& chosen) {
            const auto length = static_cast<double>(outputOf(chosen).*side);
            return SliderRange{-length, length, length <= 64 ? 0.05 : 0.5};
        };
    };
    addSlider({"Shift x", "shift x", "In output pixels, to the right"}, shiftRange(&Size::width),
              partBinding<&MatrixParts::shiftX>());
    addSlider({"Shift y", "shift y", "In output pixels, downward"}, shiftRange(&Size::height),
              partBinding<&MatrixParts::shiftY>());
}

void WarpEditor::addReadings() {
    addHeading("In the other conventions");
    for (const Convention convention : choicesOf<Convention>()) {
        showNextWhen([=](const Chosen& chosen) {
            return isAffine(chosen) && chosen.as<stage::Warp>().convention != convention;
        });
        std::array<QLabel*, 3> columns{};
        for (int column = 0; column < 3; ++column) {
            columns[column] =
                plainLabel("\n", nameFor(fmt::format("as.{}.{}", nameOf(convention), column)));
            columns[column]->setAlignment(Qt::AlignRight);
            columns[column]->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
            onRefresh([=, numbers = columns[column]](const Chosen& chosen) {
                QString text = "–\n–";
                const auto show = qScopeGuard([&] { numbers->setText(text); });
                const auto m = chosen.as<stage::Warp>().matrixAs(convention, chosen.input()).m;
                const auto format = [](double value) { return toQt(tidyNumber(value, 5, 5)); };
                text = format(m[column]) + '\n' + format(m[column + 3]);
            });
        }
        addRow(
            {toQt(nameOf(convention)).replace('-', "-\n"), {}, "The same warp in this convention"},
            rowOf({columns[0], columns[1], columns[2]}));
    }
}

} // namespace warplens::ui
