#include "ui/widgets/work_bar.h"

#include "app/engine/time_left.h"
#include "ui/model/qt_text.h"
#include "ui/model/worker.h"
#include "ui/widgets/widgets.h"

#include <QHBoxLayout>
#include <QProgressBar>
#include <QPushButton>

namespace warplens::ui {

WorkBar::WorkBar(Worker& worker, const QString& name, const QString& caption) {
    auto* bar = described(new QProgressBar, name + ".progress", "How much is done");
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->addWidget(bar, 1);
    layout->addWidget(
        button("Cancel", name + ".cancel", "Stop it", [&worker] { worker.cancel(); }));
    const auto clock = std::make_shared<TimeLeft>();
    connect(&worker, &Worker::busyChanged, this, [=, this, &worker] {
        *clock = {};
        bar->setValue(0);
        bar->setFormat(caption + "%p%");
        setVisible(worker.busy());
    });
    connect(&worker, &Worker::progressed, this, [=](int percent) {
        const std::string left = clock->textAt(percent / 100.0);
        bar->setValue(percent);
        bar->setFormat(caption + "%p%" + toQt(left.empty() ? "" : ", " + left));
    });
    hide();
}

} // namespace warplens::ui
