#include "ui/widgets/manual.h"

#include "ui/widgets/widgets.h"

#include <QDesktopServices>
#include <QDialog>
#include <QDir>
#include <QHBoxLayout>
#include <QLineEdit>
#include <QListWidget>
#include <QRegularExpression>
#include <QScrollBar>
#include <QShortcut>
#include <QTextBlock>
#include <QTextBrowser>
#include <QTextTable>
#include <QToolTip>

namespace warplens::ui {
namespace {

constexpr int kManualPictureWidth = 740;

class ManualPage : public QTextBrowser {
public:
    ManualPage() {
        described(this, "manual.page", {});
        setFrameShape(NoFrame);
        setOpenLinks(false);
        connect(this, &QTextBrowser::anchorClicked, this, [this](const QUrl& link) {
            const QUrl target = source().resolved(link);
            if (target.scheme() == "https")
                QDesktopServices::openUrl(target);
            else if (QFile::exists(':' + target.path()))
                showPage(target);
        });
    }

    void goBack() {
        if (m_visited.size() < 2)
            return;
        m_visited.removeLast();
        showPage(m_visited.takeLast());
    }

    void showPage(const QUrl& page) {
        m_visited << page;
        setSource(page.adjusted(QUrl::RemoveFragment), QTextDocument::MarkdownResource);
        document()->setDocumentMargin(20);
        QTextCursor top(document());
        for (QTextBlock block = document()->begin(); block.isValid(); block = block.next()) {
            QTextCursor cursor(block);
            QTextBlockFormat format = block.blockFormat();
            if (QTextTable* table = cursor.currentTable();
                table && table->format().cellPadding() < 4) {
                QTextTableFormat ruled = table->format();
                ruled.setCellPadding(4);
                ruled.setCellSpacing(0);
                ruled.setBorderCollapse(true);
                ruled.setBorderBrush(palette().mid());
                table->setFormat(ruled);
            }
            // A long line of code would make the whole page scroll sideways.
            if (format.nonBreakableLines()) {
                format.setNonBreakableLines(false);
                cursor.setBlockFormat(format);
            }
            if (format.headingLevel() == 0)
                continue;
            format.setTopMargin(format.headingLevel() > 1 ? 18 : 0);
            format.setBottomMargin(6);
            cursor.setBlockFormat(format);
            // Markdown's headings are no anchors to Qt.
            if (block.text().toLower().remove(QRegularExpression("[^\\w -]")).replace(' ', '-') ==
                page.fragment())
                top = cursor;
        }
        verticalScrollBar()->setValue(
            top.atStart() ? 0 : verticalScrollBar()->value() + cursorRect(top).top());
    }

protected:
    QVariant loadResource(int type, const QUrl& name) override {
        if (type != QTextDocument::ImageResource)
            return QTextBrowser::loadResource(type, name);
        QImage picture = QImage(':' + source().resolved(name).path())
                             .scaledToWidth(qRound(kManualPictureWidth * devicePixelRatioF()),
                                            Qt::SmoothTransformation);
        picture.setDevicePixelRatio(devicePixelRatioF());
        return picture;
    }

private:
    QList<QUrl> m_visited;
};

QListWidget* makeManualContents() {
    auto* contents = described(new QListWidget, "manual.contents", "The pages");
    contents->setFrameShape(QFrame::NoFrame);
    contents->setSpacing(2);
    QStringList names = QDir(":/docs").entryList({"*.md"});
    for (const char* first : {"window.md", "guide.md"})
        names.move(names.indexOf(first), 0);
    for (const QString& name : std::as_const(names)) {
        QFile file(":/docs/" + name);
        file.open(QIODevice::ReadOnly);
        auto* entry =
            new QListWidgetItem(QString::fromUtf8(file.readLine()).mid(2).trimmed(), contents);
        entry->setData(Qt::UserRole, QUrl("qrc:/docs/" + name));
    }
    return contents;
}

} // namespace

void showManual(QWidget* parent) {
    auto* dialog = parent->findChild<QDialog*>("manual");
    if (!dialog) {
        dialog = new QDialog(parent);
        dialog->setObjectName("manual");
        dialog->setWindowTitle("Warplens manual");
        auto* page = new ManualPage;
        QListWidget* contents = makeManualContents();
        auto* search = described(new QLineEdit, "manual.search",
                                 "Enter finds the next place, on this page or a later one");
        search->setPlaceholderText("Find in the manual");
        QObject::connect(contents, &QListWidget::currentItemChanged, page,
                         [page](const QListWidgetItem* entry) {
                             if (entry)
                                 page->showPage(entry->data(Qt::UserRole).toUrl());
                         });
        QObject::connect(page, &QTextBrowser::sourceChanged, contents,
                         [contents](const QUrl& shown) {
                             const QSignalBlocker quiet(contents);
                             for (int row = 0; row < contents->count(); ++row) {
                                 if (contents->item(row)->data(Qt::UserRole) == shown)
                                     contents->setCurrentRow(row);
                             }
                         });
        QObject::connect(search, &QLineEdit::returnPressed, page, [=] {
            // Once round, and so back to this page's start.
            for (int turned = 0; !search->text().isEmpty() && !page->find(search->text());
                 ++turned) {
                if (turned == contents->count())
                    return QToolTip::showText(search->mapToGlobal(search->rect().bottomLeft()),
                                              "The manual does not have that", search);
                contents->setCurrentRow((contents->currentRow() + 1) % contents->count());
                page->moveCursor(QTextCursor::Start);
            }
        });
        QObject::connect(new QShortcut(QKeySequence::Find, dialog), &QShortcut::activated, search,
                         [search] { search->setFocus(Qt::ShortcutFocusReason); });
        QObject::connect(new QShortcut(QKeySequence::Back, dialog), &QShortcut::activated, page,
                         &ManualPage::goBack);
        auto* side = new QVBoxLayout;
        side->addWidget(search);
        side->addWidget(contents);
        auto* layout = new QHBoxLayout(dialog);
        layout->addLayout(side, 1);
        layout->addWidget(page, 4);
        contents->setCurrentRow(0);
        dialog->resize(QSize(1040, 720).boundedTo(parent->size()));
    }
    dialog->show();
    dialog->raise();
    dialog->activateWindow();
}

} // namespace warplens::ui
