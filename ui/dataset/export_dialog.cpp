#include "ui/dataset/export_dialog.h"

#include "ui/model/qt_text.h"
#include "ui/widgets/dialogs.h"
#include "ui/widgets/theme.h"
#include "ui/widgets/widgets.h"

#include <QCheckBox>
#include <QComboBox>
#include <QDialog>
#include <QDialogButtonBox>
#include <QDir>
#include <QFormLayout>
#include <QLineEdit>
#include <QPushButton>
#include <QSpinBox>

#include <cmath>

namespace warplens::ui {

std::optional<SetExport> askSetExport(QWidget* parent, const QString& subject, SetExport initial) {
    dataset::ExportSettings& settings = initial.settings;
    QDialog dialog(parent);
    dialog.setWindowTitle("Export the whole set");
    QLabel* heading = paragraph();
    heading->setText(subject);
    auto* folder = described(new QLineEdit(pathText(initial.folder)), "set.folder",
                             "The folder to fill; it is made if need be");
    folder->setMinimumWidth(dialog.fontMetrics().averageCharWidth() * 44);
    QPushButton* choose = button("Choose…", "set.choose", "Choose the folder", [&] {
        if (const auto chosen = askFolder(&dialog, "Export into", toPath(folder->text())))
            folder->setText(pathText(*chosen));
    });
    choose->setAutoDefault(false);
    auto* format = described(new QComboBox, "set.format", "The format of the tiles' labels");
    format->addItems({"COCO", "YOLO", "DOTA"});
    auto* task =
        described(new QComboBox, "set.task",
                  "What the labels become. Semantic masks are always cut with their images.");
    // After the first, in the order of dataset::Task.
    task->addItems(
        {"As the labels are", "Boxes", "Polygons", "Poses", "Oriented boxes", "Semantic masks"});
    task->setCurrentIndex(settings.task ? static_cast<int>(*settings.task) + 1 : 0);
    QObject::connect(format, &QComboBox::currentIndexChanged, task, [task](int index) {
        const bool isDota = static_cast<dataset::LabelFormat>(index) == dataset::LabelFormat::Dota;
        if (isDota || !task->isEnabled())
            task->setCurrentIndex(isDota ? static_cast<int>(dataset::Task::Obb) + 1 : 0);
        task->setEnabled(!isDota);
    });
    format->setCurrentIndex(static_cast<int>(settings.format));
    auto* tiles = described(new QComboBox, "set.tiles",
                            "Lossless is PNG, or TIFF for bands, georeferencing and wide values");
    tiles->addItems({"Lossless", "JPEG"});
    tiles->setCurrentIndex(settings.jpegQuality ? 1 : 0);
    auto* quality = described(new QSpinBox, "set.quality", "Of JPEG tiles; SAHI's is 75");
    quality->setRange(1, 100);
    quality->setPrefix("quality ");
    quality->setValue(settings.jpegQuality.value_or(dataset::kDefaultTileQuality));
    quality->setEnabled(settings.jpegQuality.has_value());
    QObject::connect(tiles, &QComboBox::currentIndexChanged, quality,
                     [quality](int index) { quality->setEnabled(index == 1); });
    auto* share = described(new QSpinBox, "set.val",
                            "Whole source images go to validation, so no tile's neighbour leaks");
    share->setRange(0, 99);
    share->setSuffix("% of the images");
    share->setSpecialValueText("as the set has it");
    share->setValue(static_cast<int>(std::lround(100 * settings.validationShare.value_or(0))));
    auto* skip = described(new QCheckBox("Leave out tiles with no label"), "set.skip",
                           "They then get no file");
    skip->setChecked(settings.skipsEmptyTiles);
    auto* skipBad =
        described(new QCheckBox("Go on without labels that are not understood"), "set.bad",
                  "Otherwise, a set whose labels cannot be read is not exported");
    skipBad->setChecked(settings.skipsBadLabels);
    QLabel* note = paragraph();
    note->setText("An export that was stopped goes on if you start it again in the same folder.");
    setTone(note, Tone::Quiet);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    QPushButton* start = buttons->addButton("Export", QDialogButtonBox::AcceptRole);
    QObject::connect(buttons, &QDialogButtonBox::accepted, &dialog, &QDialog::accept);
    QObject::connect(buttons, &QDialogButtonBox::rejected, &dialog, &QDialog::reject);
    QObject::connect(folder, &QLineEdit::textChanged, start, [start](const QString& text) {
        start->setEnabled(!text.trimmed().isEmpty());
    });

    auto* form = new QFormLayout(&dialog);
    form->addRow(heading);
    form->addRow("Folder", rowOf({folder, choose}));
    form->addRow("Labels", format);
    form->addRow("Task", task);
    form->addRow("Tiles", rowOf({tiles, quality}));
    form->addRow("Validation", share);
    form->addRow("", skip);
    form->addRow("", skipBad);
    form->addRow(note);
    form->addRow(buttons);
    if (dialog.exec() != QDialog::Accepted)
        return std::nullopt;
    settings.format = static_cast<dataset::LabelFormat>(format->currentIndex());
    settings.task = task->isEnabled() && task->currentIndex() > 0
                        ? std::optional(static_cast<dataset::Task>(task->currentIndex() - 1))
                        : std::nullopt;
    settings.skipsBadLabels = skipBad->isChecked();
    settings.jpegQuality = quality->isEnabled() ? std::optional(quality->value()) : std::nullopt;
    settings.validationShare =
        share->value() > 0 ? std::optional(share->value() / 100.0) : std::nullopt;
    settings.skipsEmptyTiles = skip->isChecked();
    QString typed = folder->text();
    if (typed == "~" || typed.startsWith("~/"))
        typed.replace(0, 1, QDir::homePath());
    return SetExport{settings, initial.folder.parent_path() / toPath(typed)};
}

} // namespace warplens::ui
