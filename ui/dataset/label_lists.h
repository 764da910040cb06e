#pragma once

#include <QTabWidget>

namespace warplens::ui {

class FileList;
class LazyRows;
class Model;

/// The objects that no tile shows whole, each of which leads to its place; and the set's problems.
class LabelLists : public QTabWidget {
public:
    LabelLists(Model& model, FileList& files);

private:
    void addList(LazyRows* rows, const QString& name, const QString& toolTip,
                 const std::function<void(int)>& onChoice);
    void showCutObjects();
    void showProblems();
    void goToSelection();

    Model& m_model;
    FileList& m_files;
    LazyRows* m_cut;
    LazyRows* m_problems;
    bool m_awaitsImage = false;
};

} // namespace warplens::ui
