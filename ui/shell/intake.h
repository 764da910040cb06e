#pragma once

#include "app/intake/file_roles.h"
#include "ui/boxes/boxes_model.h"
#include "ui/services/sessions.h"

#include <deque>

class QMimeData;

namespace warplens::ui {

/// A file that is dropped on a widget with this property becomes the side that it holds.
constexpr const char* kDropSide = "dropSide";

/// Takes whatever is opened, dropped or pasted, and puts each thing where it belongs. They go in
/// one after another, as stages are fitted to their source and code is bound to its stages.
class Intake : public QObject {
    Q_OBJECT

public:
    Intake(Model& model, BoxesModel& boxes, Opener& opener, Sessions& sessions,
           Questions& questions);

    /// One picture or array alone is the source.
    void open(const std::vector<Path>& paths);
    /// Files, a picture, a pipeline or a matrix. One file alone may be an output or a grid for what
    /// is open, and if `side` is given it is that side.
    void take(const QMimeData& data, std::optional<int> side = std::nullopt);

    [[nodiscard]] bool busy() const { return m_sorter.busy() || !m_steps.empty(); }

private:
    void sort(const std::vector<Path>& paths, const std::optional<OpenWork>& beside);
    void unpack(const Path& pack);
    void reportFailure(const Error& error);
    void plan(FileRoles roles);
    void openCode(const std::vector<Path>& files);
    void advance();

    Model& m_model;
    BoxesModel& m_boxes;
    Opener& m_opener;
    Sessions& m_sessions;
    Questions& m_questions;
    std::deque<std::function<void()>> m_steps;
    Worker m_sorter;
};

} // namespace warplens::ui
