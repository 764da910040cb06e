// Where each library's resize reads, and with which weights. They differ in their precision as much
// as in their formulas, as that decides which way a near-tie falls.
#pragma once

#include "gpu/pipeline/resize_catalogue.h"

namespace warplens::taps {

double box(double distance, double);
double triangle(double distance, double);
double hamming(double distance, double);
double cubic(double distance, double coefficient);
double lanczos3(double distance, double);
double lanczos4(double distance, double);
/// The cubic spline that passes through every pixel.
double cubicSpline(double distance, double);

/// The kernel at the half-pixel coordinate, in float64.
void centred(const AxisResize& axis, Index position, ResizeTaps& taps);
/// The kernel is widened by the shrink, cut at the image's edge, and normalised again.
void antialiased(const AxisResize& axis, Index position, ResizeTaps& taps);

void openCvNearest(const AxisResize& axis, Index position, ResizeTaps& taps);
void openCvLinear(const AxisResize& axis, Index position, ResizeTaps& taps);
void openCvCubic(const AxisResize& axis, Index position, ResizeTaps& taps);
void openCvLanczos(const AxisResize& axis, Index position, ResizeTaps& taps);
void openCvArea(const AxisResize& axis, Index position, ResizeTaps& taps);
/// INTER_AREA where both shrinks are whole numbers, and where either axis grows.
void openCvBlock(const AxisResize& axis, Index position, ResizeTaps& taps);
void openCvEnlargingArea(const AxisResize& axis, Index position, ResizeTaps& taps);

void torchNearest(const AxisResize& axis, Index position, ResizeTaps& taps);
void torchInterpolated(const AxisResize& axis, Index position, ResizeTaps& taps);
void torchArea(const AxisResize& axis, Index position, ResizeTaps& taps);
void pillowNearest(const AxisResize& axis, Index position, ResizeTaps& taps);
void onnxNearest(const AxisResize& axis, Index position, ResizeTaps& taps);
void onnxInterpolated(const AxisResize& axis, Index position, ResizeTaps& taps);
void tensorFlow1(const AxisResize& axis, Index position, ResizeTaps& taps);
void scipyZoom(const AxisResize& axis, Index position, ResizeTaps& taps);
/// A Gaussian, and then the kernel.
void skimageResize(const AxisResize& axis, Index position, ResizeTaps& taps);

} // namespace warplens::taps
