// Whether the two sides agree and, if not, why, in words.
#pragma once

#include "ui/widgets/theme.h"

#include <QString>

namespace warplens::ui {

class Model;

struct Answer {
    QString headline;
    Tone tone = Tone::Quiet;
    QString figures{};
    QString bound{};
    /// Code or pipeline text that mends the causes; empty if there is none.
    QString fix{};
};

Answer answerOf(const Model& model);

} // namespace warplens::ui
