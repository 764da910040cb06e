#include "ui/widgets/icons.h"

#include <QApplication>
#include <QFile>
#include <QIconEngine>
#include <QPainter>
#include <QPalette>
#include <QSvgRenderer>

#include <map>

namespace warplens::ui {
namespace {

QSvgRenderer& iconsIn(const QColor& colour) {
    static std::map<QRgb, QSvgRenderer*> byColour;
    QSvgRenderer*& renderer = byColour[colour.rgb()];
    if (!renderer) {
        QFile file(":/icons.svg");
        file.open(QIODevice::ReadOnly);
        renderer = new QSvgRenderer(
            file.readAll().replace("currentColor", colour.name().toLatin1()), qApp);
    }
    return *renderer;
}

class ThemedIcon : public QIconEngine {
public:
    explicit ThemedIcon(QString name) : m_name(std::move(name)) {}

    void paint(QPainter* painter, const QRect& area, QIcon::Mode mode, QIcon::State) override {
        drawIcon(*painter, m_name, area,
                 QApplication::palette().color(mode == QIcon::Disabled ? QPalette::Disabled
                                                                       : QPalette::Active,
                                               QPalette::ButtonText));
    }

    QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State state) override {
        QPixmap made(size);
        made.fill(Qt::transparent);
        QPainter painter(&made);
        paint(&painter, made.rect(), mode, state);
        return made;
    }

    [[nodiscard]] QIconEngine* clone() const override { return new ThemedIcon(m_name); }

private:
    QString m_name;
};

} // namespace

QIcon iconNamed(const QString& name) {
    return iconsIn(Qt::black).elementExists(name) ? QIcon(new ThemedIcon(name)) : QIcon();
}

void drawIcon(QPainter& painter, const QString& name, const QRectF& area, const QColor& colour) {
    iconsIn(colour).render(&painter, name, area);
}

} // namespace warplens::ui
