#include "ui/shell/welcome.h"

#include "ui/model/qt_text.h"
#include "ui/services/preferences.h"
#include "ui/shell/commands.h"
#include "ui/widgets/icons.h"
#include "ui/widgets/widgets.h"

#include <QBoxLayout>
#include <QPainter>
#include <QPushButton>
#include <QToolButton>

namespace warplens::ui {
namespace {

constexpr int kRecentOnWelcome = 4;

QLabel* centredText(const QString& text, Tone tone, double size = 1) {
    QLabel* label = toned(text, {}, tone);
    QFont font = label->font();
    font.setPointSizeF(font.pointSizeF() * size);
    font.setBold(size > 1.15);
    label->setFont(font);
    label->setAlignment(Qt::AlignCenter);
    label->setTextInteractionFlags(Qt::NoTextInteraction);
    return label;
}

class DropZone : public QWidget {
protected:
    void paintEvent(QPaintEvent*) override {
        QPainter painter(this);
        const QColor accent = palette().color(QPalette::Active, QPalette::Highlight);
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(QPen(withAlpha(accent, 170), 1.5, Qt::DashLine));
        painter.setBrush(withAlpha(accent, 16));
        painter.drawRoundedRect(QRectF(rect()).adjusted(1, 1, -1, -1), 12, 12);
        drawIcon(painter, "drop", {width() / 2.0 - 20, 22, 40, 40}, accent);
    }
};

class ExampleCard : public QAbstractButton {
public:
    explicit ExampleCard(const ExampleText& example) : m_icon(toQt(example.name)) {
        described(this, "welcome." + m_icon, toQt(example.summary));
        setText(toQt(example.title));
        setAttribute(Qt::WA_Hover);
        setFixedHeight(fontMetrics().height() * 4 + 66);
    }

protected:
    void paintEvent(QPaintEvent*) override {
        QPainter painter(this);
        const QColor accent = palette().color(QPalette::Active, QPalette::Highlight);
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(underMouse() || hasFocus() ? QPen(accent, 1.5) : QPen(palette().mid(), 1));
        painter.setBrush(palette().base());
        painter.drawRoundedRect(QRectF(rect()).adjusted(1, 1, -1, -1), 8, 8);
        drawIcon(painter, m_icon, {14, 14, 28, 28}, accent);
        const QRect words = rect().adjusted(14, 52, -8, -4);
        painter.setPen(colourOf(Tone::Quiet));
        painter.drawText(words.adjusted(0, fontMetrics().height() + 4, 0, 0), Qt::TextWordWrap,
                         toolTip());
        QFont bold = font();
        bold.setBold(true);
        painter.setFont(bold);
        painter.setPen(palette().text().color());
        painter.drawText(words, Qt::AlignTop, text());
    }

private:
    QString m_icon;
};

} // namespace

Welcome::Welcome(Commands& commands, Intake& intake) : m_intake(intake), m_recent(new QWidget) {
    setObjectName("welcome");
    auto* zone = new DropZone;
    auto* inZone = new QVBoxLayout(zone);
    inZone->setContentsMargins(24, 72, 24, 24);
    inZone->setSpacing(8);
    inZone->addWidget(
        centredText("Drop an image, and what your code made of it", Tone::Plain, 1.3));
    inZone->addWidget(
        centredText("Your output can be an array, a picture or a raw dump. Or drop the kernel "
                    "itself, as a .cu, .cpp or .py file.\n"
                    "Add a preprocessor_config.json, a pipeline or a grid to say what you meant.",
                    Tone::Quiet));
    inZone->addSpacing(6);
    inZone->addWidget(
        rowOf({nullptr, actionButton(commands.action("open"), " Open files… ", "welcome.open"),
               button(" Try the test chart ", "welcome.chart", "Edit a warp on a built-in picture",
                      [this] { emit chartAsked(); }),
               nullptr}));

    auto* cards = new QHBoxLayout;
    cards->setSpacing(10);
    for (const ExampleText& example : examples()) {
        auto* card = new ExampleCard(example);
        connect(card, &QAbstractButton::clicked, commands.action("example." + toQt(example.name)),
                &QAction::trigger);
        cards->addWidget(card, 1);
    }
    (new QHBoxLayout(m_recent))->setContentsMargins(0, 0, 0, 0);

    auto* page = new QWidget;
    page->setMaximumWidth(fontMetrics().averageCharWidth() * 160);
    auto* column = new QVBoxLayout(page);
    column->setSpacing(10);
    column->addStretch(2);
    column->addWidget(centredText("Why don't my pixels match?", Tone::Plain, 2.4));
    column->addWidget(centredText(
        "Warplens holds your preprocessing against what you meant, and names the cause.",
        Tone::Quiet, 1.1));
    column->addSpacing(14);
    column->addWidget(zone);
    column->addSpacing(14);
    column->addWidget(centredText("Or see a real fault named, in one click", Tone::Quiet));
    column->addLayout(cards);
    column->addSpacing(6);
    column->addWidget(m_recent);
    column->addStretch(3);
    column->addWidget(
        centredText("F1 opens the manual, and Ctrl+K finds any command.", Tone::Quiet));
    auto* layout = new QHBoxLayout(this);
    layout->addStretch();
    layout->addWidget(page, 100);
    layout->addStretch();
}

void Welcome::showEvent(QShowEvent*) {
    qDeleteAll(m_recent->findChildren<QWidget*>(Qt::FindDirectChildrenOnly));
    const QStringList files = preferences::recentFiles().mid(0, kRecentOnWelcome);
    if (!files.isEmpty()) {
        QLabel* heading = plainLabel("Recent");
        setTone(heading, Tone::Quiet);
        QWidget* links = rowOf({heading});
        for (const QString& file : files) {
            QToolButton* link = iconButton("file", "welcome.recent", literalToolTip(file));
            link->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
            link->setText(fontMetrics()
                              .elidedText(file.section('/', -1), Qt::ElideMiddle, 170)
                              .replace('&', "&&"));
            connect(link, &QToolButton::clicked, this,
                    [this, file] { m_intake.open({toPath(file)}); });
            links->layout()->addWidget(link);
        }
        m_recent->layout()->addWidget(rowOf({nullptr, links, nullptr}));
    }
    findChild<QWidget*>("welcome.open")->setFocus();
}

} // namespace warplens::ui
