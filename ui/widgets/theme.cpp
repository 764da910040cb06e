#include "ui/widgets/theme.h"

#include "ui/widgets/flat_style.h"

#include <QApplication>
#include <QToolTip>
#include <QWidget>

namespace warplens::ui {
namespace {

constexpr const char* kToneProperty = "warplensTone";

struct Shades {
    QColor window;
    QColor base;
    QColor button;
    QColor line;
    QColor text;
    QColor faint;
    QColor accent;
};

QPalette makePalette(const Shades& shades) {
    QPalette palette(shades.button, shades.window);
    for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText}) {
        palette.setColor(role, shades.text);
        palette.setColor(QPalette::Disabled, role, shades.faint);
    }
    palette.setColor(QPalette::Base, shades.base);
    palette.setColor(QPalette::Disabled, QPalette::Base, shades.window);
    palette.setColor(QPalette::Disabled, QPalette::Button, shades.window);
    palette.setColor(QPalette::AlternateBase, shades.window);
    palette.setColor(QPalette::Mid, shades.line);
    palette.setColor(QPalette::PlaceholderText, shades.faint);
    palette.setColor(QPalette::Highlight, shades.accent);
    palette.setColor(QPalette::Link,
                     shades.accent.lighter(shades.window.lightness() < 128 ? 130 : 100));
    palette.setColor(QPalette::HighlightedText, Qt::white);
    palette.setColor(QPalette::ToolTipBase, shades.button);
    palette.setColor(QPalette::ToolTipText, shades.text);
    return palette;
}

} // namespace

QPalette darkPalette() {
    return makePalette({{30, 32, 37},
                        {21, 23, 27},
                        {46, 49, 57},
                        {63, 68, 78},
                        {228, 231, 236},
                        {122, 129, 141},
                        {62, 126, 232}});
}

void applyTheme(Theme theme) {
    static const bool systemIsDark = [] {
        const bool isDark = QApplication::palette().color(QPalette::Window).lightness() < 128;
        QApplication::setStyle(new FlatStyle);
        return isDark;
    }();
    QApplication::setPalette(theme == Theme::Dark || (theme == Theme::System && systemIsDark)
                                 ? darkPalette()
                                 : makePalette({{245, 246, 248},
                                                Qt::white,
                                                Qt::white,
                                                {208, 213, 221},
                                                {27, 31, 39},
                                                {146, 153, 165},
                                                {41, 108, 220}}));
    QToolTip::setPalette(QApplication::palette());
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
