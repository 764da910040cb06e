// Controls with the small habits that an editor needs.
#pragma once

#include <QComboBox>
#include <QLineEdit>
#include <QSlider>
#include <QTimer>

#include <functional>
#include <optional>

namespace warplens::ui {

/// Takes the wheel only when it has the focus, so that scrolling a panel edits nothing.
template <class Control>
class WheelSafe : public Control {
public:
    WheelSafe() { this->setFocusPolicy(Qt::StrongFocus); }

protected:
    void wheelEvent(QWheelEvent* event) override;
};

extern template class WheelSafe<QComboBox>;
extern template class WheelSafe<QSlider>;

/// How Up, Down and the wheel change the number at a field's cursor. Shift makes a step ten times
/// as large, and Ctrl or Alt a tenth.
struct Nudging {
    double step = 1;
    /// There are then no finer steps.
    bool isWhole = false;
    /// Hears when a run of nudges begins, and when it ends.
    std::function<void(bool begins)> onRun{};
};

/// Commits on Enter or on losing the focus, and only if something was typed. Esc puts the value
/// back. Both keys then hand the focus to the window's picture.
class TextField : public QLineEdit {
public:
    explicit TextField(std::function<void(const QString&)> commit);

    /// Leaves text alone that is being typed.
    void showValue(const QString& value);
    /// Is offered pasted text first, and returns whether it took it.
    void setPasteHandler(std::function<bool(const QString&)> handler);
    /// Runs when Esc has taken back a text that was committed and refused.
    void setRevertHandler(std::function<void()> handler) { m_revertHandler = std::move(handler); }
    /// Makes it a field of numbers. Without the focus, they lose decimals rather than be clipped.
    void setNudging(Nudging nudging) { m_nudging = std::move(nudging); }
    /// For a field that takes one entry after another.
    void keepFocusAfterEnter() { m_keepsFocus = true; }

protected:
    bool event(QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;

private:
    void showFittedValue();
    void revert();

    [[nodiscard]] bool isNudge(const QKeyEvent& key) const;
    void nudge(int steps, Qt::KeyboardModifiers modifiers);
    void endRunOfNudges();

    std::function<void(const QString&)> m_commit;
    std::function<bool(const QString&)> m_pasteHandler;
    std::function<void()> m_revertHandler;
    std::optional<Nudging> m_nudging;
    QString m_value;
    /// False from the first key until a value is shown again.
    bool m_showsValue = true;
    bool m_keepsFocus = false;
    bool m_isInRun = false;
    QTimer m_runPause;
    int m_wheelTurn = 0;
};

/// The main one, or the keypad's.
bool isEnter(const QKeyEvent& key);

/// Gives the keys back to the picture in the field's window.
void handFocusToPicture(QWidget& field);

/// Takes what is being typed in the window as if Enter had been pressed, for a key that acts on it.
void commitTyping(const QWidget& window);

} // namespace warplens::ui
