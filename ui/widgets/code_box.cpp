#include "ui/widgets/code_box.h"

#include "ui/widgets/widgets.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QHBoxLayout>
#include <QToolButton>

namespace warplens::ui {

QWidget* codeBox(const QString& code, const QString& name) {
    constexpr qsizetype kMostLinesShown = 6;
    auto* box = new QFrame;
    box->setFrameShape(QFrame::StyledPanel);
    box->setBackgroundRole(QPalette::Base);
    box->setAutoFillBackground(true);
    QLabel* text = paragraph(name);
    // A whole program would push the later findings out of sight.
    const qsizetype lines = code.count('\n') + 1;
    const bool isFolded = lines > kMostLinesShown;
    box->setToolTip(isFolded ? "<pre>" + code.toHtmlEscaped() + "</pre>" : "");
    // Code has few spaces, so it may also break after a bracket or a comma.
    text->setText((isFolded ? QString("# %1 lines of Python").arg(lines) : QString(code))
                      .replace('(', QStringLiteral("(\u200B"))
                      .replace('=', QStringLiteral("=\u200B")));
    text->setTextInteractionFlags(Qt::NoTextInteraction);
    text->setFont(fixedFont());
    auto* copy = described(new QToolButton, name + ".copy", "Copy this code");
    copy->setText("Copy");
    copy->setAutoRaise(true);
    QObject::connect(copy, &QToolButton::clicked,
                     [code] { QGuiApplication::clipboard()->setText(code); });
    auto* layout = new QHBoxLayout(box);
    layout->setContentsMargins(6, 3, 2, 3);
    layout->addWidget(text, 1);
    layout->addWidget(copy, 0, Qt::AlignTop);
    return box;
}

} // namespace warplens::ui
