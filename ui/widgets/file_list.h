#pragma once

#include "app/io/files.h"

#include <QListView>

namespace warplens::ui {

/// The files beside the open one, or the ones that were opened together, with thumbnails.
class FileList : public QListView {
    Q_OBJECT

public:
    FileList();

    void setFiles(const std::vector<Path>& files);
    [[nodiscard]] const std::vector<Path>& files() const;
    /// Marks a file without choosing it.
    void showCurrent(const Path& file);
    /// Chooses the next file, or with −1 the previous one, going round at the ends.
    void step(int direction);
    /// Whether thumbnails are still being made.
    [[nodiscard]] bool busy() const;

    [[nodiscard]] QSize sizeHint() const override;

signals:
    void chosen(const warplens::Path& file);
    void comparisonAsked(const warplens::Path& file);

protected:
    void currentChanged(const QModelIndex& current, const QModelIndex& previous) override;
    void contextMenuEvent(QContextMenuEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;

private:
    class Entries;

    Entries* m_entries;
    bool m_choosing = true;
};

} // namespace warplens::ui
