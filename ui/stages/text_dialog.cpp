#include "ui/stages/text_dialog.h"

#include "app/document/recipe_grid.h"
#include "gpu/pipeline/text.h"
#include "ui/model/qt_text.h"
#include "ui/widgets/theme.h"
#include "ui/widgets/widgets.h"

#include <QDialog>
#include <QDialogButtonBox>
#include <QFontDatabase>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QShortcut>
#include <QVBoxLayout>

namespace warplens::ui {

std::optional<Pipeline> askPipelineText(QWidget* parent, const Pipeline& initial,
                                        const SourceFacts& source) {
    QDialog dialog(parent);
    dialog.setWindowTitle("The stages as text");
    auto* editor = described(new QPlainTextEdit, "pipeline.text",
                             "One stage on a line, or stages parted by |. Ctrl+Enter takes them.");
    editor->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
    editor->setPlaceholderText("letterbox 640x640\nnormalize divide=255\nto float16 nchw");
    editor->setTabChangesFocus(true);
    QLabel* status = paragraph("pipeline.status");
    status->setMinimumHeight(3 * status->fontMetrics().lineSpacing());
    status->setAlignment(Qt::AlignTop);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
    QPushButton* ok = buttons->button(QDialogButtonBox::Ok);
    ok->setText("OK (Ctrl+Enter)");
    QObject::connect(buttons, &QDialogButtonBox::accepted, &dialog, &QDialog::accept);
    QObject::connect(buttons, &QDialogButtonBox::rejected, &dialog, &QDialog::reject);
    QObject::connect(new QShortcut(Qt::CTRL | Qt::Key_Return, &dialog), &QShortcut::activated, ok,
                     &QPushButton::click);
    auto* layout = new QVBoxLayout(&dialog);
    layout->addWidget(editor, 1);
    layout->addWidget(status);
    layout->addWidget(buttons);
    dialog.resize(720, 340);

    Pipeline typed;
    QObject::connect(editor, &QPlainTextEdit::textChanged, &dialog, [&] {
        ok->setEnabled(false);
        try {
            typed = parsePipeline(editor->toPlainText().toStdString());
            resolveGrids(typed, std::filesystem::current_path());
            ok->setEnabled(true);
            // A grid's file is read only once the text is taken.
            const TensorFormat result =
                firstOn<stage::Sample>(typed) ? TensorFormat{} : lower(typed, source).output();
            status->setText(result.shape.batch == 0
                                ? ""
                                : toQt("Gives " +
                                       formatDimensions(dimensionsOf(result.shape, result.layout)) +
                                       ' ' + nameOf(result.type) + '.'));
            setTone(status, Tone::Quiet);
        } catch (const Error& error) {
            status->setText(sentence(error.what()) + '.');
            setTone(status, Tone::Bad);
        }
    });
    editor->setPlainText(toQt(formatPipeline(initial, "\n")));
    return dialog.exec() == QDialog::Accepted ? std::optional(typed) : std::nullopt;
}

} // namespace warplens::ui
