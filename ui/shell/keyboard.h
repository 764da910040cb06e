#pragma once

#include <QFocusFrame>
#include <QPointer>

class QKeyEvent;

namespace warplens::ui {

/// Makes a window usable without a mouse. It moves the focus, rings the control that has it, and
/// keeps the window's one-key commands from a control that needs those keys.
class Keyboard : public QObject {
public:
    enum class Stride { Control, Part };

    explicit Keyboard(QWidget& window);

    /// `direction` is 1 or −1.
    void moveFocus(Stride stride, int direction);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    /// For when the control that had it is gone. The one that now stands in its place in the same
    /// panel takes it, or else the pictures do.
    void recoverFocus();
    void notePlace();
    void ring(QWidget* control);

    QWidget& m_window;
    /// It lives beside the control that it rings, and can be deleted with that one's panel.
    QPointer<QFocusFrame> m_ring;
    /// From a move of the focus by a key until the next click.
    bool m_isInUse = false;
    /// The bar or the panel that last had the focus, which is only ever compared, and the place in
    /// it.
    const QWidget* m_lastPart = nullptr;
    std::ptrdiff_t m_lastPlace = 0;
};

} // namespace warplens::ui
