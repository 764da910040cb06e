#include "ui/widgets/controls.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QWheelEvent>

namespace warplens::ui {

template <class Control>
void WheelSafe<Control>::wheelEvent(QWheelEvent* event) {
    if (this->hasFocus())
        Control::wheelEvent(event);
    else
        event->ignore();
}

template class WheelSafe<QComboBox>;
template class WheelSafe<QSlider>;

TextField::TextField(std::function<void(const QString&)> commit) {
    setMinimumWidth(40);
    connect(this, &QLineEdit::editingFinished, this, [this, commit = std::move(commit)] {
        if (!isModified())
            return;
        setModified(false);
        commit(text());
    });
}

void TextField::showValue(const QString& value) {
    if (hasFocus() && isModified())
        return;
    if (value != text()) {
        setText(value);
        setCursorPosition(0);
    }
    setModified(false);
}

void TextField::setPasteHandler(std::function<bool(const QString&)> handler) {
    m_pasteHandler = std::move(handler);
}

bool TextField::event(QEvent* event) {
    if (event->type() == QEvent::ShortcutOverride) {
        const auto* key = static_cast<QKeyEvent*>(event);
        // Once its text is committed, undo belongs to the document. On X11, Ctrl+E would be End.
        const bool isUndo = key->matches(QKeySequence::Undo) || key->matches(QKeySequence::Redo);
        if ((isUndo && !isModified()) || key->keyCombination() == (Qt::CTRL | Qt::Key_E)) {
            event->ignore();
            return true;
        }
    }
    return QLineEdit::event(event);
}

void TextField::keyPressEvent(QKeyEvent* event) {
    if (event->matches(QKeySequence::Paste) && m_pasteHandler) {
        const bool wasModified = isModified();
        setModified(false);
        if (m_pasteHandler(QGuiApplication::clipboard()->text()))
            return;
        setModified(wasModified);
    }
    QLineEdit::keyPressEvent(event);
}

void commitTyping(const QWidget& window) {
    if (auto* field = dynamic_cast<TextField*>(window.focusWidget()))
        emit field->editingFinished();
}

} // namespace warplens::ui
