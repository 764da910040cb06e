#include "ui/editors/warp_editor.h"

#include "app/document/matrix_parts.h"
#include "app/document/snippets.h"
#include "app/text/matrix_text.h"
#include "app/text/numbers.h"
#include "ui/common/widgets.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QMenu>
#include <QPushButton>
#include <QScopeGuard>

#include <cmath>

namespace warplens::ui {
namespace {

bool usesMatrix(const Document& document) {
    return !document.warp.like;
}

bool resizes(const Document& document) {
    return document.warp.like && document.warp.like != Behaviour::LetterboxAffine;
}

Size outputOf(const Document& document) {
    return document.warp.outputSize(sourceOf(document));
}

Affine forwardOf(const Document& document) {
    return document.warp.matrixAs(Convention::Forward, sourceOf(document));
}

MatrixParts partsOf(const Document& document) {
    return MatrixParts::of(forwardOf(document), sourceOf(document), outputOf(document));
}

void setForward(Document& document, const Affine& forward) {
    const WarpSettings asForward{forward, Convention::Forward, document.warp.size};
    document.warp.matrix = asForward.matrixAs(document.warp.convention, sourceOf(document));
}

Binding<double> partBinding(double (*get)(const MatrixParts&), void (*set)(MatrixParts&, double)) {
    return {[=](const Document& document) { return get(partsOf(document)); },
            [=](Document& document, double value) {
                MatrixParts parts = partsOf(document);
                set(parts, value);
                const Affine forward = parts.forward(sourceOf(document), outputOf(document));
                if (!forward.inverted())
                    refuse("matrix", "that value would make it singular");
                setForward(document, forward);
            }};
}

template <double MatrixParts::*Member>
Binding<double> partBinding() {
    return partBinding([](const MatrixParts& parts) { return parts.*Member; },
                       [](MatrixParts& parts, double value) { parts.*Member = value; });
}

auto fixedRange(SliderRange range) {
    return [=](const Document&) { return range; };
}

} // namespace

void pasteMatrix(Workspace& workspace, const QString& text) {
    workspace.edit("Paste a matrix", [&](Document& document) {
        document.setMatrix(parseMatrix(text.toStdString()));
    });
}

WarpEditor::WarpEditor(Workspace& workspace) : Form(workspace, "warp") {
    addBehaviour();
    showNextWhen(usesMatrix);
    addConvention();
    addMatrix({{}, "matrix", "Paste a whole matrix into any field."},
              bindTo([](auto& document) -> auto& { return document.warp.matrix; }));
    addButtons();
    addChoice({"Mode", "mode", "How a value is made from the source pixels around the coordinate"},
              bindTo([](auto& document) -> auto& { return document.warp.mode; }));
    addChoice(
        {"Padding", "padding",
         "What lies beyond the edge of abcd: the fill, aaa|abcd, cba|abcd, dcb|abcd or bcd|abcd"},
        bindTo([](auto& document) -> auto& { return document.warp.padding; }));
    showNextWhen([](const Document& document) { return !resizes(document); });
    addChoice(
        {"Arithmetic", "arithmetic",
         "float: exact coordinates, as hand-written kernels, PyTorch and OpenCV 5 have\n"
         "opencv4: the very bits of OpenCV 4's cv::warpAffine, which rounds them to 1/32 pixel"},
        bindTo([](auto& document) -> auto& { return document.warp.arithmetic; }));
    showNextWhen();
    addRounding();
    addFill("What constant padding reads.",
            bindTo([](auto& document) -> auto& { return document.warp.fill; }));
    addSize(bindTo([](auto& document) -> auto& { return document.warp.size; }));
    showNextWhen(usesMatrix);
    addSliders();
    addReadings();
}

void WarpEditor::addBehaviour() {
    QStringList names{"a matrix"};
    for (const Behaviour behaviour : choicesOf<Behaviour>())
        names << toQt(nameOf(behaviour));
    addIndexChoice(
        {"Like", "like", "Apply a matrix, or bring the image to the size as a library does"}, names,
        {[](const Document& document) {
             return document.warp.like ? static_cast<int>(*document.warp.like) + 1 : 0;
         },
         [](Document& document, int index) {
             document.warp.like =
                 index == 0 ? std::nullopt : std::optional(static_cast<Behaviour>(index - 1));
         }});
    showNextWhen(resizes);
    const auto addBox = [this](const Field& field, std::optional<Box> WarpSettings::*box) {
        addText(field, {[=](const Document& document) {
                            return document.warp.*box ? formatBox(*(document.warp.*box)) : "";
                        },
                        [=](Document& document, const std::string& text) {
                            document.warp.*box = trimmed(text).empty()
                                                     ? std::nullopt
                                                     : std::optional(parseBox(text, field.subject));
                        }});
    };
    addBox({"Crop", "crop", "x0,y0,x1,y1: the part of the source to resize. Empty for all of it."},
           &WarpSettings::crop);
    addBox({"Place", "place",
            "x0,y0,x1,y1: where in the output it goes, which may reach beyond it. Empty for all of "
            "it."},
           &WarpSettings::place);
    showNextWhen([](const Document& document) { return !usesMatrix(document); });
    addChoice({"Flip", "flip", "Mirrors the picture after it is resized or, with -first, before"},
              bindTo([](auto& document) -> auto& { return document.warp.flip; }));
}

void WarpEditor::addConvention() {
    addChoice<Convention>({"Matrix as", "convention",
                           "forward: source to output pixels, as cv::warpAffine takes it\n"
                           "inverse: output to source pixels, as most CUDA kernels take it\n"
                           "theta, theta-aligned: affine_grid with align_corners False, True\n"
                           "Choosing another rewrites the numbers and keeps the warp."},
                          {[](const Document& document) { return document.warp.convention; },
                           [](Document& document, Convention wanted) {
                               try {
                                   document.warp.matrix =
                                       document.warp.matrixAs(wanted, sourceOf(document));
                               } catch (const Error&) {
                                   // Numbers that cannot be converted are simply read the new way.
                               }
                               document.warp.convention = wanted;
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
            workspace().edit(title, [&](Document& document) {
                const bool builds =
                    preset == QuarterTurn || preset == FlipHorizontal || preset == FlipVertical;
                setForward(document, applyPreset(preset, builds ? forwardOf(document) : Affine{},
                                                 sourceOf(document), outputOf(document)));
            });
        });
    }

    QPushButton* copy =
        button("Copy as", "warp.copy", "Copy the matrix, or code that gives this picture");
    copy->setMenu(new QMenu(copy));
    const auto addCopy = [&](const char* text,
                             const std::function<std::string(const Document&)>& make) {
        copy->menu()->addAction(text, this, [this, make] {
            QGuiApplication::clipboard()->setText(toQt(make(workspace().document())));
        });
    };
    addCopy("Numbers", [](const Document& document) { return formatMatrix(document.warp.matrix); });
    for (const auto& [flavour, text] : {std::pair(CodeFlavour::OpenCvPython, "OpenCV, Python"),
                                        {CodeFlavour::PyTorch, "PyTorch"},
                                        {CodeFlavour::OpenCvCpp, "OpenCV, C++"}})
        addCopy(text, [flavour = flavour](const Document& document) {
            return warpCode(document, flavour);
        });
    connect(&workspace(), &Workspace::problemChanged, copy,
            [this, copy] { copy->setEnabled(!workspace().stale()); });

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
        return [=](const Document& document) {
            const auto length = static_cast<double>(outputOf(document).*side);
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
        showNextWhen([=](const Document& document) {
            return usesMatrix(document) && document.warp.convention != convention;
        });
        std::array<QLabel*, 3> columns{};
        for (int column = 0; column < 3; ++column) {
            columns[column] =
                plainLabel("\n", nameFor(concat("as.", nameOf(convention), '.', column)));
            columns[column]->setAlignment(Qt::AlignRight);
            columns[column]->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
            onRefresh([=, numbers = columns[column]](const Document& document) {
                QString text = "–\n–";
                const auto show = qScopeGuard([&] { numbers->setText(text); });
                const auto m = document.warp.matrixAs(convention, sourceOf(document)).m;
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
