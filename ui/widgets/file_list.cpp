#include "ui/widgets/file_list.h"

#include "app/io/read.h"
#include "app/io/samples.h"
#include "ui/model/qt_text.h"
#include "ui/widgets/widgets.h"

#include <QScopedValueRollback>
#include <QStringListModel>

#include <cstring>

namespace warplens::ui {

FileList::FileList() : m_names(new QStringListModel(this)) {
    described(this, "files", "Choose a file to see it with the same settings (Page Up, Page Down)");
    setModel(m_names);
    setUniformItemSizes(true);
    setEditTriggers(NoEditTriggers);
    setTextElideMode(Qt::ElideMiddle);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setFrameShape(NoFrame);
}

void FileList::setFiles(const std::vector<Path>& files) {
    if (files == m_files)
        return;
    const QScopedValueRollback quiet(m_choosing, false);
    m_files = files;
    QStringList names;
    for (const Path& file : files) {
        const auto sample = sampleNamedBy(file);
        names << (sample ? toQt(nameOf(*sample)) : pathText(file.filename()));
    }
    m_names->setStringList(names);
}

void FileList::showCurrent(const Path& file) {
    const QScopedValueRollback quiet(m_choosing, false);
    const auto row = std::find(m_files.begin(), m_files.end(), file) - m_files.begin();
    setCurrentIndex(m_names->index(static_cast<int>(row)));
}

void FileList::step(int direction) {
    if (const int count = m_names->rowCount(); count > 0)
        setCurrentIndex(m_names->index((currentIndex().row() + direction + count) % count));
}

void FileList::currentChanged(const QModelIndex& current, const QModelIndex& previous) {
    QListView::currentChanged(current, previous);
    if (m_choosing && current.isValid())
        emit chosen(m_files[current.row()]);
}

} // namespace warplens::ui
