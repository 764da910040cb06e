#include "ui/widgets/file_list.h"

#include "app/io/samples.h"
#include "ui/model/qt_text.h"
#include "ui/model/thumbnails.h"
#include "ui/model/worker.h"
#include "ui/widgets/icons.h"
#include "ui/widgets/widgets.h"

#include <QCache>
#include <QClipboard>
#include <QContextMenuEvent>
#include <QGuiApplication>
#include <QMenu>
#include <QPainter>
#include <QScopedValueRollback>
#include <QStyledItemDelegate>

namespace warplens::ui {
namespace {

constexpr QSize kFileCardPicture{104, 66};
constexpr int kFileCardMargin = 5;
constexpr int kMostKeptThumbnails = 400;

class FileCardPainter : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    [[nodiscard]] QSize sizeHint(const QStyleOptionViewItem& option,
                                 const QModelIndex&) const override {
        return {1, kFileCardPicture.height() + option.fontMetrics.height() + 3 * kFileCardMargin};
    }

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override {
        painter->save();
        painter->setRenderHints(QPainter::Antialiasing | QPainter::SmoothPixmapTransform);
        if (option.state.testFlag(QStyle::State_Selected)) {
            const QColor accent = option.palette.color(QPalette::Active, QPalette::Highlight);
            painter->setPen(option.widget->hasFocus() ? accent : withAlpha(accent, 110));
            painter->setBrush(withAlpha(accent, 50));
            painter->drawRoundedRect(QRectF(option.rect).adjusted(2.5, 1.5, -2.5, -1.5), 5, 5);
        }
        const QRect inside = option.rect.adjusted(kFileCardMargin, kFileCardMargin,
                                                  -kFileCardMargin, -kFileCardMargin);
        const QImage thumbnail = index.data(Qt::DecorationRole).value<QImage>();
        const QSize room = kFileCardPicture.boundedTo(inside.size());
        QRect place({}, thumbnail.isNull() ? QSize(28, 28)
                                           : thumbnail.size().scaled(room, Qt::KeepAspectRatio));
        place.moveCenter({inside.center().x(), inside.top() + room.height() / 2});
        if (thumbnail.isNull())
            drawIcon(*painter, "file", place, option.palette.placeholderText().color());
        else
            painter->drawImage(place, thumbnail);
        painter->setPen(option.palette.text().color());
        painter->drawText(inside, Qt::AlignHCenter | Qt::AlignBottom,
                          option.fontMetrics.elidedText(index.data().toString(), Qt::ElideMiddle,
                                                        inside.width()));
        painter->restore();
    }
};

} // namespace

/// Makes a thumbnail when it is first painted, one at a time, so that a large folder costs nothing.
class FileList::Entries : public QAbstractListModel {
public:
    explicit Entries(QWidget* view) : QAbstractListModel(view), m_view(view) {}

    void setFiles(const std::vector<Path>& listed) {
        beginResetModel();
        files = listed;
        m_thumbnails.clear();
        endResetModel();
    }

    [[nodiscard]] int rowCount(const QModelIndex& = {}) const override {
        return static_cast<int>(files.size());
    }

    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override {
        const Path& file = files[index.row()];
        if (role == Qt::DisplayRole) {
            const auto sample = sampleNamedBy(file);
            return sample ? toQt(nameOf(*sample)) : pathText(file.filename());
        }
        if (role == Qt::ToolTipRole)
            return literalToolTip(pathText(file));
        if (role != Qt::DecorationRole)
            return {};
        if (const QImage* kept = m_thumbnails.object(pathText(file)))
            return *kept;
        if (!worker.busy())
            load(file);
        return {};
    }

    std::vector<Path> files;
    mutable Worker worker{Lane::Urgency::Background};

private:
    void load(const Path& file) const {
        // Painting the list again asks for the next one that is in sight.
        const auto keep = [this, file](const QImage& thumbnail) {
            m_thumbnails.insert(pathText(file), new QImage(thumbnail));
            m_view->update();
        };
        worker.start(
            [file, keep, side = qRound(kFileCardPicture.width() * m_view->devicePixelRatioF())](
                const Progress&) {
                return [keep, thumbnail = thumbnailOf(file, side)] { keep(thumbnail); };
            },
            [keep](const Error&) { keep({}); });
    }

    QWidget* m_view;
    mutable QCache<QString, QImage> m_thumbnails{kMostKeptThumbnails};
};

FileList::FileList() : m_entries(new Entries(viewport())) {
    described(this, "files", "Choose a file to see it with the same settings (Page Up, Page Down)");
    setModel(m_entries);
    setItemDelegate(new FileCardPainter(this));
    setUniformItemSizes(true);
    setVerticalScrollMode(ScrollPerPixel);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setFrameShape(NoFrame);
    viewport()->setAutoFillBackground(false);
}

QSize FileList::sizeHint() const {
    return {kFileCardPicture.width() + 4 * kFileCardMargin, 200};
}

const std::vector<Path>& FileList::files() const {
    return m_entries->files;
}

bool FileList::busy() const {
    return m_entries->worker.busy();
}

void FileList::setFiles(const std::vector<Path>& listed) {
    const QScopedValueRollback quiet(m_choosing, false);
    if (listed != files())
        m_entries->setFiles(listed);
}

void FileList::showCurrent(const Path& file) {
    const QScopedValueRollback quiet(m_choosing, false);
    const auto row = std::find(files().begin(), files().end(), file) - files().begin();
    setCurrentIndex(m_entries->index(static_cast<int>(row)));
}

void FileList::step(int direction) {
    if (const int count = m_entries->rowCount(); count > 0)
        setCurrentIndex(m_entries->index((currentIndex().row() + direction + count) % count));
}

void FileList::currentChanged(const QModelIndex& current, const QModelIndex& previous) {
    QListView::currentChanged(current, previous);
    if (m_choosing && current.isValid())
        emit chosen(files()[current.row()]);
}

void FileList::mousePressEvent(QMouseEvent* event) {
    // The menu is about a file that need not become the source.
    if (event->button() != Qt::RightButton)
        QListView::mousePressEvent(event);
}

void FileList::contextMenuEvent(QContextMenuEvent* event) {
    const QModelIndex index =
        event->reason() == QContextMenuEvent::Keyboard ? currentIndex() : indexAt(event->pos());
    if (!index.isValid())
        return;
    const Path file = files()[index.row()];
    QMenu* menu = popupMenu(this);
    menu->addAction("Open as the source", this, [this, file] { emit chosen(file); });
    menu->addAction("Compare as B", this, [this, file] { emit comparisonAsked(file); });
    menu->addAction("Copy the path", this,
                    [file] { QGuiApplication::clipboard()->setText(pathText(file)); });
    menu->popup(event->globalPos());
}

} // namespace warplens::ui
