#pragma once

#include "app/explain/explain.h"

#include <QScrollArea>

class QVBoxLayout;

namespace warplens::ui {

/// An explanation's verdict, its findings with their code, and its residual map.
class FindingList : public QScrollArea {
public:
    FindingList();

    void showText(const QString& text);
    void showAnswer(const explain::Explanation& answer);

private:
    QVBoxLayout* startOver();
};

} // namespace warplens::ui
