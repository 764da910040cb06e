#pragma once

#include <QWidget>

class QVBoxLayout;

namespace warplens::ui {

class Commands;
class Intake;

/// The first screen: it asks for the user's own files, and offers the examples.
class Welcome : public QWidget {
    Q_OBJECT

public:
    Welcome(Commands& commands, Intake& intake);

signals:
    void chartAsked();

protected:
    void showEvent(QShowEvent* event) override;

private:
    Intake& m_intake;
    QWidget* m_recent;
};

} // namespace warplens::ui
