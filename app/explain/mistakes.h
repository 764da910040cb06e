// The usual ways of applying another matrix than the one that was meant.
#pragma once

#include "app/document/document.h"

namespace warplens::explain {

struct Mistake {
    std::string cause; ///< as the JSON names it
    Affine outputToSource;
    std::string text;
    std::string fix;
};

std::vector<Mistake> mistakesOf(const stage::Warp& meant, Size source, Size output);

/// The matrix to pass, in the user's convention, to code that samples `shift` source pixels off.
std::string shiftedMatrixCode(const stage::Warp& meant, Point shift, Size source, Size output);

} // namespace warplens::explain
