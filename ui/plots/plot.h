#pragma once

#include <QColor>
#include <QMap>
#include <QWidget>

#include <optional>

class QCustomPlot;
class QTimer;

namespace warplens::ui {

struct Series {
    enum class Style { Line, Dashed, Bars };

    QString name;
    QColor colour;
    Style style = Style::Line;
    QList<double> x{};
    QList<double> y{};
};

struct PlotContent {
    QString xLabel{};
    QString yLabel{};
    bool logX = false;
    bool logY = false;
    QList<Series> series{};
    QMap<double, QString> xTicks{}; ///< automatic if empty
    std::optional<double> markedX{};
};

/// The only user of QCustomPlot, whose header takes longer to compile than any of our files.
class Plot : public QWidget {
public:
    explicit Plot(const QString& name);

    /// Drawn a moment later, so that a drag does not pay for a plot on every frame.
    void setContent(PlotContent content);
    [[nodiscard]] const PlotContent& content() const { return m_content; }
    /// Draws what is waiting, at once.
    void flush();

    [[nodiscard]] QSize sizeHint() const override { return {400, 110}; }

protected:
    void changeEvent(QEvent* event) override;
    void showEvent(QShowEvent* event) override;

private:
    void addSeries(const Series& series);
    void applyColours();

    QCustomPlot* m_plot;
    PlotContent m_content;
    QTimer* m_redraw;
};

} // namespace warplens::ui
