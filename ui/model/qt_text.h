// Crossing between the application's plain types and Qt's.
#pragma once

#include "gpu/core/tensor_view.h"

#include <QFile>
#include <QString>

#include <filesystem>
#include <span>

namespace warplens::ui {

inline QString toQt(std::string_view text) {
    return QString::fromUtf8(text.data(), std::ssize(text));
}

/// A name need not be UTF-8, and Qt would replace such bytes. These two carry them as lone
/// surrogates, as Python does, so `toPath(pathText(path))` is always `path`.
QString pathText(const std::filesystem::path& path);
std::filesystem::path toPath(const QString& text);

QString numberText(double value, int significantDigits = 6);
/// "640 × 480"
QString sizeText(Size size);
/// "131, 90, 52"; a long list is cut short.
QString valuesText(std::span<const double> values);
/// With a capital letter, for a message that stands by itself.
QString sentence(std::string_view text);
/// Tooltips guess at markup; this keeps a file's name literal.
QString literalToolTip(const QString& text);

} // namespace warplens::ui
