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
    tool->setAutoRaise(true);
    return tool;
}

} // namespace

DisplayBar::DisplayBar(Model& model, QAction* normalise, QAction* resetRange)
    : m_model(model), m_item(described(new QSpinBox, "item", "The batch item that is shown")),
      m_itemGroup(rowOf({plainLabel("Item"), m_item})),
      m_channel(
          described(new QComboBox, "channel",
                    "Show the channels as colour, as flow or each in a cell, or one as grey (C)")),
      m_range{makeRangeEnd(false), makeRangeEnd(true)},
      m_heatmap(described(new QComboBox, "heatmap",
                          "Colour the difference by its size, by its sign, or by its class")) {
    m_heatmap->addItems({"Absolute", "Signed", "Classes"});
    m_channel->setMinimumContentsLength(6);
    m_channel->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins(6, 0, 4, 0);
    layout->addWidget(rowOf(
        {m_itemGroup, plainLabel("Channel"), m_channel, plainLabel(" Source range"), m_range[0],
         m_range[1], toolFor(normalise), toolFor(resetRange), plainLabel("Heatmap"), m_heatmap}));

    connect(m_item, &QSpinBox::valueChanged, this,
            [&model](int item) { model.changeView([=](ViewOptions& view) { view.item = item; }); });
    connect(m_item, &QSpinBox::editingFinished, this, [this] {
        if (m_item->hasFocus())
            handFocusToPicture(*m_item);
    });
    connect(m_channel, &QComboBox::activated, this, [this](int index) {
        m_model.changeView([&](ViewOptions& view) {
            const Index channel = index - std::ssize(m_styles);
            view.channel = channel < 0 ? std::nullopt : std::optional(channel);
            view.channelStyle = channel < 0 ? m_styles[index] : view.channelStyle;
        });
    });
    connect(m_heatmap, &QComboBox::activated, this, [&model](int index) {
        model.changeView(
            [=](ViewOptions& view) { view.heatmap = static_cast<HeatmapMode>(index); });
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
    field->setFixedWidth(fontMetrics().horizontalAdvance("-0.000") + 12);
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
        m_channel->count() != listed + std::ssize(m_styles)) {
        QStringList names{listed == 1 ? "Grey" : listed == 2 ? "RG" : "RGB"};
        m_styles = {ChannelStyle::Colour};
        if (listed == 2) {
            names << "Flow";
            m_styles.push_back(ChannelStyle::Flow);
        }
        if (listed > 1) {
            names << "Montage";
            m_styles.push_back(ChannelStyle::Montage);
        }
        for (Index channel = 0; channel < listed; ++channel)
            names << QString::number(channel);
        m_channel->clear();
        m_channel->addItems(names);
    }
    const Index style = (std::ranges::find(m_styles, m_model.display().style) - m_styles.begin()) %
                        std::ssize(m_styles);
    m_channel->setCurrentIndex(
        static_cast<int>(view.channel ? *view.channel + std::ssize(m_styles) : style));
    m_channel->setEnabled(shape.channels > 1);
    m_range[0]->showValue(numberText(m_model.display().range.lowest, 5));
    m_range[1]->showValue(numberText(m_model.display().range.highest, 5));
    m_heatmap->setCurrentIndex(static_cast<int>(view.heatmap));
}

} // namespace warplens::ui
