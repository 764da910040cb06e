#pragma once

#include <QFrame>

#include <functional>

class QHBoxLayout;
class QLabel;

namespace warplens::ui {

/// A message above the pictures. Unlike a dialog, it leaves the window usable.
class MessageBar : public QFrame {
public:
    struct Choice {
        QString text;
        QString toolTip;
        std::function<void()> act;
    };

    /// The label is named `name`, and each button "<name>.<its text>".
    explicit MessageBar(const QString& name);

    /// With no choices it offers Dismiss. Any choice closes the bar.
    void showMessage(const QString& text, std::vector<Choice> choices = {});

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    QLabel* m_text;
    QHBoxLayout* m_layout;
};

} // namespace warplens::ui
