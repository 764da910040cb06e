#pragma once

#include "app/dataset/export_set.h"
#include "app/io/read_options.h"

#include <QStringList>

namespace warplens::ui {

struct SetExport {
    dataset::ExportSettings settings;
    Path folder;
};

/// What the services must ask the user. The window answers with dialogs. Each gives nothing if the
/// user cancels.
class Questions {
public:
    Questions() = default;
    Questions(const Questions&) = delete;
    Questions& operator=(const Questions&) = delete;
    virtual ~Questions() = default;

    /// Returns the number of the chosen button.
    virtual std::optional<int> choice(const QString& title, const QString& text,
                                      const QStringList& buttons) = 0;
    virtual std::optional<Path> fileToOpen(const QString& title, const QString& filter,
                                           const Path& near) = 0;
    /// The user has agreed to replace a file that exists.
    virtual std::optional<Path> fileToSave(const QString& title, const QStringList& filters,
                                           const Path& suggestion) = 0;
    virtual std::optional<ReadOptions> reading(const Path& file, const ReadOptions& initial) = 0;
    virtual std::optional<Layout> layout(const QString& problem) = 0;
    virtual std::optional<SetExport> setExport(const QString& subject,
                                               const SetExport& initial) = 0;
};

} // namespace warplens::ui
