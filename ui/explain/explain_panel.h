#pragma once

#include "app/explain/explain.h"
#include "ui/services/opener.h"

#include <QWidget>

class QComboBox;
class QPushButton;

namespace warplens::ui {

class ElidedLabel;
class FileList;
class FindingList;

/// Takes the user's output, explains it off the UI thread, and loads the fit into the editor.
class ExplainPanel : public QWidget {
    Q_OBJECT

public:
    ExplainPanel(Model& model, Opener& opener, FileList& files);

    /// Starts at once if it is clear which file is the output.
    void explainIfReady();
    /// Goes back to the file that is being compared with.
    void forgetOutput() { chooseOutput({}); }
    [[nodiscard]] bool busy() const { return m_worker.busy(); }

signals:
    void failed(const QString& message);

protected:
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    /// The chosen file; or else the one being compared with, or the other of two that are listed.
    [[nodiscard]] InputFile outputFile() const;
    void chooseOutput(const Path& path);
    /// A file that becomes a side is the one to explain, against the other side's stages.
    void followComparison();
    void swapFiles();
    void start();
    void run(const InputFile& output);
    void saveProbe();
    void forgetAnswer();
    void refresh();

    Model& m_model;
    Opener& m_opener;
    FileList& m_files;
    InputFile m_output;
    /// The file that a side showed when the document last changed.
    Path m_compared;
    SharedImage m_explainedSource;
    std::shared_ptr<const explain::Explanation> m_answer;
    ElidedLabel* m_sourceName;
    ElidedLabel* m_outputName;
    QComboBox* m_meant;
    QPushButton* m_swap;
    QPushButton* m_start;
    QPushButton* m_load;
    QPushButton* m_probe;
    FindingList* m_findings;
    Worker m_worker;
};

} // namespace warplens::ui
