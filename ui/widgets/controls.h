// Controls with the small habits that an editor needs.
#pragma once

#include <QComboBox>
#include <QLineEdit>
#include <QSlider>

#include <functional>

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

/// Commits on Enter or on losing the focus, and only if something was typed.
class TextField : public QLineEdit {
public:
    explicit TextField(std::function<void(const QString&)> commit);

    /// Leaves text alone that is being typed.
    void showValue(const QString& value);
    /// Is offered pasted text first, and returns whether it took it.
    void setPasteHandler(std::function<bool(const QString&)> handler);

protected:
    bool event(QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    std::function<bool(const QString&)> m_pasteHandler;
};

/// Takes what is being typed in the window as if Enter had been pressed, for a key that acts on it.
void commitTyping(const QWidget& window);

} // namespace warplens::ui
