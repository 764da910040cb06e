#include "ui/widgets/theme.h"

#include <QApplication>
#include <QPainter>
#include <QProxyStyle>
#include <QStyleOption>
#include <QWidget>

namespace warplens::ui {
namespace {

constexpr const char* kToneProperty = "warplensTone";

/// Fusion, with marks that it leaves too faint to see in a dark palette.
class ClearStyle : public QProxyStyle {
public:
    ClearStyle() : QProxyStyle("Fusion") {}

    void drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                       const QWidget* widget) const override {
        QProxyStyle::drawPrimitive(element, option, painter, widget);
        const bool chosen = element == PE_PanelButtonTool && option->state.testFlag(State_On);
        if (!chosen && element != PE_IndicatorCheckBox)
            return;
        QColor tint = option->palette.color(QPalette::Highlight);
        painter->save();
        painter->setRenderHint(QPainter::Antialiasing);
        painter->setPen(chosen ? tint : option->palette.color(QPalette::PlaceholderText));
        tint.setAlpha(chosen ? 110 : 0);
        painter->setBrush(tint);
        painter->drawRoundedRect(QRectF(option->rect).adjusted(0.5, 0.5, -0.5, -0.5), 2, 2);
        painter->restore();
    }
};

QPalette makePalette(const QColor& window, const QColor& base, const QColor& button,
                     const QColor& text, const QColor& quiet) {
    QPalette palette(button, window);
    for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText}) {
        palette.setColor(role, text);
        palette.setColor(QPalette::Disabled, role, quiet);
    }
    palette.setColor(QPalette::Base, base);
    palette.setColor(QPalette::Disabled, QPalette::Base, window);
    palette.setColor(QPalette::AlternateBase, window);
    palette.setColor(QPalette::PlaceholderText, quiet);
    palette.setColor(QPalette::Highlight, {38, 117, 200});
    palette.setColor(QPalette::HighlightedText, Qt::white);
    return palette;
}

} // namespace

void applyTheme(Theme theme) {
    static const QPalette system = [] {
        QApplication::setStyle(new ClearStyle);
        return QApplication::palette();
    }();
    if (theme == Theme::Dark)
        QApplication::setPalette(makePalette({43, 45, 48}, {30, 31, 34}, {62, 65, 70},
                                             {226, 228, 232}, {140, 144, 150}));
    else if (theme == Theme::Light)
        QApplication::setPalette(makePalette({240, 241, 243}, Qt::white, {240, 241, 243},
                                             {24, 26, 30}, {130, 134, 140}));
    else
        QApplication::setPalette(system);
    for (QWidget* widget : QApplication::allWidgets()) {
        if (const QVariant tone = widget->property(kToneProperty); tone.isValid())
            setTone(widget, static_cast<Tone>(tone.toInt()));
    }
}

QColor colourOf(Tone tone) {
    const QPalette palette = QApplication::palette();
    const bool dark = palette.color(QPalette::Window).lightness() < 128;
    switch (tone) {
    case Tone::Plain: break;
    case Tone::Quiet: return dark ? QColor(165, 169, 176) : QColor(92, 97, 105);
    case Tone::Good: return dark ? QColor(98, 210, 130) : QColor(14, 122, 54);
    case Tone::Warning: return dark ? QColor(240, 190, 80) : QColor(150, 92, 0);
    case Tone::Bad: return dark ? QColor(255, 130, 120) : QColor(190, 30, 30);
    }
    return palette.color(QPalette::WindowText);
}

void setTone(QWidget* widget, Tone tone) {
    widget->setProperty(kToneProperty, static_cast<int>(tone));
    QPalette palette;
    palette.setColor(QPalette::WindowText, colourOf(tone));
    if (widget->palette().color(QPalette::WindowText) != colourOf(tone))
        widget->setPalette(palette);
}

} // namespace warplens::ui
