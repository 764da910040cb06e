#include "ui/stages/warp_editor.h"

#include "app/document/matrix_parts.h"
#include "app/export/code.h"
#include "app/text/format.h"
#include "app/text/matrix_text.h"
#include "gpu/core/number_text.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/widgets.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QMenu>
#include <QPushButton>
#include <QScopeGuard>

#include <cmath>

namespace warplens::ui {
namespace {

bool isAffine(const Chosen& chosen) {
    return !chosen.as<stage::Warp>().isPerspective();
}

Size outputOf(const Chosen& chosen) {
    return chosen.as<stage::Warp>().outputSize(chosen.input());
}

Affine forwardOf(const Chosen& chosen) {
    return chosen.as<stage::Warp>().matrixAs(Convention::Forward, chosen.input());
}

MatrixParts partsOf(const Chosen& chosen) {
    return MatrixParts::of(forwardOf(chosen), chosen.input(), outputOf(chosen));
}

void setForward(const Chosen& chosen, const Affine& forward) {
    const stage::Warp asForward{forward, Convention::Forward, chosen.as<stage::Warp>().size};
    chosen.as<stage::Warp>().matrix =
        asForward.matrixAs(chosen.as<stage::Warp>().convention, chosen.input());
}

Binding<double> partBinding(double (*get)(const MatrixParts&), void (*set)(MatrixParts&, double)) {
    return {[=](const Chosen& chosen) { return get(partsOf(chosen)); },
            [=](const Chosen& chosen, double value) {
                MatrixParts parts = partsOf(chosen);
                set(parts, value);
                const Affine forward = parts.forward(chosen.input(), outputOf(chosen));
                if (!forward.inverted())
                    refuse("matrix", "that value would make it singular");
                setForward(chosen, forward);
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
    workspace.edit("Paste a matrix", [&](Document& document) {
        workspace.setMatrix(document, parseMatrix(text.toStdString()));
    });
}

WarpEditor::WarpEditor(Workspace& workspace) : Form(workspace, {stage::Warp{}}, "warp") {
    addConvention();
    addMatrix({{}, "matrix", "Paste a whole matrix into any field."}, bindTo(&stage::Warp::matrix));
    addPerspective();
    addButtons();
    addChoice({"Mode", "mode", "How a value is made from the source pixels around the coordinate"},
              bindTo(&stage::Warp::mode));
    showNextWhen([](const Chosen& chosen) {
        return chosen.as<stage::Warp>().mode == Interpolation::Bicubic;
    });
    addSetting("Coefficient", "a");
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
    addSize(bindTo(&stage::Warp::size));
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
    addText({label, std::string(name), toQt(settingOf(usual).help), "none"},
            {[=](const Chosen& chosen) { return settingOf(chosen.as<stage::Warp>()).text(); },
             [=](const Chosen& chosen, const std::string& text) {
                 settingOf(chosen.as<stage::Warp>()).set(trimmed(text));
             }});
}

void WarpEditor::addPerspective() {
    TextField* row =
        makeText({"Third row", "third row",
                  "Of a homography, as cv::warpPerspective takes it. Empty for an affine matrix."},
                 {[](const Chosen& chosen) {
                      const auto& numbers = chosen.as<stage::Warp>().lastRow;
                      return numbers ? formatList(*numbers, ", ") : "";
                  },
                  [](const Chosen& chosen, const std::string& text) {
                      auto& lastRow = chosen.as<stage::Warp>().lastRow;
                      if (trimmed(text).empty())
                          return lastRow.reset();
                      const std::vector<double> numbers = parseNumberList(text, "third row");
                      if (numbers.size() != 3)
                          refuse("third row", "it takes three numbers, and not ", numbers.size());
                      lastRow = {numbers[0], numbers[1], numbers[2]};
                  }});
    row->setPlaceholderText("0, 0, 1");
    addRow({"Third row", "third row", row->toolTip()}, row);
}

void WarpEditor::addConvention() {
    addChoice<Convention>({"Matrix as", "convention",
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
                chosen.as<stage::Warp>().lastRow.reset();
                const bool builds =
                    preset == QuarterTurn || preset == FlipHorizontal || preset == FlipVertical;
                setForward(chosen, applyPreset(preset, builds ? forwardOf(chosen) : Affine{},
                                               chosen.input(), outputOf(chosen)));
            });
        });
    }

    QPushButton* copy =
        button("Copy as", "warp.copy", "Copy the matrix, or code that gives this picture");
    copy->setMenu(new QMenu(copy));
    const auto addCopy = [&](const char* text, const std::function<std::string(const Job&)>& make) {
        copy->menu()->addAction(text, this, [this, make] {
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
        return formatMatrix(job.pipeline().front().as<stage::Warp>()->matrix);
    });
    for (const auto& [flavour, text] : {std::pair(CodeFlavour::OpenCvPython, "OpenCV, Python"),
                                        {CodeFlavour::PyTorch, "PyTorch"},
                                        {CodeFlavour::OpenCvCpp, "OpenCV, C++"}})
        addCopy(text, [flavour = flavour](const Job& job) { return pipelineCode(job, flavour); });
    connect(&workspace(), &Workspace::problemChanged, copy, [this, copy] {
        const Job* job = workspace().stale() ? nullptr : workspace().handled();
        const auto* warp = job ? job->pipeline().back().as<stage::Warp>() : nullptr;
        copy->setEnabled(warp && !warp->isPerspective());
    });

    QPushButton* paste =
        button("Paste", "warp.paste",
               "Paste a matrix as NumPy, PyTorch, OpenCV, C or a spreadsheet prints it. It is "
               "read in the convention chosen above.",
               [this] { pasteMatrix(workspace(), QGuiApplication::clipboard()->text()); });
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
                const auto format = [](double value) {
                    return numberText(std::round(value * 1e6) / 1e6);
                };
                text = format(m[column]) + '\n' + format(m[column + 3]);
            });
        }
        addRow(
            {toQt(nameOf(convention)).replace('-', "-\n"), {}, "The same warp in this convention"},
            rowOf({columns[0], columns[1], columns[2]}));
    }
}

} // namespace warplens::ui
