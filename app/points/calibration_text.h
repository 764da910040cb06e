#pragma once

#include "app/points/camera.h"

#include <string>
#include <string_view>

namespace warplens {

/// Reads a calibration as OpenCV saves it in YAML, JSON or XML, as ROS saves or echoes a
/// camera_info, or as Kalibr saves one camera. `field` names the text in a refusal.
Camera parseCalibration(std::string_view text, const std::string& field);

/// The same, or else a program's print of a camera matrix, of coefficients, or of both. Those take
/// their places in `camera`.
Camera withPastedCalibration(Camera camera, std::string_view text, const std::string& field);

} // namespace warplens
