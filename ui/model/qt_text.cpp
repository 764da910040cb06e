#include "ui/model/qt_text.h"

#include "gpu/core/number_text.h"

#include <QStringList>

namespace warplens::ui {

namespace {

constexpr char16_t kEscapedByte = 0xDC00;

} // namespace

QString pathText(const std::filesystem::path& path) {
    QStringList names;
    for (const QByteArray& name : QByteArray::fromStdString(path.native()).split('/')) {
        QString text = QString::fromUtf8(name);
        if (text.toUtf8() != name) {
            text.clear();
            for (const unsigned char byte : name)
                text += QChar(byte < 0x80 ? byte : kEscapedByte + byte);
        }
        names << text;
    }
    return names.join('/');
}

std::filesystem::path toPath(const QString& text) {
    QByteArray bytes;
    qsizetype copied = 0;
    for (qsizetype at = 0; at < text.size(); ++at) {
        if (text[at].isLowSurrogate() && (at == 0 || !text[at - 1].isHighSurrogate())) {
            bytes += text.mid(copied, at - copied).toUtf8();
            bytes += static_cast<char>(text[at].unicode() - kEscapedByte);
            copied = at + 1;
        }
    }
    return (bytes + text.mid(copied).toUtf8()).toStdString();
}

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
