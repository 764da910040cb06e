#include "ui/shell/display_bar.h"

#include "gpu/core/number_text.h"
#include "ui/model/model.h"
#include "ui/model/qt_text.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/widgets.h"

#include <QAction>
#include <QHBoxLayout>
#include <QSpinBox>
#include <QToolButton>

#include <cmath>

namespace warplens::ui {
namespace {

/// More than any feature map has; a list without a limit could stall the window.
constexpr Index kMaxListedChannels = 1 << 14;

QToolButton* toolFor(QAction* action) {
    auto* tool = new QToolButton;
    tool->setDefaultAction(action);
    return tool;
}

} // namespace

DisplayBar::DisplayBar(Model& model, QAction* normalise, QAction* resetRange)
    : m_model(model), m_item(described(new QSpinBox, "item", "The batch item that is shown")),
      m_itemGroup(rowOf({plainLabel("Item"), m_item})),
      m_channel(described(new QComboBox, "channel",
                          "Show the first channels as colour, or one as grey (C)")),
      m_range{makeRangeEnd(false), makeRangeEnd(true)},
      m_style(
          described(new QComboBox, "style",
                    "How the first output pane shows the two sides. Holding Shift swaps them.")) {
    m_style->addItems({"Side by side", "Wipe", "Flicker"});
    m_channel->setMinimumContentsLength(5);
    m_channel->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins(6, 2, 4, 2);
    layout->addWidget(
        rowOf({m_itemGroup, plainLabel("Channel"), m_channel, plainLabel(" Range"), m_range[0],
               m_range[1], toolFor(normalise), toolFor(resetRange), nullptr, m_style}));

    connect(m_item, &QSpinBox::valueChanged, this,
            [&model](int item) { model.changeView([=](ViewOptions& view) { view.item = item; }); });
    connect(m_channel, &QComboBox::activated, this, [&model](int index) {
        model.changeView([=](ViewOptions& view) {
            view.channel = index == 0 ? std::nullopt : std::optional<Index>(index - 1);
        });
    });
    connect(m_style, &QComboBox::activated, this, [&model](int index) {
        model.changeView([=](ViewOptions& view) { view.style = static_cast<CompareStyle>(index); });
    });
    connect(&model, &Model::viewChanged, this, &DisplayBar::refresh);
    connect(&model.workspace(), &Workspace::documentChanged, this, &DisplayBar::refresh);
}

TextField* DisplayBar::makeRangeEnd(bool upper) {
    auto* field = new TextField([this, upper](const QString& text) {
        try {
            ValueRange range = m_model.display().range;
            const double value = parseNumber(text.toStdString(), "range");
            if (!std::isfinite(value))
                refuse("range", "it must be a finite number");
            (upper ? range.highest : range.lowest) = value;
            m_model.changeView([&](ViewOptions& view) { view.range = range; });
        } catch (const Error& error) {
            emit m_model.notice(sentence(error.what()));
        }
        refresh();
    });
    field->setFixedWidth(fontMetrics().horizontalAdvance("-0.0000") + 12);
    return described(
        field, upper ? "range.highest" : "range.lowest",
        QString("The source's value that is shown as %1; later pictures follow it through their "
                "stages. NaN is magenta, +infinity yellow and −infinity blue.")
            .arg(upper ? "white" : "black"));
}

void DisplayBar::refresh() {
    if (!m_model.workspace().shown())
        return;
    const Shape shape = m_model.shownShape();
    const ViewOptions& view = m_model.view();
    const QSignalBlocker quiet(m_item);
    m_itemGroup->setVisible(shape.batch > 1);
    m_item->setMaximum(static_cast<int>(shape.batch - 1));
    m_item->setValue(static_cast<int>(view.item));

    if (const Index listed = std::min(shape.channels, kMaxListedChannels);
        m_channel->count() != listed + 1) {
        QStringList names{listed == 1 ? "Grey" : listed == 2 ? "RG" : "RGB"};
        for (Index channel = 0; channel < listed; ++channel)
            names << QString::number(channel);
        m_channel->clear();
        m_channel->addItems(names);
    }
    m_channel->setCurrentIndex(static_cast<int>(view.channel.value_or(-1) + 1));
    m_channel->setEnabled(shape.channels > 1);
    m_range[0]->showValue(numberText(m_model.display().range.lowest, 5));
    m_range[1]->showValue(numberText(m_model.display().range.highest, 5));
    m_style->setCurrentIndex(static_cast<int>(view.style));
    m_style->setEnabled(!view.modesOpen);
}

} // namespace warplens::ui
