#include "ui/widgets/controls.h"

#include "ui/model/qt_text.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QRegularExpression>
#include <QWheelEvent>

#include <cmath>
#include <utility>

namespace warplens::ui {
namespace {

/// A longer pause between nudges begins a new undo step.
constexpr int kNudgeRunPauseMs = 1500;

QList<QRegularExpressionMatch> numbersInField(const QString& text) {
    static const QRegularExpression number(R"(-?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?)");
    QList<QRegularExpressionMatch> all;
    for (auto matches = number.globalMatch(text); matches.hasNext();)
        all << matches.next();
    return all;
}

/// Digits before the point are all kept.
QString withFewerDigits(QString text, int digits) {
    // From the last, so that the places of those before it hold.
    for (QList<QRegularExpressionMatch> numbers = numbersInField(text); !numbers.empty();) {
        const QRegularExpressionMatch match = numbers.takeLast();
        const auto whole = static_cast<int>(match.captured(1).indexOf('.'));
        if (whole >= 0)
            text.replace(match.capturedStart(), match.capturedLength(),
                         numberText(match.captured().toDouble(), std::max(digits, whole)));
    }
    return text;
}

} // namespace

template <class Control>
void WheelSafe<Control>::wheelEvent(QWheelEvent* event) {
    if (this->hasFocus())
        Control::wheelEvent(event);
    else
        event->ignore();
}

template class WheelSafe<QComboBox>;
template class WheelSafe<QSlider>;

TextField::TextField(std::function<void(const QString&)> commit) : m_commit(std::move(commit)) {
    setMinimumWidth(40);
    connect(this, &QLineEdit::textEdited, this, [this] { m_showsValue = false; });
    connect(this, &QLineEdit::editingFinished, this, [this] {
        if (!isModified())
            return;
        setModified(false);
        m_commit(text());
    });
    m_runPause.setSingleShot(true);
    connect(&m_runPause, &QTimer::timeout, this, &TextField::endRunOfNudges);
}

void TextField::showValue(const QString& value) {
    m_value = value;
    if (hasFocus() && isModified())
        return;
    m_showsValue = true;
    showFittedValue();
    setModified(false);
}

void TextField::showFittedValue() {
    constexpr int kFrameAndMargins = 8;
    QString shown = m_value;
    for (int digits = 6; m_nudging && !hasFocus() && digits > 1 &&
                         fontMetrics().horizontalAdvance(shown) > width() - kFrameAndMargins;
         --digits)
        shown = withFewerDigits(m_value, digits);
    if (shown != text()) {
        setText(shown);
        setCursorPosition(0);
    }
}

void TextField::setPasteHandler(std::function<bool(const QString&)> handler) {
    m_pasteHandler = std::move(handler);
}

void TextField::revert() {
    const bool wasCommitted = !m_showsValue && !isModified();
    setModified(false);
    showValue(m_value);
    if (wasCommitted && m_revertHandler)
        m_revertHandler();
}

bool isEnter(const QKeyEvent& key) {
    return key.key() == Qt::Key_Return || key.key() == Qt::Key_Enter;
}

void handFocusToPicture(QWidget& field) {
    // By its class's name, as the panes are built on these controls.
    for (QWidget* widget : field.window()->findChildren<QWidget*>()) {
        if (widget->isVisible() && widget->inherits("warplens::ui::ImageView"))
            return widget->setFocus(Qt::OtherFocusReason);
    }
    field.clearFocus();
}

bool TextField::isNudge(const QKeyEvent& key) const {
    return m_nudging && (key.key() == Qt::Key_Up || key.key() == Qt::Key_Down);
}

void TextField::nudge(int steps, Qt::KeyboardModifiers modifiers) {
    const Nudging nudging = m_nudging.value();
    // An empty field stands for the numbers that its placeholder begins with.
    QString nudged = text().isEmpty() ? placeholderText().section(", ", 0, 0) : text();
    const QList<QRegularExpressionMatch> numbers = numbersInField(nudged);
    if (numbers.empty() || (text().isEmpty() && numbers.front().capturedStart() > 0))
        return;
    qsizetype which = 0;
    while (which + 1 < numbers.size() && numbers[which].capturedEnd() < cursorPosition())
        ++which;
    const bool isFine = modifiers.testAnyFlags(Qt::ControlModifier | Qt::AltModifier);
    const double step = modifiers.testFlag(Qt::ShiftModifier) ? nudging.step * 10
                        : isFine && !nudging.isWhole          ? nudging.step / 10
                                                              : nudging.step;
    const double value = numbers[which].captured().toDouble() + steps * step;
    nudged.replace(numbers[which].capturedStart(), numbers[which].capturedLength(),
                   numberText(std::abs(value) < step * 1e-9 ? 0 : value, 12));

    if (!std::exchange(m_isInRun, true) && nudging.onRun)
        nudging.onRun(true);
    m_runPause.start(kNudgeRunPauseMs);
    setText(nudged);
    m_showsValue = false;
    m_commit(nudged);
    if (const auto shown = numbersInField(text()); which < shown.size())
        setCursorPosition(static_cast<int>(shown[which].capturedEnd()));
}

void TextField::endRunOfNudges() {
    if (std::exchange(m_isInRun, false) && m_nudging && m_nudging->onRun)
        m_nudging->onRun(false);
}

bool TextField::event(QEvent* event) {
    const QEvent::Type type = event->type();
    if (type == QEvent::ShortcutOverride) {
        const auto* key = static_cast<QKeyEvent*>(event);
        if (isNudge(*key) || key->key() == Qt::Key_Escape) {
            event->accept();
            return true;
        }
        if (key->key() != Qt::Key_Shift && key->key() != Qt::Key_Control &&
            key->key() != Qt::Key_Alt)
            endRunOfNudges();
        // Once its text is committed, undo belongs to the document. On X11, Ctrl+E would be End.
        const bool isUndo = key->matches(QKeySequence::Undo) || key->matches(QKeySequence::Redo);
        if ((isUndo && !isModified()) || key->keyCombination() == (Qt::CTRL | Qt::Key_E)) {
            event->ignore();
            return true;
        }
    }
    if (type == QEvent::FocusOut || type == QEvent::Hide)
        endRunOfNudges();
    if (m_nudging && m_showsValue &&
        (type == QEvent::FocusIn || type == QEvent::FocusOut || type == QEvent::Resize))
        showFittedValue();
    return QLineEdit::event(event);
}

void TextField::keyPressEvent(QKeyEvent* event) {
    if (isNudge(*event))
        return nudge(event->key() == Qt::Key_Up ? 1 : -1, event->modifiers());
    if (event->key() == Qt::Key_Escape) {
        revert();
        return handFocusToPicture(*this);
    }
    if (event->matches(QKeySequence::Paste) && m_pasteHandler) {
        const bool wasModified = isModified();
        setModified(false);
        if (m_pasteHandler(QGuiApplication::clipboard()->text()))
            return;
        setModified(wasModified);
    }
    QLineEdit::keyPressEvent(event);
    if (isEnter(*event) && !m_keepsFocus)
        handFocusToPicture(*this);
}

void TextField::wheelEvent(QWheelEvent* event) {
    if (!m_nudging || !hasFocus())
        return event->ignore();
    // Alt turns the wheel sideways, and a touchpad sends parts of a notch.
    const QPoint turn = event->angleDelta();
    m_wheelTurn += event->modifiers().testFlag(Qt::AltModifier) ? turn.x() + turn.y() : turn.y();
    if (const int steps = m_wheelTurn / QWheelEvent::DefaultDeltasPerStep; steps != 0)
        nudge(steps, event->modifiers());
    m_wheelTurn %= QWheelEvent::DefaultDeltasPerStep;
    event->accept();
}

void commitTyping(const QWidget& window) {
    if (auto* field = dynamic_cast<TextField*>(window.focusWidget()))
        emit field->editingFinished();
}

} // namespace warplens::ui
