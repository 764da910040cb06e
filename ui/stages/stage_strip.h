#pragma once

#include "ui/services/opener.h"

#include <QWidget>

class QMenu;

namespace warplens::ui {

class StageRow;

/// The pipelines under the pictures: the document's, and those of the sides that have their own.
class StageStrip : public QWidget {
    Q_OBJECT

public:
    StageStrip(Model& model, Opener& opener);

    /// These act on the chosen stage's pipeline.
    void showAddMenu();
    void editAsText();
    /// Whether thumbnails are still being made.
    [[nodiscard]] bool busy() const;

signals:
    void copied(const QString& message);

protected:
    void paintEvent(QPaintEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    QWidget* makeButtons();
    QMenu* makeAddMenu();
    QMenu* makeCopyMenu();

    Model& m_model;
    Opener& m_opener;
    std::vector<StageRow*> m_rows;
};

} // namespace warplens::ui
