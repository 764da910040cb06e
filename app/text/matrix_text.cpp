#include "app/text/matrix_text.h"

#include "app/text/format.h"
#include "gpu/core/error.h"
#include "gpu/core/number_text.h"

#include <algorithm>
#include <cctype>
#include <cmath>

namespace warplens {
namespace {

constexpr auto kNowhere = std::string_view::npos;

bool isDigit(char c) {
    return std::isdigit(static_cast<unsigned char>(c)) != 0;
}

bool startsName(char c) {
    return std::isalpha(static_cast<unsigned char>(c)) != 0 || c == '_';
}

/// Drops comments, and any title or header lines above the numbers.
std::string withoutProse(std::string_view text) {
    std::string kept;
    for (std::string_view line : splitAny(text, "\r\n")) {
        line = line.substr(0, std::min(line.find('#'), line.find("//")));
        const auto words = splitAny(line, " \t,;\"");
        const bool isTitle = kept.empty() && line.find_first_of("[({=<") == kNowhere &&
                             !words.empty() && startsName(words[0][0]) && !toNumber(words[0]);
        if (!isTitle && !words.empty())
            kept.append(line).push_back('\n');
    }
    return kept;
}

/// The part that holds the values: without a declaration before it or keyword arguments after it.
std::string_view valuesPart(std::string_view text) {
    for (const auto& [open, close] :
         {std::pair("data:", "]"), {"<data>", "<"}, {"\"data\":", "]"}}) {
        if (const std::size_t at = text.find(open); at != kNowhere) {
            text.remove_prefix(at + std::string_view(open).size());
            return text.substr(0, text.find(close));
        }
    }
    for (const char* keyword : {"dtype", "device", "grad_fn", "requires_grad", "np.float32)",
                                "np.float64)", " float)", ".float()", ".double()", ".cuda()"})
        text = text.substr(0, text.find(keyword));
    if (const std::size_t at = text.rfind("<<"); at != kNowhere)
        return text.substr(at + 2);
    if (const std::size_t at = text.find("Matx"); at != kNowhere)
        return text.substr(std::min(text.find_first_of("({", at), text.size()));
    return text.substr(text.rfind('=') + 1);
}

/// A spreadsheet's cells, if the text is six or nine of them written with decimal commas.
std::optional<std::vector<double>> decimalCommaCells(std::string_view text) {
    std::vector<double> numbers;
    // A comma-separated file puts such cells in quotes, and its other commas separate.
    std::string cells(text);
    bool inQuotes = false;
    for (char& c : cells) {
        inQuotes = inQuotes != (c == '"');
        if (c == ',' && !inQuotes && text.find('"') != kNowhere)
            c = ';';
    }
    for (const std::string_view piece : splitAny(cells, "\"; \t\n")) {
        std::string cell(piece);
        std::replace(cell.begin(), cell.end(), ',', '.');
        const auto number = toNumber(cell);
        if (!number || piece.find('.') != kNowhere || !isDigit(piece.back()))
            return std::nullopt;
        numbers.push_back(*number);
    }
    return numbers.size() == 6 || numbers.size() == 9 ? std::optional(numbers) : std::nullopt;
}

/// Drops "array(", "np.float64(" and the like. Any other call would change the number, and stays.
std::string_view withoutConstructors(std::string_view word) {
    for (std::size_t open = 0; (open = word.find('(')) != kNowhere; word.remove_prefix(open + 1)) {
        const auto isCalled = [name = word.substr(0, open)](const char* part) {
            return name.find(part) != kNowhere;
        };
        constexpr std::array kNames{"array", "Array", "tensor", "Tensor",
                                    "float", "int",   "matrix", "Mat"};
        if (open > 0 &&
            (!startsName(word[0]) || std::none_of(kNames.begin(), kNames.end(), isCalled)))
            break;
    }
    return word;
}

std::vector<double> numbersIn(std::string_view row, const std::string& field) {
    std::vector<double> numbers;
    for (std::string_view word : splitAny(row, " \t,[{)\"")) {
        word = withoutConstructors(word);
        if (word.empty())
            continue;
        auto number = toNumber(word);
        if (!number && (word.ends_with('f') || word.ends_with('F')))
            number = toNumber(word.substr(0, word.size() - 1));
        if (!number)
            refuse(field, '"', printable(word), "\" is not a number");
        numbers.push_back(*number);
    }
    return numbers;
}

/// pandas writes 0, 1, 2 above the rows. With 0 0 1 last, those are a matrix's own first row.
std::span<const double> withoutColumnNumbers(std::span<const double> numbers) {
    const bool numbered =
        (numbers.size() == 12 ||
         (numbers.size() == 9 && (numbers[6] != 0 || numbers[7] != 0 || numbers[8] != 1))) &&
        numbers[0] == 0 && numbers[1] == 1 && numbers[2] == 2;
    return numbers.subspan(numbered ? 3 : 0);
}

std::vector<double> printedMatrixNumbers(std::string_view text, const std::string& field) {
    const std::string plain = plainText(text);
    const std::string content = plain.find("data:") != kNowhere ? plain : withoutProse(plain);
    const std::string_view values = valuesPart(content);
    refuseBracketedNumbers(values, field);
    if (const std::size_t at = values.find("matrix(");
        at != kNowhere && values.find_first_of("[{\"'", at) == kNowhere)
        refuse(field,
               "CSS and SVG list matrix(a, b, c, d, e, f) by columns; write it as a c e, b d f");
    const std::vector<std::string_view> lines = splitAny(values, "\r\n");
    for (const std::string_view line : lines)
        refuseEmptyCells(line, field);
    // Storage formats wrap their one long row wherever it suits them.
    const auto refuseTransposed = [&](bool threeRowsOfTwo) {
        if (threeRowsOfTwo && content.find("data") == kNowhere)
            refuse(field, "it has three rows of two; transpose it to two rows of three");
    };
    if (const auto cells = decimalCommaCells(values)) {
        refuseTransposed(cells->size() == 6 && lines.size() == 3);
        return *cells;
    }

    std::vector<double> numbers;
    std::vector<std::size_t> rowLengths;
    for (const std::string_view row : splitAny(values, "]};\r\n")) {
        const std::vector<double> inRow = numbersIn(row, field);
        numbers.insert(numbers.end(), inRow.begin(), inRow.end());
        if (!inRow.empty())
            rowLengths.push_back(inRow.size());
    }
    refuseTransposed(rowLengths == std::vector<std::size_t>{2, 2, 2});
    return numbers;
}

} // namespace

Affine matrixFromNumbers(std::span<const double> numbers, const std::string& field) {
    if (numbers.size() != 6 && numbers.size() != 9)
        refuse(field, "6 numbers are needed (two rows of three), or 9 that end in 0 0 1; there ",
               numbers.size() == 1 ? "is " : "are ", numbers.size());
    if (numbers.size() == 9 && (numbers[6] != 0 || numbers[7] != 0 || numbers[8] != 1))
        refuse(field, "the third row is ", formatList(numbers.subspan(6), " "),
               ", not 0 0 1, so it is a perspective or a transposed matrix. A homography goes in a "
               "pipeline's warp "
               "stage, as in: warplens-cli apply --pipeline 'warp ",
               formatList(numbers), '\'');
    Affine matrix;
    std::copy_n(numbers.begin(), 6, matrix.m.begin());
    if (!matrix.isFinite())
        refuse(field, "it holds a value that is not finite");
    return matrix;
}

Affine parseMatrix(std::string_view text, const std::string& field) {
    return matrixFromNumbers(withoutColumnNumbers(printedMatrixNumbers(text, field)), field);
}

Homography parseHomography(std::string_view text, const std::string& field) {
    const std::vector<double> printed = printedMatrixNumbers(text, field);
    const std::span<const double> numbers = withoutColumnNumbers(printed);
    if (numbers.size() != 9)
        return Homography::of(matrixFromNumbers(numbers, field));
    if (!std::isfinite(numbers[6] + numbers[7] + numbers[8]))
        refuse(field, "it holds a value that is not finite");
    return Homography::of(matrixFromNumbers(numbers.first(6), field),
                          {numbers[6], numbers[7], numbers[8]});
}

std::string formatMatrix(const Affine& matrix) {
    const std::span<const double> values(matrix.m);
    return fmt::format("[[{}], [{}]]", formatList(values.first(3), ", "),
                       formatList(values.last(3), ", "));
}

std::string formatHomography(const Homography& matrix) {
    std::string text = formatMatrix(matrix.topRows());
    if (!matrix.isAffine())
        text.insert(text.size() - 1,
                    fmt::format(", [{}]", formatList(std::span(matrix.m).last(3), ", ")));
    return text;
}

} // namespace warplens
