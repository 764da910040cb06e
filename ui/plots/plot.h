#pragma once

#include "ui/widgets/theme.h"

#include <QColor>
#include <QMap>
#include <QWidget>

#include <functional>
#include <optional>
#include <variant>

class QCustomPlot;
class QTimer;

namespace warplens::ui {

struct Series {
    enum class Style { Line, Dashed, Bars, Rings, Cross };

    QString name;
    std::variant<QColor, Tone> colour; ///< a tone follows the theme
    Style style = Style::Line;
    QList<double> x{};
    QList<double> y{};
    /// A tooltip for each point. Points that have one can be clicked.
    QStringList hints{};
};

struct PlotContent {
    QString xLabel{};
    QString yLabel{};
    bool logX = false;
    bool logY = false;
    QList<Series> series{};
    QMap<double, QString> xTicks{}; ///< automatic if empty
    std::optional<double> markedX{};
    QMap<double, QString> yTicks{};
    std::optional<QRectF> extent{}; ///< by default that of the series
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

    /// Is told the series and the point in it. The arrows then go from point to point, and Enter
    /// clicks.
    void setClickHandler(std::function<void(int, int)> handler);
    [[nodiscard]] QPointF positionOf(int series, int point) const;

    [[nodiscard]] QSize sizeHint() const override { return {400, 110}; }

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void focusOutEvent(QFocusEvent* event) override;
    void changeEvent(QEvent* event) override;
    void showEvent(QShowEvent* event) override;

private:
    [[nodiscard]] std::optional<std::pair<int, int>> pointNear(QPointF position) const;
    [[nodiscard]] QList<std::pair<int, int>> clickablePoints() const;
    void addSeries(const Series& series);
    void applyColours();

    QCustomPlot* m_plot;
    PlotContent m_content;
    QTimer* m_redraw;
    std::function<void(int, int)> m_onClick;
    /// Among `clickablePoints`, the one that the keys have reached.
    std::optional<qsizetype> m_reached;
};

} // namespace warplens::ui
