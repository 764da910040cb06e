// The rows of the grid's editor that set an undistortion.
#include "ui/stages/grid_editor.h"

#include "app/points/calibration_text.h"
#include "gpu/core/number_text.h"
#include "ui/widgets/dialogs.h"
#include "ui/widgets/widgets.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QPushButton>

namespace warplens::ui {
namespace {

bool undistorts(const Chosen& chosen) {
    return chosen.recipe().base == GridBase::Undistort;
}

Camera& cameraOf(const Chosen& chosen) {
    return chosen.recipe().camera;
}

Matrix3x3 cameraMatrixOf(const Chosen& chosen) {
    return cameraOf(chosen).matrix.value_or(guessedCameraMatrix(chosen.input()));
}

} // namespace

void undistortWith(Workspace& workspace, Document& document, const Camera& camera) {
    auto& sample = workspace.useOperation<stage::Sample>(document);
    // Dragged points and a size were meant for another grid, and would quietly change this one.
    const GridRecipe before = recipeOf(sample);
    GridRecipe recipe =
        before.base == GridBase::Undistort ? before : GridRecipe{GridBase::Undistort};
    recipe.camera = camera;
    setRecipe(sample, recipe);
}

void pasteCalibration(Workspace& workspace, const QString& text) {
    workspace.edit("Paste a calibration", [&](Document& document) {
        const Camera before = recipeOf(workspace.useOperation<stage::Sample>(document)).camera;
        undistortWith(workspace, document,
                      withPastedCalibration(before, text.toStdString(), "calibration"));
    });
}

void GridEditor::addCamera() {
    showNextWhen(undistorts);
    const auto paste = [this](const QString& text) { pasteCalibration(workspace(), text); };
    const auto open = [this] {
        const std::optional<Path> path = askFileToOpen(
            this, "Open a calibration", "Calibrations (*.yml *.yaml *.json *.xml);;All files (*)",
            workspace().document().source.path);
        if (!path)
            return;
        workspace().edit("Open a calibration", [&](Document& document) {
            try {
                undistortWith(workspace(), document, readCalibration(*path));
            } catch (const Error& error) {
                refuse("calibration", "in ", error.what());
            }
        });
    };
    addRow({{}, "calibration", {}},
           rowOf({button("Open calibration…", "grid.open calibration",
                         "OpenCV's YAML, JSON or XML, or a ROS camera_info", open),
                  button("Paste", "grid.paste calibration",
                         "Paste a calibration, or a print of the camera matrix or the coefficients",
                         [=] { paste(QGuiApplication::clipboard()->text()); })}));
    addCameraMatrix(false, paste);
    addDistortion(paste);

    showNextWhen(undistorts);
    addNumbers({"Calibrated at", "calibrated size",
                "The size of the calibration's pictures. A picture of another size is refused.",
                "any size"},
               kWholeSteps,
               {[](const Chosen& chosen) { return textOf(cameraOf(chosen).calibratedSize); },
                [](const Chosen& chosen, const std::string& text) {
                    readInto(cameraOf(chosen).calibratedSize, trimmed(text), "calibrated size");
                }});
    addCheck(
        {"New camera matrix for the output", "new camera matrix",
         "Another focal length and centre, as getOptimalNewCameraMatrix or a ROS projection gives"},
        {[](const Chosen& chosen) { return cameraOf(chosen).newMatrix.has_value(); },
         [](const Chosen& chosen, bool on) {
             cameraOf(chosen).newMatrix = on ? std::optional(cameraMatrixOf(chosen)) : std::nullopt;
         }});
    showNextWhen(
        [](const Chosen& chosen) { return undistorts(chosen) && cameraOf(chosen).newMatrix; });
    addCameraMatrix(true, [this](const QString& text) {
        edit("Paste a camera matrix", [&](const Chosen& chosen) {
            const Camera pasted =
                withPastedCalibration({}, text.toStdString(), "new camera matrix");
            if (!pasted.matrix)
                refuse("new camera matrix", "the text holds no camera matrix");
            cameraOf(chosen).newMatrix = pasted.newMatrix ? pasted.newMatrix : pasted.matrix;
        });
    });
    showNextWhen(
        [](const Chosen& chosen) { return undistorts(chosen) && cameraOf(chosen).rectification; });
    addCheck({"Turn by the stereo rectification", "rectification",
              "The calibration's rotation R. Switching it off drops it."},
             {[](const Chosen&) { return true; },
              [](const Chosen& chosen, bool) { cameraOf(chosen).rectification.reset(); }});
}

void GridEditor::addCameraMatrix(bool isNew, const std::function<void(const QString&)>& paste) {
    const auto member = isNew ? &Camera::newMatrix : &Camera::matrix;
    const auto cell = [=](const char* name, int row, int column) {
        const auto matrixOf = [=](const Chosen& chosen) {
            return (cameraOf(chosen).*member).value_or(cameraMatrixOf(chosen));
        };
        return NumberCell{name,
                          {[=](const Chosen& chosen) { return matrixOf(chosen)[row][column]; },
                           [=](const Chosen& chosen, double value) {
                               Matrix3x3 matrix = matrixOf(chosen);
                               matrix[row][column] = value;
                               cameraOf(chosen).*member = matrix;
                           }},
                          [](const Chosen&) { return 1.0; }};
    };
    const QString help = "In pixels. Paste a whole camera matrix into any field.";
    addCells({isNew ? "New fx, fy" : "fx, fy", isNew ? "new focal length" : "camera matrix", help},
             2, {cell("The focal length in x", 0, 0), cell("The focal length in y", 1, 1)}, paste);
    addCells({isNew ? "New cx, cy" : "cx, cy", isNew ? "new centre" : "centre", help}, 2,
             {cell("The principal point's x", 0, 2), cell("The principal point's y", 1, 2)}, paste);
}

void GridEditor::addDistortion(const std::function<void(const QString&)>& paste) {
    constexpr auto kFisheye = static_cast<int>(kDistortionCounts.size());
    addIndexChoice(
        {"Lens", "distortion", "Which of OpenCV's models, by its number of coefficients"},
        {"4 coefficients", "5 coefficients", "8, rational", "12, thin prism", "14, tilted",
         "fisheye"},
        {[](const Chosen& chosen) {
             const Camera& camera = cameraOf(chosen);
             const auto* found = std::find(kDistortionCounts.begin(), kDistortionCounts.end(),
                                           camera.distortion.size());
             return camera.isFisheye
                        ? int{kFisheye}
                        : static_cast<int>(found - kDistortionCounts.begin()) % kFisheye;
         },
         [](const Chosen& chosen, int index) {
             cameraOf(chosen).isFisheye = index == kFisheye;
             cameraOf(chosen).distortion.resize(kDistortionCounts[index % kFisheye]);
         }});

    struct Row {
        QStringList names;
        std::size_t first;
        std::optional<bool> forFisheye = false;
    };
    for (const Row& row : std::initializer_list<Row>{{{"k1", "k2"}, 0, std::nullopt},
                                                     {{"k3", "k4"}, 2, true},
                                                     {{"p1", "p2"}, 2},
                                                     {{"k3"}, 4},
                                                     {{"k4", "k5", "k6"}, 5},
                                                     {{"s1", "s2"}, 8},
                                                     {{"s3", "s4"}, 10},
                                                     {{"τx", "τy"}, 12}}) {
        showNextWhen([row](const Chosen& chosen) {
            const Camera& camera = cameraOf(chosen);
            return undistorts(chosen) &&
                   row.forFisheye.value_or(camera.isFisheye) == camera.isFisheye &&
                   row.first + row.names.size() <= camera.distortion.size();
        });
        std::vector<NumberCell> cells;
        for (const QString& name : row.names) {
            const double step = name.startsWith('k') ? 0.01 : 0.001;
            cells.push_back(
                {name, bindTo([place = row.first + cells.size()](const Chosen& chosen) -> double& {
                     return cameraOf(chosen).distortion[place];
                 }),
                 [step](const Chosen&) { return step; }});
        }
        const QString label = row.names.join(", ");
        addCells({label, label.toStdString(), "Paste all the coefficients into any field."},
                 static_cast<int>(cells.size()), cells, paste);
    }
}

} // namespace warplens::ui
