#pragma once

#include <QWidget>

class QCheckBox;
class QLabel;
class QPushButton;
class QSlider;
class QTableView;

namespace warplens::ui {

class BoxesModel;
class BoxTable;
class ElidedLabel;
class TextField;

/// Opens a detector's results, filters and merges them, lists them, and exports them.
class BoxesPanel : public QWidget {
    Q_OBJECT

public:
    explicit BoxesPanel(BoxesModel& boxes);

    /// Each asks for a file. They are what the buttons do, and suit a menu too.
    void askToOpen();
    void askToExport();

private:
    QWidget* makeScoreRow();
    QWidget* makeTable();
    void showSettings();
    void showBoxes();
    void showChoice();
    void showWarning(const QString& text);

    BoxesModel& m_boxes;
    ElidedLabel* m_name;
    QPushButton* m_close;
    QLabel* m_invitation;
    /// All that needs a file.
    QWidget* m_body;
    QSlider* m_slider = nullptr;
    TextField* m_score = nullptr;
    QCheckBox* m_merges;
    QCheckBox* m_onlySeams;
    QLabel* m_summary;
    QLabel* m_warning;
    BoxTable* m_rows;
    QTableView* m_table = nullptr;
    ElidedLabel* m_details;
    QPushButton* m_export;
    bool m_isShowingChoice = false;
};

} // namespace warplens::ui
