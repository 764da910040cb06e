#include "ui/widgets/command_palette.h"

#include "ui/widgets/widgets.h"

#include <QCoreApplication>
#include <QDialog>
#include <QHeaderView>
#include <QKeyEvent>
#include <QLineEdit>
#include <QMenu>
#include <QPointer>
#include <QPushButton>
#include <QRegularExpression>
#include <QTabBar>
#include <QTreeWidget>
#include <QVBoxLayout>

namespace warplens::ui {
namespace {

struct PaletteEntry {
    QString title;
    QPointer<QAction> action;
};

QString withoutMnemonic(const QString& text) {
    return text.section('\t', 0, 0).replace(QRegularExpression("&(.)"), "\\1");
}

void gatherEntries(QMenu& menu, const QString& prefix, std::vector<PaletteEntry>& entries) {
    // Some menus are filled only when they are about to be seen.
    emit menu.aboutToShow();
    for (QAction* action : menu.actions()) {
        const QString title = prefix + withoutMnemonic(action->text());
        if (QMenu* inner = action->menu())
            gatherEntries(*inner, title + " › ", entries);
        else if (!action->isSeparator() && action->isEnabled())
            entries.push_back({title, action});
    }
}

/// What the panels offer as a button or a tab, and no menu does. `owner` keeps the actions.
void gatherControls(const QWidget& window, QObject& owner, std::vector<PaletteEntry>& entries) {
    const auto offer = [&](QWidget* control, const QString& text, const QString& toolTip,
                           const auto& act) {
        const QString title = withoutMnemonic(text);
        if (!control->isVisible() || !control->isEnabled() || control->window() != &window ||
            std::ranges::any_of(entries,
                                [&](const PaletteEntry& one) { return one.title == title; }))
            return;
        auto* action = new QAction(&owner);
        action->setToolTip(toolTip);
        QObject::connect(action, &QAction::triggered, control, act);
        entries.push_back({title, action});
    };
    for (QPushButton* button : window.findChildren<QPushButton*>()) {
        if (!button->menu() && !button->text().isEmpty())
            offer(button, button->text(), button->toolTip(), [button] { button->click(); });
    }
    for (QTabBar* tabs : window.findChildren<QTabBar*>()) {
        for (int tab = 0; tab < tabs->count(); ++tab)
            offer(tabs, tabs->tabText(tab), tabs->tabToolTip(tab),
                  [tabs, tab] { tabs->setCurrentIndex(tab); });
    }
}

class PaletteDialog : public QDialog {
public:
    PaletteDialog(QWidget* window, std::vector<PaletteEntry> entries)
        : QDialog(window), m_entries(std::move(entries)),
          m_search(described(new QLineEdit, "palette.search",
                             "Words of a command's name or of what it does")),
          m_list(new QTreeWidget) {
        setWindowTitle("Commands");
        m_search->setPlaceholderText("Type a command");
        m_search->setTextMargins(4, 4, 4, 4);
        m_search->installEventFilter(this);
        m_list->setColumnCount(2);
        m_list->setHeaderHidden(true);
        m_list->setRootIsDecorated(false);
        m_list->setFrameShape(QFrame::NoFrame);
        m_list->setFocusPolicy(Qt::NoFocus);
        m_list->header()->setStretchLastSection(false);
        m_list->header()->setSectionResizeMode(0, QHeaderView::Stretch);
        m_list->header()->setSectionResizeMode(1, QHeaderView::ResizeToContents);
        auto* layout = new QVBoxLayout(this);
        layout->addWidget(m_search);
        layout->addWidget(m_list);
        resize(fontMetrics().averageCharWidth() * 84, fontMetrics().height() * 26);
        connect(m_search, &QLineEdit::textChanged, this, &PaletteDialog::filter);
        connect(m_search, &QLineEdit::returnPressed, this, &QDialog::accept);
        connect(m_list, &QTreeWidget::itemClicked, this, &QDialog::accept);
        filter({});
    }

    [[nodiscard]] QAction* chosen() const {
        const QTreeWidgetItem* row = m_list->currentItem();
        return row ? m_entries[row->data(0, Qt::UserRole).toInt()].action : nullptr;
    }

protected:
    bool eventFilter(QObject*, QEvent* event) override {
        const int key =
            event->type() == QEvent::KeyPress ? static_cast<QKeyEvent*>(event)->key() : 0;
        const bool moves = key == Qt::Key_Up || key == Qt::Key_Down || key == Qt::Key_PageUp ||
                           key == Qt::Key_PageDown;
        return moves && QCoreApplication::sendEvent(m_list, event);
    }

private:
    /// Those whose names have every word come before those whose tooltips are needed.
    void filter(const QString& typed) {
        const QStringList words = typed.split(' ', Qt::SkipEmptyParts);
        const auto hasAll = [&](const QString& text) {
            return std::all_of(words.begin(), words.end(), [&](const QString& word) {
                return text.contains(word, Qt::CaseInsensitive);
            });
        };
        m_list->clear();
        for (const bool byName : {true, false}) {
            for (int i = 0; i < std::ssize(m_entries); ++i) {
                const auto& [title, action] = m_entries[i];
                if (!action || hasAll(title) != byName || !hasAll(title + ' ' + action->toolTip()))
                    continue;
                auto* row = new QTreeWidgetItem(
                    m_list, {title, action->shortcut().toString(QKeySequence::NativeText)});
                row->setData(0, Qt::UserRole, i);
                row->setSizeHint(0, {0, fontMetrics().height() + 10});
                row->setTextAlignment(1, Qt::AlignRight | Qt::AlignVCenter);
                row->setForeground(1, colourOf(Tone::Quiet));
            }
        }
        m_list->setCurrentItem(m_list->topLevelItem(0));
    }

    std::vector<PaletteEntry> m_entries;
    QLineEdit* m_search;
    QTreeWidget* m_list;
};

} // namespace

void showCommandPalette(QWidget* window, const QList<QMenu*>& menus) {
    std::vector<PaletteEntry> entries;
    for (QMenu* menu : menus)
        gatherEntries(*menu, menu->property(kPalettePrefix).toString(), entries);
    QObject controlActions;
    gatherControls(*window, controlActions, entries);
    PaletteDialog dialog(window, std::move(entries));
    if (dialog.exec() == QDialog::Accepted && dialog.chosen())
        dialog.chosen()->trigger();
}

} // namespace warplens::ui
