#include "ui/widgets/message_bar.h"

#include "ui/widgets/theme.h"
#include "ui/widgets/widgets.h"

#include <QHBoxLayout>
#include <QPainter>
#include <QPushButton>

namespace warplens::ui {

MessageBar::MessageBar(const QString& name)
    : m_text(paragraph(name)), m_layout(new QHBoxLayout(this)) {
    m_layout->setContentsMargins(12, 4, 4, 4);
    m_layout->addWidget(m_text, 1);
    hide();
}

void MessageBar::showMessage(const QString& text, std::vector<Choice> choices) {
    for (QPushButton* old : findChildren<QPushButton*>()) {
        old->hide();
        old->setObjectName({});
        old->deleteLater();
    }
    if (choices.empty())
        choices.push_back({"Dismiss", "Close this message", [] {}});
    for (const Choice& choice : choices)
        m_layout->addWidget(button(choice.text, m_text->objectName() + '.' + choice.text,
                                   choice.toolTip, [this, act = choice.act] {
                                       hide();
                                       act();
                                   }));
    m_text->setText(text);
    show();
}

void MessageBar::paintEvent(QPaintEvent*) {
    QPainter painter(this);
    painter.fillRect(rect(), withAlpha(colourOf(Tone::Warning), 40));
    painter.fillRect(0, 0, 4, height(), colourOf(Tone::Warning));
}

} // namespace warplens::ui
