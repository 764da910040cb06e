#pragma once

#include "app/code/diagnostics.h"
#include "ui/widgets/theme.h"

#include <QTextEdit>

namespace warplens::ui {

/// A source file to read, with what was found under the lines that it concerns.
class CodeView : public QTextEdit {
public:
    struct Mark {
        code::SourceLine where;
        QString text;
        Tone tone = Tone::Bad;
        bool operator==(const Mark&) const = default;
    };

    CodeView();

    /// Reads the file anew. It keeps its place, unless the file is another.
    void showFile(const Path& file, const std::vector<Mark>& marks);
    void goToLine(int line);
    [[nodiscard]] const Path& file() const { return m_file; }

protected:
    void changeEvent(QEvent* event) override;

private:
    void layOut();

    Path m_file;
    QString m_text;
    std::vector<Mark> m_marks;
    /// For each line of the file, its block in the document.
    std::vector<int> m_blocks;
};

} // namespace warplens::ui
