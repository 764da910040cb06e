#pragma once

#include "ui/common/qt_text.h"
#include "ui/model/workspace.h"

#include <QWidget>

class QFormLayout;

namespace warplens::ui {

class TextField;

/// How a control is named and explained.
struct Field {
    QString label;
    /// The name that a refusal uses for this setting, so that its message appears beside it.
    std::string subject;
    QString toolTip;
};

template <class Value>
struct Binding {
    std::function<Value(const Document&)> get;
    std::function<void(Document&, const Value&)> set;
};

/// Binds to whatever `place` returns a reference to.
template <class Place>
auto bindTo(Place place) {
    using Value = std::remove_cvref_t<decltype(place(std::declval<Document&>()))>;
    return Binding<Value>{[=](const Document& document) { return place(document); },
                          [=](Document& document, const Value& value) { place(document) = value; }};
}

/// A form's bindings run only once there is a source.
inline Size sourceOf(const Document& document) {
    return document.source.image->pixels.size();
}

struct SliderRange {
    double lowest;
    double highest;
    double step;
};

/// Rows of controls, each bound to the document: a control shows its value and edits it.
class Form : public QWidget {
public:
    using Condition = std::function<bool(const Document&)>;

    /// Controls are named "<name>.<subject>".
    Form(Workspace& workspace, const QString& name);

protected:
    Workspace& workspace() { return m_workspace; }
    [[nodiscard]] QString nameFor(const std::string& subject) const;

    /// The rows that are added from now on appear only while `condition` holds.
    void showNextWhen(Condition condition = {}) { m_condition = std::move(condition); }
    /// Runs after each change of the document, while the condition now in force holds.
    void onRefresh(const std::function<void(const Document&)>& refresh);

    /// Shows the document again, for a control whose binding has changed.
    void refresh();

    void addHeading(const QString& text);
    /// With no label the widget spans the row.
    void addRow(const Field& field, QWidget* widget);
    void addText(const Field& field, const Binding<std::string>& binding);
    void addCheck(const Field& field, const Binding<bool>& binding);
    void addIndexChoice(const Field& field, const QStringList& choices,
                        const Binding<int>& binding);
    /// A slider and a number. Typed values may lie beyond the slider's ends.
    void addSlider(const Field& field, const std::function<SliderRange(const Document&)>& range,
                   const Binding<double>& binding);
    void addSize(const Binding<std::optional<Size>>& binding);
    void addFill(const QString& toolTip, const Binding<Fill>& binding);
    void addRounding();
    /// Six fields. A whole matrix pasted into any of them fills them all.
    void addMatrix(const Field& field, const Binding<Affine>& binding);

    template <class Enum>
    void addChoice(const Field& field, const Binding<Enum>& binding) {
        QStringList names;
        for (const Enum value : choicesOf<Enum>())
            names << toQt(nameOf(value));
        addIndexChoice(
            field, names,
            {[=](const Document& document) { return static_cast<int>(binding.get(document)); },
             [=](Document& document, int index) {
                 binding.set(document, static_cast<Enum>(index));
             }});
    }

private:
    struct Row {
        int index;
        Condition condition;
    };

    TextField* makeText(const Field& field, const Binding<std::string>& binding);
    void edit(const Field& field, const Workspace::Edit& change);

    Workspace& m_workspace;
    QFormLayout* m_layout;
    Condition m_condition;
    std::vector<Row> m_rows;
    std::vector<std::function<void(const Document&)>> m_refreshers;
};

} // namespace warplens::ui
