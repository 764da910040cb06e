// Turns preprocessed CUDA into plain C++ for the stand-in headers. Every line keeps its number.
#pragma once

#include <set>
#include <string>

namespace warplens::code {

/// Functions, by their unqualified names.
struct CudaNames {
    std::set<std::string> kernels;
    std::set<std::string> deviceFunctions;
    /// The kernels that the code itself launches.
    std::set<std::string> launched;
};

/// The first of the real toolkit's headers that was read, as an #include writes it; empty if none
/// was. Some systems have them on g++'s own path, and they clash with the stand-ins.
std::string toolkitHeaderIn(std::string_view preprocessed);

/// Adds what it meets to `names`.
std::string rewriteForHost(std::string_view preprocessed, CudaNames& names);

} // namespace warplens::code
