#include "ui/widgets/dialogs.h"

#include "app/io/read.h"
#include "ui/model/qt_text.h"
#include "ui/widgets/widgets.h"

#include <QAction>
#include <QDialogButtonBox>
#include <QFileDialog>
#include <QFormLayout>
#include <QMessageBox>
#include <QPushButton>
#include <QRegularExpression>
#include <QSpinBox>

namespace warplens::ui {
namespace {

std::optional<Path> chosen(const QString& name) {
    return name.isEmpty() ? std::nullopt : std::optional(toPath(name));
}

QDialogButtonBox* buttonsFor(QDialog& dialog, QDialogButtonBox::StandardButtons buttons) {
    auto* box = new QDialogButtonBox(buttons);
    QObject::connect(box, &QDialogButtonBox::accepted, &dialog, &QDialog::accept);
    QObject::connect(box, &QDialogButtonBox::rejected, &dialog, &QDialog::reject);
    return box;
}

} // namespace

std::optional<int> askChoice(QWidget* parent, const QString& title, const QString& text,
                             const QStringList& buttons) {
    QMessageBox box(QMessageBox::Question, title, text, QMessageBox::Cancel, parent);
    box.setTextFormat(Qt::PlainText);
    QList<QAbstractButton*> added;
    for (const QString& label : buttons)
        added << box.addButton(label, QMessageBox::AcceptRole);
    box.exec();
    const auto index = static_cast<int>(added.indexOf(box.clickedButton()));
    return index < 0 ? std::nullopt : std::optional(index);
}

std::optional<Path> askFileToOpen(QWidget* parent, const QString& title, const QString& filter,
                                  const Path& near) {
    return chosen(QFileDialog::getOpenFileName(parent, title, pathText(folderNear(near)), filter));
}

std::vector<Path> askFilesToOpen(QWidget* parent, const QString& title, const QString& filter,
                                 const Path& near) {
    std::vector<Path> files;
    for (const QString& name :
         QFileDialog::getOpenFileNames(parent, title, pathText(folderNear(near)), filter))
        files.push_back(toPath(name));
    return files;
}

std::optional<Path> askFolder(QWidget* parent, const QString& title, const Path& near) {
    return chosen(QFileDialog::getExistingDirectory(parent, title, pathText(folderNear(near))));
}

std::optional<Path> askFileToSave(QWidget* parent, const QString& title, const QStringList& filters,
                                  const Path& suggestion) {
    // Not by pathText: Qt cannot see a file whose name is not UTF-8, and so would not ask before
    // it is replaced.
    QFileDialog dialog(parent, title, toQt(suggestion.parent_path().native()));
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    dialog.setNameFilters(filters);
    const auto suffixOf = [](const QString& filter) {
        return QRegularExpression(R"(\*\.(\w+))").match(filter).captured(1);
    };
    for (const QString& filter : filters) {
        if ('.' + suffixOf(filter) == pathText(suggestion.extension()))
            dialog.selectNameFilter(filter);
    }
    dialog.setDefaultSuffix(suffixOf(dialog.selectedNameFilter()));
    QObject::connect(&dialog, &QFileDialog::filterSelected, &dialog,
                     [&](const QString& filter) { dialog.setDefaultSuffix(suffixOf(filter)); });
    dialog.selectFile(toQt(suggestion.filename().native()));
    return dialog.exec() == QDialog::Accepted ? chosen(dialog.selectedFiles().value(0))
                                              : std::nullopt;
}

std::optional<Layout> askLayout(QWidget* parent, const QString& problem) {
    const auto choice = askChoice(parent, "Which axis holds the channels?", problem + '.',
                                  {"Channels first", "Channels last"});
    return choice ? std::optional(*choice == 0 ? Layout::CHW : Layout::HWC) : std::nullopt;
}

std::optional<Pixel> askPixel(QWidget* parent, Size size, Pixel initial) {
    QDialog dialog(parent);
    dialog.setWindowTitle("Go to an output pixel");
    auto* layout = new QFormLayout(&dialog);
    const auto addAxis = [&](const QString& name, Index length, Index value) {
        auto* field = described(new QSpinBox, "goto." + name, "The pixel's " + name);
        field->setMaximum(static_cast<int>(std::min<Index>(length - 1, INT_MAX)));
        field->setValue(static_cast<int>(value));
        field->selectAll();
        layout->addRow(QString("%1, from 0 to %2").arg(name).arg(length - 1), field);
        return field;
    };
    const QSpinBox* x = addAxis("x", size.width, initial.x);
    const QSpinBox* y = addAxis("y", size.height, initial.y);
    layout->addRow(buttonsFor(dialog, QDialogButtonBox::Ok | QDialogButtonBox::Cancel));
    return dialog.exec() == QDialog::Accepted ? std::optional(Pixel{x->value(), y->value()})
                                              : std::nullopt;
}

void showKeys(QWidget* parent, const QList<QAction*>& actions) {
    QList<std::pair<QString, QString>> rows{
        {"Wheel", "Zoom at the pointer"},           {"Drag, Ctrl+arrows", "Pan"},
        {"Click, arrows", "Pin or move the probe"}, {"Double click", "Enlarge a pane"},
        {"Hold Shift", "Show the other side"},      {"Tab", "Go to the next control"},
        {"Menu", "Open the context menu"},          {"F2", "Edit a table's cell"}};
    for (const QAction* action : actions) {
        if (!action->shortcut().isEmpty())
            rows.append({action->shortcut().toString(QKeySequence::NativeText),
                         action->text().remove('&').remove("…")});
    }
    QDialog dialog(parent);
    dialog.setWindowTitle("Keys");
    auto* layout = new QGridLayout(&dialog);
    layout->setHorizontalSpacing(18);
    const int perColumn = static_cast<int>(rows.size() + 2) / 3;
    for (int i = 0; i < rows.size(); ++i) {
        QLabel* key = plainLabel(rows[i].first);
        setBold(key);
        layout->addWidget(key, i % perColumn, i / perColumn * 2, Qt::AlignRight);
        layout->addWidget(plainLabel(rows[i].second), i % perColumn, i / perColumn * 2 + 1);
    }
    layout->addWidget(buttonsFor(dialog, QDialogButtonBox::Close), perColumn, 0, 1, 6);
    dialog.exec();
}

void showAbout(QWidget* parent) {
    QMessageBox::about(parent, "About Warplens",
                       "Warplens " WARPLENS_VERSION
                       "\n\nAn inspector for affine warps, grid_sample and "
                       "SAHI-style slicing.\n\nIt uses Qt, OpenCV, Highway, muParser, the image "
                       "formats' own libraries and "
                       "QCustomPlot, which is under the GNU GPL, version 3 or later.");
}

} // namespace warplens::ui
