#pragma once

#include "app/engine/probe.h"

#include <QWidget>

class QLabel;

namespace warplens::ui {

class Model;

/// Why the probed pixel has its value: where it sampled, each tap, and what both sides made of it.
class ProbePanel : public QWidget {
public:
    explicit ProbePanel(Model& model);

private:
    class Loupe;

    void refresh();

    Model& m_model;
    std::shared_ptr<const PixelProbe> m_probe;
    Loupe* m_loupe;
    QLabel* m_place;
    QLabel* m_values;
    QLabel* m_thread;
    QLabel* m_hops;
    QLabel* m_taps;
};

} // namespace warplens::ui
