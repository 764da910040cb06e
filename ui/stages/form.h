#pragma once

#include "ui/model/qt_text.h"
#include "ui/model/workspace.h"
#include "ui/stages/chosen.h"
#include "ui/stages/number_fields.h"

#include <QWidget>

class QGridLayout;

namespace warplens::ui {

/// How a control is named and explained.
struct Field {
    QString label;
    /// The name that a refusal uses for this setting, so that its message appears beside it.
    std::string subject;
    QString toolTip;
    /// What an empty text field stands for.
    QString placeholder{};
};

template <class Value>
struct Binding {
    std::function<Value(const Chosen&)> get;
    std::function<void(const Chosen&, const Value&)> set;
};

/// Binds to whatever `place` returns a reference to.
template <class Place>
auto bindTo(Place place) {
    using Value = std::remove_cvref_t<decltype(place(std::declval<const Chosen&>()))>;
    return Binding<Value>{place,
                          [=](const Chosen& chosen, const Value& value) { place(chosen) = value; }};
}

template <class Kind, class Value>
Binding<Value> bindTo(Value Kind::*member) {
    return bindTo([member](const Chosen& chosen) -> Value& { return chosen.as<Kind>().*member; });
}

struct SliderRange {
    double lowest;
    double highest;
    double step;
};

/// One of several numbers that are laid out together.
struct NumberCell {
    QString toolTip;
    Binding<double> binding;
    /// Of a nudge. Digits far below it are not shown.
    std::function<double(const Chosen&)> step;
};

/// The editor of one kind of stage: rows of controls, each of which shows a value of the chosen
/// stage and edits it.
class Form : public QWidget {
public:
    using Condition = std::function<bool(const Chosen&)>;

    /// Controls are named "<name>.<subject>".
    Form(Workspace& workspace, const Stage& kind, const QString& name);

protected:
    Workspace& workspace() { return m_workspace; }
    [[nodiscard]] QString nameFor(const std::string& subject) const;

    /// The rows that are added from now on appear only while `condition` holds.
    void showNextWhen(Condition condition = {}) { m_condition = std::move(condition); }
    /// Runs after each change of the document, while the condition now in force holds.
    void onRefresh(const std::function<void(const Chosen&)>& refresh);

    /// Shows the document again, for a control whose binding has changed.
    void refresh();

    /// One undo step, on the chosen stage.
    void edit(const QString& title, const std::function<void(const Chosen&)>& change);

    void addHeading(const QString& text);
    /// With no label the widget spans the row.
    void addRow(const Field& field, QWidget* widget);
    void addText(const Field& field, const Binding<std::string>& binding);
    /// A list of numbers or a size, in which each may be an expression and can be nudged.
    void addNumbers(const Field& field, NumberSteps steps, const Binding<std::string>& binding);
    /// The cells are named "<subject>0", "<subject>1" and so on. `paste` gets a pasted text that
    /// holds more than two numbers.
    void addCells(const Field& field, int columns, const std::vector<NumberCell>& cells,
                  const std::function<void(const QString&)>& paste = {});
    void addCheck(const Field& field, const Binding<bool>& binding);
    void addIndexChoice(const Field& field, const QStringList& choices,
                        const Binding<int>& binding);
    /// A slider and a number. Typed values may lie beyond the slider's ends.
    void addSlider(const Field& field, const std::function<SliderRange(const Chosen&)>& range,
                   const Binding<double>& binding);
    void addSize(const Binding<std::optional<Size>>& binding);
    void addFill(const QString& toolTip, const Binding<Fill>& binding);
    void addRounding(const Binding<Rounding>& binding);

    template <class Enum>
    void addChoice(const Field& field, const Binding<Enum>& binding) {
        QStringList names;
        for (const Enum value : choicesOf<Enum>())
            names << toQt(nameOf(value));
        addIndexChoice(field, names,
                       {[=](const Chosen& chosen) { return static_cast<int>(binding.get(chosen)); },
                        [=](const Chosen& chosen, int index) {
                            binding.set(chosen, static_cast<Enum>(index));
                        }});
    }

    TextField* makeNumbers(const Field& field, NumberSteps steps,
                           const Binding<std::string>& binding);

private:
    TextField* makeText(const Field& field, const Binding<std::string>& binding);
    TextField* makeNumber(const Field& field, const NumberCell& cell, int significantDigits);

    struct Row {
        QWidget* label; ///< null if the cell spans the row
        QWidget* cell;
        Condition condition;
    };

    void edit(const Field& field, const std::function<void(const Chosen&)>& change);
    [[nodiscard]] bool isChosen() const;

    Workspace& m_workspace;
    std::size_t m_kind;
    /// No QFormLayout, which in Qt 6.4 writes past its arrays once its last rows are hidden.
    QGridLayout* m_layout;
    Condition m_condition;
    std::vector<Row> m_rows;
    std::vector<std::function<void(const Chosen&)>> m_refreshers;
};

} // namespace warplens::ui
