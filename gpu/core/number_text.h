// Numbers as people type and read them, the same in every locale.
#pragma once

#include "gpu/core/geometry.h"

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace warplens {

/// Drops a byte-order mark, and replaces the typographic minus, times sign and no-break space.
std::string plainText(std::string_view text);
std::string_view trimmed(std::string_view text);
/// For ASCII letters, in any locale.
std::string lowerCase(std::string_view text);
/// Text from a file, fit for a message: short, and with no control characters.
std::string printable(std::string_view text);
/// Leaves out empty pieces.
std::vector<std::string_view> splitAny(std::string_view text, std::string_view separators);

/// The whole text as a number with a decimal point, or nothing.
std::optional<double> toNumber(std::string_view text);

/// Also takes a decimal comma, unless it could be a thousands separator.
double parseNumber(std::string_view text, const std::string& field);
/// To a spreadsheet's accounting format, (10) is minus ten; to a program it is ten.
void refuseBracketedNumbers(std::string_view text, const std::string& field);
/// In one line of a table, where it would shift the numbers after it. Those at the end do no harm.
void refuseEmptyCells(std::string_view line, const std::string& field);
/// Separated by commas or spaces; or by semicolons, and then a comma is a decimal comma.
std::vector<double> parseNumbers(std::string_view text, const std::string& field);
/// A whole number from 0 up.
Index parseCount(std::string_view text, const std::string& field);
/// "640x480", or "640" for a square.
Size parseSize(std::string_view text, const std::string& field);

/// "x0,y0,x1,y1"
Box parseBox(std::string_view text, const std::string& field);
std::string formatBox(const Box& box);

/// The shortest text that reads back as the same number.
std::string formatExact(double value);
/// The same for a value that may be a 64-bit integer.
std::string formatStored(long double value);
std::string formatNumber(double value, int significantDigits = 6);
std::string formatList(std::span<const double> values, std::string_view separator = ",");
/// "1,234,567"
std::string formatCount(Index count);
/// "1 tile", "2 tiles"
std::string countOf(Index count, std::string_view noun);

} // namespace warplens
