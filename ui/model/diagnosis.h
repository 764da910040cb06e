#pragma once

#include "app/explain/explain.h"
#include "ui/model/worker.h"

#include <QTimer>

namespace warplens::ui {

class Model;

/// Finds out why the two sides differ, once the edits pause. A file is searched as `explain` does,
/// and two pipelines are held against each other. Code has its audit instead.
class Diagnosis : public QObject {
    Q_OBJECT

public:
    explicit Diagnosis(Model& model);

    /// While it is watched, a file that agrees is explained too.
    void setWatched(bool watched);

    /// After a search that was cancelled, or that failed.
    void startAgain();

    /// The side that is explained; nothing if the sides leave nothing to explain.
    [[nodiscard]] std::optional<int> subject() const;
    /// Null until there is one for the present document.
    [[nodiscard]] const std::shared_ptr<const explain::Explanation>& answer() const {
        return m_answer;
    }
    [[nodiscard]] const QString& failure() const { return m_failure; }
    /// Whether a file is explained with nothing said of what was meant. The stages then follow the
    /// answer.
    [[nodiscard]] bool isGuessing() const;
    /// Whether a search runs, or is about to.
    [[nodiscard]] bool busy() const;
    /// Whether the files are so large that a search waits until the user asks for it.
    [[nodiscard]] bool waitsToBeAsked() const;
    Worker& worker() { return m_worker; }

    /// Makes the other side compute the answer's pipeline. Stages that the user meant are kept.
    void loadFit();

signals:
    void changed();

private:
    struct Case {
        int subject = 1;
        SharedImage source{};
        /// The subject is a file's pixels, or else these stages.
        SharedImage output{};
        Pipeline found{};
        std::optional<Pipeline> meant{};
        /// A lone warp with no size of its own stands only for its matrix.
        bool meansMatrix = false;
        bool operator==(const Case&) const = default;
    };

    [[nodiscard]] std::optional<Case> presentCase() const;
    [[nodiscard]] bool stagesSayNothing() const;
    [[nodiscard]] bool sidesDiffer() const;
    void followDocument();
    void advance();
    void guessStages();

    Model& m_model;
    std::optional<Case> m_case;

    std::shared_ptr<const explain::Explanation> m_answer;
    QString m_failure;
    bool m_isWatched = false;

    bool m_hasStarted = false;
    QTimer m_pause;
    Worker m_worker;
};

} // namespace warplens::ui
