#pragma once

#include "ui/services/opener.h"

#include <QWidget>

class QCheckBox;
class QPushButton;

namespace warplens::explain {
struct Explanation;
} // namespace warplens::explain

namespace warplens::ui {

class FindingList;

/// All that the diagnosis has found, of which the banner has the causes.
class ExplainPanel : public QWidget {
    Q_OBJECT

public:
    ExplainPanel(Model& model, Opener& opener, QAction* chooseOutput);

signals:
    void failed(const QString& message);

private:
    void saveProbe();
    void refresh();

    Model& m_model;
    std::shared_ptr<const explain::Explanation> m_listed;
    QString m_note;
    QCheckBox* m_usesStages;
    QPushButton* m_choose;
    QPushButton* m_swap;
    QPushButton* m_again;
    QPushButton* m_load;
    QPushButton* m_probe;
    FindingList* m_findings;
    Worker m_writer;
};

} // namespace warplens::ui
