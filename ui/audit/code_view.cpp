#include "ui/audit/code_view.h"

#include "app/code/project_files.h"
#include "ui/model/qt_text.h"
#include "ui/widgets/widgets.h"

#include <QAbstractTextDocumentLayout>
#include <QEvent>
#include <QRegularExpression>
#include <QScrollBar>
#include <QTextBlock>

namespace warplens::ui {
namespace {

constexpr qsizetype kMostLines = 20'000;
constexpr qsizetype kLongestLine = 500;

QTextCharFormat inColour(const QColor& colour) {
    QTextCharFormat format;
    format.setForeground(colour);
    return format;
}

QTextBlockFormat tinted(QColor colour, int alpha) {
    QTextBlockFormat format;
    colour.setAlpha(alpha);
    format.setBackground(colour);
    return format;
}

/// Comments step back and keywords stand out, which is enough to find one's way.
void insertCode(QTextCursor& cursor, const QString& line, bool isPython, const QPalette& palette) {
    static const QString keywords =
        R"(|\b(__\w+__|if|else|for|while|return|const|constexpr|static|inline|template|typename|struct|enum|namespace|)"
        R"(void|bool|int|unsigned|char|float|double|auto|def|import|from|in)\b)";
    static const QRegularExpression cpp(R"((//.*|/\*.*?(?:\*/|$)|^\s*\*(?: .*|/)?$))" + keywords);
    static const QRegularExpression python("(#.*)" + keywords);
    qsizetype done = 0;
    for (const QRegularExpressionMatch& match : (isPython ? python : cpp).globalMatch(line)) {
        cursor.insertText(line.mid(done, match.capturedStart() - done),
                          inColour(palette.text().color()));
        cursor.insertText(
            match.captured(),
            inColour(match.hasCaptured(1) ? colourOf(Tone::Quiet) : palette.link().color()));
        done = match.capturedEnd();
    }
    cursor.insertText(line.mid(done), inColour(palette.text().color()));
}

} // namespace

CodeView::CodeView() {
    described(this, "code.text", {});
    setAccessibleName("Your code, with the findings on their lines");
    setReadOnly(true);
    setAcceptDrops(false);
    setTextInteractionFlags(Qt::TextSelectableByMouse | Qt::TextSelectableByKeyboard);
    setFont(fixedFont());
}

void CodeView::showFile(const Path& file, const std::vector<Mark>& marks) {
    std::error_code missing;
    const bool isPlain = std::filesystem::is_regular_file(file, missing);
    const QString text = isPlain ? toQt(code::readSource(file)) : QString();
    if (file == m_file && text == m_text && marks == m_marks)
        return;
    const int place = std::exchange(m_file, file) == file ? verticalScrollBar()->value() : 0;
    m_text = text;
    m_marks = marks;
    layOut();
    verticalScrollBar()->setValue(place);
}

void CodeView::layOut() {
    clear();
    m_blocks.clear();
    const QStringList lines =
        QString(m_text).remove('\r').replace('\t', "    ").split('\n').mid(0, kMostLines);
    const int digits = static_cast<int>(QString::number(lines.size()).size());
    const int gutter = fontMetrics().horizontalAdvance(QString(digits + 2, '0'));
    QTextCursor cursor(document());
    cursor.beginEditBlock();
    for (int number = 1; number <= lines.size() && !m_text.isEmpty(); ++number) {
        std::vector<Mark> own = m_marks;
        std::erase_if(own, [&](const Mark& mark) {
            return mark.where != code::SourceLine{m_file, number};
        });
        // A long line wraps, and goes on further in than it began.
        const QString line = lines[number - 1].left(kLongestLine);
        const auto depth = line.size() - QString(line).remove(QRegularExpression("^ +")).size();
        const int indent = gutter + fontMetrics().horizontalAdvance(
                                        QString(std::min<qsizetype>(depth, 16) + 4, ' '));
        QTextBlockFormat format =
            own.empty() ? QTextBlockFormat() : tinted(colourOf(own.front().tone), 46);
        format.setLeftMargin(indent);
        format.setTextIndent(-indent);
        number == 1 ? cursor.setBlockFormat(format) : cursor.insertBlock(format);
        m_blocks.push_back(cursor.blockNumber());
        cursor.insertText(QString("%1  ").arg(number, digits), inColour(colourOf(Tone::Quiet)));
        insertCode(cursor, line, m_file.extension() == ".py", palette());
        for (const Mark& mark : own) {
            QTextBlockFormat note = tinted(colourOf(mark.tone), 20);
            note.setLeftMargin(gutter);
            note.setBottomMargin(3);
            QTextCharFormat words = inColour(colourOf(mark.tone));
            words.setFont(parentWidget()->font());
            cursor.insertBlock(note);
            cursor.insertText("▲ " + mark.text, words);
        }
    }
    cursor.endEditBlock();
}

void CodeView::goToLine(int line) {
    if (line < 1 || line > std::ssize(m_blocks))
        return;
    const QTextBlock block = document()->findBlockByNumber(m_blocks[line - 1]);
    setTextCursor(QTextCursor(block));
    const double top = document()->documentLayout()->blockBoundingRect(block).top();
    verticalScrollBar()->setValue(static_cast<int>(top) - viewport()->height() / 3);
}

void CodeView::changeEvent(QEvent* event) {
    QTextEdit::changeEvent(event);
    if (event->type() == QEvent::PaletteChange && !m_text.isEmpty()) {
        const int place = verticalScrollBar()->value();
        layOut();
        verticalScrollBar()->setValue(place);
    }
}

} // namespace warplens::ui
