#pragma once

#include <pybind11/pybind11.h>

namespace warplens::python {

/// Adds the class that warplens.Pipeline wraps.
void addPipeline(pybind11::module_& core);

} // namespace warplens::python
