#pragma once

#include "gpu/core/homography.h"

#include <span>
#include <string>
#include <string_view>

namespace warplens {

/// Reads a 2×3 matrix, or a 3×3 affine one, as NumPy, PyTorch, cv::Mat, OpenCV's YAML and XML, C or
/// a spreadsheet prints it.
Affine parseMatrix(std::string_view text, const std::string& field = "matrix");

/// The same, where a third row may be any.
Homography parseHomography(std::string_view text, const std::string& field = "matrix");

/// From six numbers, or from nine that end in 0, 0, 1.
Affine matrixFromNumbers(std::span<const double> numbers, const std::string& field);

/// "[[a, b, c], [d, e, f]]", with every digit that matters.
std::string formatMatrix(const Affine& matrix);
/// With the third row, unless that is 0, 0, 1.
std::string formatHomography(const Homography& matrix);

} // namespace warplens
