#pragma once

#include <QWidget>

namespace warplens::ui {

class Worker;

/// A worker's progress and a Cancel button, named "<name>.cancel". It shows only during the work.
class WorkBar : public QWidget {
public:
    WorkBar(Worker& worker, const QString& name, const QString& caption = {});
};

} // namespace warplens::ui
