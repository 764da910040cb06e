#include "ui/widgets/flat_style.h"

#include "ui/widgets/icons.h"
#include "ui/widgets/theme.h"

#include <QPainter>
#include <QStyleOption>

namespace warplens::ui {
namespace {

constexpr double kCornerRadius = 4;

void drawPlate(QPainter& painter, const QRectF& area, const QColor& fill, const QColor& edge) {
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(edge);
    painter.setBrush(fill);
    painter.drawRoundedRect(area.adjusted(0.5, 0.5, -0.5, -0.5), kCornerRadius, kCornerRadius);
    painter.restore();
}

QColor accentOf(const QStyleOption& option) {
    return option.palette.color(QPalette::Active, QPalette::Highlight);
}

void drawButtonPlate(QPainter& painter, const QStyleOption& option) {
    const QStyle::State state = option.state;
    const bool isFlat = state.testFlag(QStyle::State_AutoRaise);
    const bool isFocused =
        state.testFlag(QStyle::State_HasFocus) && state.testFlag(QStyle::State_KeyboardFocusChange);
    if (!isFlat)
        drawPlate(painter, option.rect, option.palette.button().color(),
                  option.palette.mid().color());
    const int shade =
        state.testFlag(QStyle::State_Sunken)                                               ? 40
        : state.testFlag(QStyle::State_MouseOver) && state.testFlag(QStyle::State_Enabled) ? 18
                                                                                           : 0;
    const bool isOn = state.testFlag(QStyle::State_On);
    drawPlate(painter, option.rect,
              isOn ? withAlpha(accentOf(option), 50 + shade)
                   : withAlpha(option.palette.buttonText().color(), shade),
              withAlpha(accentOf(option), isFocused ? 255
                                          : isOn    ? 110
                                                    : 0));
}

void drawTickBox(QPainter& painter, const QStyleOption& option) {
    const bool isOn = option.state.testFlag(QStyle::State_On);
    const QColor accent = option.state.testFlag(QStyle::State_Enabled)
                              ? accentOf(option)
                              : option.palette.mid().color();
    drawPlate(painter, option.rect, isOn ? accent : option.palette.base().color(),
              isOn ? accent : option.palette.placeholderText().color());
    if (!isOn)
        return;
    const QRectF box = option.rect;
    const auto at = [&](double x, double y) {
        return box.topLeft() + QPointF(x * box.width(), y * box.height());
    };
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(Qt::white, 1.7, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
    painter.drawPolyline(QPolygonF({at(0.27, 0.53), at(0.44, 0.7), at(0.74, 0.32)}));
    painter.restore();
}

void drawRuleUnder(QPainter& painter, const QRect& area, const QColor& colour, int thickness = 1) {
    painter.fillRect(area.left(), area.bottom() + 1 - thickness, area.width(), thickness, colour);
}

} // namespace

void FlatStyle::drawPrimitive(PrimitiveElement element, const QStyleOption* option,
                              QPainter* painter, const QWidget* widget) const {
    const QRect& area = option->rect;
    const QColor line = option->palette.mid().color();
    const QColor edge = option->state.testFlag(State_HasFocus) ? accentOf(*option) : line;
    switch (element) {
    case PE_PanelButtonCommand:
    case PE_PanelButtonTool: return drawButtonPlate(*painter, *option);
    case PE_IndicatorCheckBox: return drawTickBox(*painter, *option);
    case PE_FrameLineEdit: return drawPlate(*painter, area, Qt::transparent, edge);
    case PE_PanelLineEdit:
        // One inside a spin box has no frame.
        if (const auto* frame = qstyleoption_cast<const QStyleOptionFrame*>(option);
            frame && frame->lineWidth > 0)
            return drawPlate(*painter, area, option->palette.base().color(), edge);
        break;
    case PE_FrameTabBarBase: return drawRuleUnder(*painter, area, line);
    case PE_IndicatorToolBarSeparator:
        return painter->fillRect(area.center().x(), area.top() + 6, 1, area.height() - 12, line);
    case PE_IndicatorDockWidgetResizeHandle:
        return painter->fillRect(area.width() < area.height()
                                     ? QRect(area.center().x(), area.top(), 1, area.height())
                                     : QRect(area.left(), area.center().y(), area.width(), 1),
                                 line);
    case PE_FrameStatusBarItem: return;
    default: break;
    }
    QProxyStyle::drawPrimitive(element, option, painter, widget);
}

void FlatStyle::drawControl(ControlElement element, const QStyleOption* option, QPainter* painter,
                            const QWidget* widget) const {
    const QRect& area = option->rect;
    switch (element) {
    case CE_FocusFrame:
        painter->save();
        painter->setRenderHint(QPainter::Antialiasing);
        painter->setPen(QPen(accentOf(*option), 2));
        painter->drawRoundedRect(area.adjusted(1, 1, -1, -1), kCornerRadius, kCornerRadius);
        return painter->restore();
    case CE_ToolBar: return drawRuleUnder(*painter, area, option->palette.mid().color());
    case CE_MenuBarEmptyArea: return painter->fillRect(area, option->palette.window());
    case CE_MenuBarItem:
        // Fusion rules a line under each item.
        painter->save();
        painter->setClipRect(area.adjusted(0, 0, 0, -1));
        QProxyStyle::drawControl(element, option, painter, widget);
        return painter->restore();
    case CE_TabBarTabShape:
        if (option->state.testFlag(State_Selected))
            drawRuleUnder(*painter, area.adjusted(4, 0, -4, 0), accentOf(*option), 2);
        else if (option->state.testFlag(State_MouseOver))
            drawRuleUnder(*painter, area.adjusted(4, 0, -4, 0), option->palette.mid().color(), 2);
        return;
    case CE_DockWidgetTitle:
        if (const auto* dock = qstyleoption_cast<const QStyleOptionDockWidget*>(option)) {
            QFont bold = painter->font();
            bold.setBold(true);
            painter->save();
            painter->setFont(bold);
            painter->setPen(option->palette.windowText().color());
            painter->drawText(area.adjusted(8, 0, 0, 0), Qt::AlignVCenter, dock->title);
            return painter->restore();
        }
        break;
    default: break;
    }
    QProxyStyle::drawControl(element, option, painter, widget);
}

void FlatStyle::drawComplexControl(ComplexControl control, const QStyleOptionComplex* option,
                                   QPainter* painter, const QWidget* widget) const {
    if (control != CC_ScrollBar)
        return QProxyStyle::drawComplexControl(control, option, painter, widget);
    painter->fillRect(option->rect, option->palette.window());
    const QColor thumb = withAlpha(option->palette.windowText().color(),
                                   option->state.testFlag(State_MouseOver) ? 120 : 70);
    drawPlate(*painter,
              subControlRect(control, option, SC_ScrollBarSlider, widget).adjusted(1, 1, -1, -1),
              thumb, Qt::transparent);
}

QIcon FlatStyle::standardIcon(StandardPixmap icon, const QStyleOption* option,
                              const QWidget* widget) const {
    return icon == SP_TitleBarCloseButton || icon == SP_DockWidgetCloseButton
               ? iconNamed("close")
               : QProxyStyle::standardIcon(icon, option, widget);
}

int FlatStyle::pixelMetric(PixelMetric metric, const QStyleOption* option,
                           const QWidget* widget) const {
    switch (metric) {
    case PM_ScrollBarExtent: return 10;
    case PM_DockWidgetSeparatorExtent: return 3;
    case PM_ToolBarIconSize: return 18;
    case PM_ToolBarSeparatorExtent: return 11;
    case PM_FocusFrameHMargin:
    case PM_FocusFrameVMargin:
        return widget && widget->inherits("QFocusFrame")
                   ? 0
                   : QProxyStyle::pixelMetric(metric, option, widget);
    case PM_ToolBarFrameWidth:
    case PM_TabBarTabShiftVertical: return 0;
    case PM_TabBarTabVSpace: return 10;
    default: return QProxyStyle::pixelMetric(metric, option, widget);
    }
}

int FlatStyle::styleHint(StyleHint hint, const QStyleOption* option, const QWidget* widget,
                         QStyleHintReturn* data) const {
    if (hint == SH_DialogButtonBox_ButtonsHaveIcons || hint == SH_DockWidget_ButtonsHaveFrame ||
        hint == SH_EtchDisabledText)
        return 0;
    // The focus's ring lies on its control, where no neighbour can cover it.
    if (hint == SH_FocusFrame_AboveWidget || hint == SH_FocusFrame_Mask)
        return hint == SH_FocusFrame_AboveWidget ? 1 : 0;
    return QProxyStyle::styleHint(hint, option, widget, data);
}

} // namespace warplens::ui
