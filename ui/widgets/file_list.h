#pragma once

#include "app/io/files.h"

#include <QListView>

class QStringListModel;

namespace warplens::ui {

/// The files beside the open one, or the ones that were opened together.
class FileList : public QListView {
    Q_OBJECT

public:
    FileList();

    void setFiles(const std::vector<Path>& files);
    [[nodiscard]] const std::vector<Path>& files() const { return m_files; }
    /// Marks a file without choosing it.
    void showCurrent(const Path& file);
    /// Chooses the next file, or with −1 the previous one, going round at the ends.
    void step(int direction);

    [[nodiscard]] QSize sizeHint() const override { return {150, 200}; }

signals:
    void chosen(const warplens::Path& file);

protected:
    void currentChanged(const QModelIndex& current, const QModelIndex& previous) override;

private:
    QStringListModel* m_names;
    std::vector<Path> m_files;
    bool m_choosing = true;
};

} // namespace warplens::ui
