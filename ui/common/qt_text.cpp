#include "ui/common/qt_text.h"

#include "app/text/numbers.h"

#include <QStringList>

namespace warplens::ui {

QString numberText(double value, int significantDigits) {
    return toQt(formatNumber(value, significantDigits));
}

QString sizeText(Size size) {
    return QString("%1 × %2").arg(size.width).arg(size.height);
}

QString valuesText(std::span<const double> values) {
    constexpr std::size_t kShown = 4;
    QStringList parts;
    for (const double value : values.first(std::min(kShown, values.size())))
        parts << numberText(value);
    if (values.size() > kShown)
        parts << "…";
    return parts.join(", ");
}

QString sentence(std::string_view text) {
    const QString plain = toQt(text);
    return plain.left(1).toUpper() + plain.mid(1);
}

QString literalToolTip(const QString& text) {
    return "<qt>" + text.toHtmlEscaped().replace('\n', "<br>") + "</qt>";
}

} // namespace warplens::ui
