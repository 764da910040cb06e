#include "ui/canvas/modes_view.h"

#include "ui/canvas/axis_diagram.h"
#include "ui/canvas/difference_pane.h"
#include "ui/model/model.h"
#include "ui/model/qt_text.h"

#include <QComboBox>
#include <QGridLayout>
#include <QToolButton>

namespace warplens::ui {
namespace {

constexpr int kMostColumns = 5;
constexpr QColor kBestModeColour{22, 112, 62};

bool alignsCorners(const Pipeline& pipeline) {
    const auto* sample = firstOn<stage::Sample>(pipeline);
    const auto* warp = firstOn<stage::Warp>(pipeline);
    return sample ? sample->options.alignCorners
                  : warp && warp->convention == Convention::ThetaAligned;
}

/// A side's padding and alignment, with the pipeline's own in place of those that it leaves open.
Overrides resolved(const Document& document, int side) {
    const Overrides& own = document.sides[side].overrides;
    Overrides both{.alignCorners = own.alignCorners.value_or(alignsCorners(document.pipeline))};
    if (const auto* sample = firstOn<stage::Sample>(document.pipeline))
        both.gridPadding = own.gridPadding.value_or(sample->options.padding);
    else if (const auto* warp = firstOn<stage::Warp>(document.pipeline))
        both.warpPadding = own.warpPadding.value_or(warp->padding);
    return both;
}

/// A heading has room for one of the two figures, and shows the one that decides.
QString distanceText(const Distance& distance, const Distance& least) {
    return distance.nonFinitePixels > least.nonFinitePixels ? "not finite"
                                                            : numberText(distance.meanError, 2);
}

} // namespace

ModesView::ModesView(Model& model)
    : m_model(model), m_layout(new QGridLayout(this)),
      m_difference(new DifferencePane("modes.difference", model, model.modesViewport())),
      m_axisPanel(new QWidget), m_axisChoice(described(new QComboBox, "modes.axis",
                                                       "The source axis that the diagram shows")),
      m_diagram(new AxisDiagram) {
    m_layout->setContentsMargins(0, 0, 0, 0);
    m_layout->setSpacing(4);
    for (QLabel*& title : m_rowTitles) {
        title = plainLabel();
        title->setContentsMargins(6, 2, 0, 0);
        title->setMinimumWidth(1);
    }
    for (int index = 0; index < 2 * kMostColumns; ++index)
        m_cells.push_back(makeCell(index));

    m_axisChoice->addItems({"x axis", "y axis"});
    QLabel* heading = plainLabel("Where −1 and +1 fall on the source's pixels");
    setBold(heading);
    heading->setMinimumWidth(1);
    auto* axisLayout = new QVBoxLayout(m_axisPanel);
    axisLayout->setContentsMargins(8, 0, 4, 0);
    axisLayout->addWidget(rowOf({heading, nullptr, m_axisChoice}));
    axisLayout->addWidget(m_diagram, 1);
    m_axisPanel->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    m_difference->setParent(this);
    m_axisPanel->setParent(this);
    for (QLabel* title : m_rowTitles)
        title->setParent(this);

    connect(m_axisChoice, &QComboBox::currentIndexChanged, this, &ModesView::refresh);
    connect(&model, &Model::resultsChanged, this, &ModesView::refresh);
    connect(&model, &Model::viewChanged, this, &ModesView::refresh);
    connect(&model.workspace(), &Workspace::problemChanged, this, &ModesView::refresh);
}

ModesView::Cell ModesView::makeCell(int index) {
    const QString name = QString("modes.%1").arg(index);
    Cell cell{new Pane(name, m_model.modesViewport()), {}};
    if (index == 0)
        cell.pane->view().lead({&m_model.modesViewport()});
    cell.pane->setParent(this);
    cell.pane->probeWith(m_model);
    for (const int side : {0, 1}) {
        auto* choose = described(new QToolButton, name + (side == 0 ? ".a" : ".b"),
                                 "Make this side " + sideName(side));
        choose->setText(sideName(side));
        choose->setAutoRaise(true);
        choose->setCheckable(true);
        connect(choose, &QToolButton::clicked, this,
                [this, side, index] { compareAs(side, index); });
        cell.pane->addToHeading(choose);
        cell.sideButtons[side] = choose;
    }
    return cell;
}

void ModesView::arrange() {
    while (const QLayoutItem* item = m_layout->takeAt(0))
        delete item;
    const int columns = static_cast<int>(m_variants.size()) / 2;
    for (int index = 0; index < std::ssize(m_cells); ++index) {
        Pane* pane = m_cells[index].pane;
        pane->setVisible(index < 2 * columns);
        pane->view().setPicture(nullptr);
        if (index < 2 * columns)
            m_layout->addWidget(pane, index / columns * 2 + 1, index % columns);
    }
    for (int column = 0; column < kMostColumns; ++column)
        m_layout->setColumnStretch(column, column < columns ? 1 : 0);
    for (const int row : {0, 1}) {
        m_layout->addWidget(m_rowTitles[row], 2 * row, 0, 1, columns);
        m_layout->setRowStretch(2 * row + 1, 1);
    }
    m_layout->addWidget(m_difference, 4, 0);
    m_layout->addWidget(m_axisPanel, 4, 1, 1, columns - 1);
    m_layout->setRowStretch(4, 1);
}

void ModesView::refresh() {
    const std::vector<Overrides> variants = m_model.modeVariants();
    if (!m_model.view().modesOpen || variants.empty())
        return;
    if (std::exchange(m_variants, variants) != variants)
        arrange();

    const Document& document = m_model.document();
    const auto& previews = m_model.results().variants;
    const bool ready = previews && previews->pictures.size() == variants.size();
    const Distance least =
        ready ? std::ranges::min(previews->distances, {}, &Distance::rank) : Distance{};
    for (std::size_t index = 0; index < variants.size(); ++index) {
        const Overrides& variant = variants[index];
        const Cell& cell = m_cells[index];
        const bool isBest = ready && previews->distances[index].rank() == least.rank();
        cell.pane->setTitle(
            toQt(variant.gridPadding ? nameOf(*variant.gridPadding)
                                     : nameOf(variant.warpPadding.value())),
            !ready ? "" : (isBest ? "★ " : "") + distanceText(previews->distances[index], least));
        cell.pane->setMark(isBest ? kBestModeColour : QColor());
        cell.pane->view().setPicture(ready ? SharedPicture(previews, &previews->pictures[index])
                                           : nullptr);
        cell.pane->view().setNumberedChannel(m_model.view().channel);
        cell.pane->view().setStale(m_model.stale());
        for (const int side : {0, 1})
            cell.sideButtons[side]->setChecked(!document.sides[side].isFile() &&
                                               resolved(document, side) == variant);
    }

    const QString held =
        firstOn<stage::Sample>(document.pipeline) ? "the same grid" : "the same theta";
    const QString maker = ready ? ", on " + toQt(previews->backendTitle) : "";
    m_rowTitles[0]->setText("align_corners = False  (" + held + " in every picture" + maker + ')');
    m_rowTitles[1]->setText("align_corners = True" +
                            (ready ? "  (each number is the mean distance from " +
                                         sideName(previews->against) +
                                         " in the part that is in view; ★ marks the least)"
                                   : ""));
    const Size source = m_model.sourceViewport().imageSize();
    m_diagram->setAxis(m_axisChoice->currentIndex() == 0 ? source.width : source.height,
                       alignsCorners(document.pipeline));
}

void ModesView::compareAs(int side, int cell) {
    m_model.workspace().edit("Choose what to compare", [&](Document& document) {
        document.sides[side] = {document.sides[side].backend, m_variants[cell]};
    });
    refresh();
}

} // namespace warplens::ui
