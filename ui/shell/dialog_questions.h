#pragma once

#include "ui/dataset/export_dialog.h"
#include "ui/widgets/dialogs.h"
#include "ui/widgets/reading_dialog.h"

namespace warplens::ui {

/// Asks with dialogs over a window.
class DialogQuestions final : public Questions {
public:
    explicit DialogQuestions(QWidget* parent) : m_parent(parent) {}

    std::optional<int> choice(const QString& title, const QString& text,
                              const QStringList& buttons) override {
        return askChoice(m_parent, title, text, buttons);
    }
    std::optional<Path> fileToOpen(const QString& title, const QString& filter,
                                   const Path& near) override {
        return askFileToOpen(m_parent, title, filter, near);
    }
    std::optional<Path> fileToSave(const QString& title, const QStringList& filters,
                                   const Path& suggestion) override {
        return askFileToSave(m_parent, title, filters, suggestion);
    }
    std::optional<ReadOptions> reading(const Path& file, const ReadOptions& initial) override {
        return askReading(m_parent, file, initial);
    }
    std::optional<Layout> layout(const QString& problem) override {
        return askLayout(m_parent, problem);
    }
    std::optional<SetExport> setExport(const QString& subject, const SetExport& initial) override {
        return askSetExport(m_parent, subject, initial);
    }

private:
    QWidget* m_parent;
};

} // namespace warplens::ui
