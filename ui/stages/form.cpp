#include "ui/stages/form.h"

#include "app/document/formula.h"
#include "app/text/format.h"
#include "gpu/core/number_text.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/theme.h"
#include "ui/widgets/widgets.h"

#include <QCheckBox>
#include <QGridLayout>

#include <cmath>

namespace warplens::ui {

Form::Form(Workspace& workspace, const Stage& kind, const QString& name)
    : m_workspace(workspace), m_kind(kind.kind.index()), m_layout(new QGridLayout) {
    setObjectName(name);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(8, 6, 8, 6);
    column->addLayout(m_layout);
    column->addStretch(1);
    m_layout->setVerticalSpacing(4);
    m_layout->setColumnStretch(1, 1);
    connect(&workspace, &Workspace::documentChanged, this, &Form::refresh);
}

QString Form::nameFor(const std::string& subject) const {
    return objectName() + '.' + toQt(subject);
}

void Form::onRefresh(const std::function<void(const Chosen&)>& refresh) {
    m_refreshers.emplace_back([refresh, condition = m_condition](const Chosen& chosen) {
        if (!condition || condition(chosen))
            refresh(chosen);
    });
}

bool Form::isChosen() const {
    const Stage* stage = m_workspace.choice().stageIn(m_workspace.document());
    return m_workspace.hasSource() && stage && stage->kind.index() == m_kind;
}

void Form::refresh() {
    if (!isChosen())
        return;
    Document copy = m_workspace.document();
    const Chosen chosen(copy, m_workspace.choice());
    for (const Row& row : m_rows) {
        const bool shown = !row.condition || row.condition(chosen);
        for (QWidget* widget : {row.label, row.cell}) {
            if (widget && widget->isHidden() == shown)
                widget->setVisible(shown);
        }
    }
    for (const auto& refresher : m_refreshers) {
        try {
            refresher(chosen);
        } catch (const Error&) {
            // A view of a bad value, such as a singular matrix's angle, keeps what it last showed.
        }
    }
}

void Form::edit(const QString& title, const std::function<void(const Chosen&)>& change) {
    if (!isChosen())
        return;
    m_workspace.edit(title, [&](Document& document) {
        const Chosen chosen(document, m_workspace.choice());
        change(chosen);
        chosen.keepRecipe();
    });
}

void Form::edit(const Field& field, const std::function<void(const Chosen&)>& change) {
    edit("Change " + toQt(field.subject), change);
}

void Form::addHeading(const QString& text) {
    QLabel* heading = plainLabel(text);
    setBold(heading);
    heading->setContentsMargins(0, m_rows.empty() ? 0 : 6, 0, 0);
    addRow({}, heading);
}

void Form::addRow(const Field& field, QWidget* widget) {
    auto* cell = new QWidget;
    auto* layout = new QVBoxLayout(cell);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->setSpacing(2);
    layout->addWidget(widget);

    QLabel* message = paragraph(nameFor(field.subject) + ".problem");
    setTone(message, Tone::Bad);
    message->hide();
    layout->addWidget(message);
    connect(&m_workspace, &Workspace::problemChanged, message,
            [this, message, subject = field.subject] {
                const auto& problem = m_workspace.problem();
                const std::size_t place = m_workspace.choice().place;
                const bool mine = problem && !subject.empty() && problem->field() == subject &&
                                  problem->stage().value_or(place) == place;
                message->setText(
                    mine ? sentence(
                               toQt(problem->what()).section(toQt(subject) + ": ", 1).toStdString())
                         : "");
                message->setVisible(mine);
            });

    const auto row = static_cast<int>(m_rows.size());
    m_rows.push_back({nullptr, cell, m_condition});
    if (field.label.isEmpty()) {
        m_layout->addWidget(cell, row, 0, 1, 2);
        return;
    }
    QLabel* label = plainLabel(field.label);
    label->setToolTip(field.toolTip);
    label->setMinimumHeight(widget->sizeHint().height());
    m_rows.back().label = label;
    m_layout->addWidget(label, row, 0, Qt::AlignTop);
    m_layout->addWidget(cell, row, 1);
}

TextField* Form::makeText(const Field& field, const Binding<std::string>& binding) {
    auto* text = new TextField([this, field, binding](const QString& typed) {
        edit(field, [&](const Chosen& chosen) { binding.set(chosen, typed.toStdString()); });
    });
    text->setPlaceholderText(field.placeholder);
    // An edit that changes nothing takes the refusal away.
    text->setRevertHandler([this] { edit(QString(), [](const Chosen&) {}); });
    onRefresh([=](const Chosen& chosen) { text->showValue(toQt(binding.get(chosen))); });
    return described(text, nameFor(field.subject), field.toolTip);
}

TextField* Form::makeNumbers(const Field& field, NumberSteps steps,
                             const Binding<std::string>& binding) {
    TextField* text =
        makeText(field, {binding.get, [=](const Chosen& chosen, const std::string& typed) {
                             binding.set(chosen, withExpressionsEvaluated(typed));
                         }});
    text->setNudging(nudgingIn(m_workspace, steps));
    return text;
}

TextField* Form::makeNumber(const Field& field, const NumberCell& cell, int significantDigits) {
    TextField* text =
        makeText(field, {[=](const Chosen& chosen) {
                             // Four decimals more than a nudge changes.
                             const double decimals =
                                 4 - std::floor(std::log10(cell.step(chosen)) + 1e-9);
                             return tidyNumber(cell.binding.get(chosen), static_cast<int>(decimals),
                                               significantDigits);
                         },
                         [=](const Chosen& chosen, const std::string& typed) {
                             cell.binding.set(chosen, typedNumber(typed, field.subject));
                         }});
    // It is a field of numbers from the first value on, but its step may depend on the stage.
    text->setNudging({});
    onRefresh([=, this](const Chosen& chosen) {
        text->setNudging(nudgingIn(m_workspace, {cell.step(chosen)}));
        text->setToolTip(field.toolTip +
                         "\nIn full: " + toQt(formatExact(cell.binding.get(chosen))));
    });
    return text;
}

void Form::addNumbers(const Field& field, NumberSteps steps, const Binding<std::string>& binding) {
    addRow(field, makeNumbers(field, steps, binding));
}

void Form::addText(const Field& field, const Binding<std::string>& binding) {
    addRow(field, makeText(field, binding));
}

void Form::addCheck(const Field& field, const Binding<bool>& binding) {
    auto* box = described(new QCheckBox(field.label), nameFor(field.subject), field.toolTip);
    connect(box, &QCheckBox::clicked, this, [this, field, binding](bool checked) {
        edit(field, [&](const Chosen& chosen) { binding.set(chosen, checked); });
    });
    onRefresh([=](const Chosen& chosen) { box->setChecked(binding.get(chosen)); });
    addRow({{}, field.subject, {}}, box);
}

void Form::addIndexChoice(const Field& field, const QStringList& choices,
                          const Binding<int>& binding) {
    auto* box = described(new WheelSafe<QComboBox>, nameFor(field.subject), field.toolTip);
    box->addItems(choices);
    box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    connect(box, &QComboBox::activated, this, [this, field, binding](int index) {
        edit(field, [&](const Chosen& chosen) { binding.set(chosen, index); });
    });
    onRefresh([=](const Chosen& chosen) { box->setCurrentIndex(binding.get(chosen)); });
    addRow(field, box);
}

void Form::addSlider(const Field& field, const std::function<SliderRange(const Chosen&)>& range,
                     const Binding<double>& binding) {
    auto* slider =
        described(new WheelSafe<QSlider>, nameFor(field.subject) + ".slider", field.toolTip);
    slider->setOrientation(Qt::Horizontal);
    connect(slider, &QSlider::sliderPressed, &m_workspace, &Workspace::beginGesture);
    connect(slider, &QSlider::sliderReleased, &m_workspace, &Workspace::endGesture);
    connect(slider, &QSlider::valueChanged, this, [this, field, range, binding](int position) {
        edit(field, [&](const Chosen& chosen) {
            // A division, so that 29 steps of 0.01 are the 0.29 that would be typed.
            binding.set(chosen, position / std::round(1 / range(chosen).step));
        });
    });
    onRefresh([=](const Chosen& chosen) {
        if (slider->isSliderDown())
            return;
        const auto [lowest, highest, step] = range(chosen);
        const auto steps = [step = step](double value) {
            return static_cast<int>(std::lround(value / step));
        };
        const double value = binding.get(chosen);
        const QSignalBlocker quiet(slider);
        slider->setRange(steps(lowest), steps(highest));
        slider->setPageStep(std::max(1, steps(highest - lowest) / 20));
        slider->setValue(steps(std::fmin(std::fmax(value, lowest), highest)));
    });

    TextField* number = makeNumber(
        field, {{}, binding, [=](const Chosen& chosen) { return range(chosen).step; }}, 5);
    number->setFixedWidth(fontMetrics().horizontalAdvance("-0.00000") + 12);
    addRow(field, rowOf({slider, number}));
}

void Form::addSize(const Binding<std::optional<Size>>& binding) {
    const Field field{"Size", "size",
                      "The output's width and height, such as 640x480. Empty means the input's."};
    TextField* text = makeNumbers(
        field, kWholeSteps,
        {[=](const Chosen& chosen) {
             const auto size = binding.get(chosen);
             return size ? fmt::to_string(*size) : "";
         },
         [=](const Chosen& chosen, const std::string& typed) {
             binding.set(chosen, trimmed(typed).empty() ? std::nullopt
                                                        : std::optional(parseSize(typed, "size")));
         }});
    onRefresh([text](const Chosen& chosen) {
        text->setPlaceholderText(toQt(fmt::format("{}, as the input", chosen.input())));
    });
    addRow(field, text);
}

void Form::addRounding(const Binding<Rounding>& binding) {
    addChoice({"Rounding", "rounding",
               "What becomes of a value interpolated from an integer source: it is rounded, "
               "truncated as by a cast, or left in float32"},
              binding);
}

void Form::addFill(const QString& toolTip, const Binding<Fill>& binding) {
    addNumbers({"Fill", "fill", toolTip + " One value, or one for each channel."}, {1},
               {[=](const Chosen& chosen) { return formatList(binding.get(chosen), ", "); },
                [=](const Chosen& chosen, const std::string& text) {
                    binding.set(chosen, parseNumbers(text, "fill"));
                }});
}

void Form::addCells(const Field& field, int columns, const std::vector<NumberCell>& cells,
                    const std::function<void(const QString&)>& paste) {
    auto* grid = new QWidget;
    auto* layout = new QGridLayout(grid);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->setSpacing(4);
    for (int i = 0; i < std::ssize(cells); ++i) {
        TextField* text =
            makeNumber({{}, field.subject, cells[i].toolTip + ". " + field.toolTip}, cells[i], 7);
        text->setObjectName(text->objectName() + QString::number(i));
        text->setPasteHandler([paste](const QString& pasted) {
            const bool isMany =
                paste &&
                splitAny(withExpressionsEvaluated(pasted.toStdString()), " \t\r\n,;").size() > 2;
            if (isMany)
                paste(pasted);
            return isMany;
        });
        layout->addWidget(text, i / columns, i % columns);
    }
    addRow(field, grid);
}

} // namespace warplens::ui
