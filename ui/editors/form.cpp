#include "ui/editors/form.h"

#include "app/text/matrix_text.h"
#include "app/text/numbers.h"
#include "ui/common/theme.h"
#include "ui/common/widgets.h"
#include "ui/editors/controls.h"

#include <QCheckBox>
#include <QFormLayout>

#include <cmath>

namespace warplens::ui {
namespace {

/// Without the rounding noise that a conversion leaves where a zero belongs.
std::string shortNumber(double value, int digits) {
    return formatNumber(std::abs(value) < 1e-12 ? 0 : value, digits);
}

double finiteNumber(const std::string& text, const std::string& subject) {
    const double value = parseNumber(text, subject);
    if (!std::isfinite(value))
        refuse(subject, "it must be a finite number");
    return value;
}

} // namespace

Form::Form(Workspace& workspace, const QString& name)
    : m_workspace(workspace), m_layout(new QFormLayout(this)) {
    setObjectName(name);
    m_layout->setContentsMargins(8, 6, 8, 6);
    m_layout->setVerticalSpacing(4);
    m_layout->setFieldGrowthPolicy(QFormLayout::AllNonFixedFieldsGrow);
    connect(&workspace, &Workspace::documentChanged, this, &Form::refresh);
}

QString Form::nameFor(const std::string& subject) const {
    return objectName() + '.' + toQt(subject);
}

void Form::onRefresh(const std::function<void(const Document&)>& refresh) {
    m_refreshers.emplace_back([refresh, condition = m_condition](const Document& document) {
        if (!condition || condition(document))
            refresh(document);
    });
}

void Form::refresh() {
    if (!m_workspace.hasSource())
        return;
    const Document& document = m_workspace.document();
    for (const Row& row : m_rows) {
        if (const bool shown = !row.condition || row.condition(document);
            shown != m_layout->isRowVisible(row.index))
            m_layout->setRowVisible(row.index, shown);
    }
    for (const auto& refresher : m_refreshers) {
        try {
            refresher(document);
        } catch (const Error&) {
            // A view of a bad value, such as a singular matrix's angle, keeps what it last showed.
        }
    }
}

void Form::edit(const Field& field, const Workspace::Edit& change) {
    m_workspace.edit("Change " + toQt(field.subject), change);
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
                const bool mine = problem && !subject.empty() && problem->field() == subject;
                message->setText(
                    mine ? sentence(std::string_view(problem->what()).substr(subject.size() + 2))
                         : "");
                message->setVisible(mine);
            });

    m_rows.push_back({m_layout->rowCount(), m_condition});
    if (field.label.isEmpty()) {
        m_layout->addRow(cell);
        return;
    }
    QLabel* label = plainLabel(field.label);
    label->setToolTip(field.toolTip);
    label->setMinimumHeight(widget->sizeHint().height());
    m_layout->addRow(label, cell);
}

TextField* Form::makeText(const Field& field, const Binding<std::string>& binding) {
    auto* text = new TextField([this, field, binding](const QString& typed) {
        edit(field, [&](Document& document) { binding.set(document, typed.toStdString()); });
    });
    onRefresh([=](const Document& document) { text->showValue(toQt(binding.get(document))); });
    return described(text, nameFor(field.subject), field.toolTip);
}

void Form::addText(const Field& field, const Binding<std::string>& binding) {
    addRow(field, makeText(field, binding));
}

void Form::addCheck(const Field& field, const Binding<bool>& binding) {
    auto* box = described(new QCheckBox(field.label), nameFor(field.subject), field.toolTip);
    connect(box, &QCheckBox::clicked, this, [this, field, binding](bool checked) {
        edit(field, [&](Document& document) { binding.set(document, checked); });
    });
    onRefresh([=](const Document& document) { box->setChecked(binding.get(document)); });
    addRow({{}, field.subject, {}}, box);
}

void Form::addIndexChoice(const Field& field, const QStringList& choices,
                          const Binding<int>& binding) {
    auto* box = described(new WheelSafe<QComboBox>, nameFor(field.subject), field.toolTip);
    box->addItems(choices);
    box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    connect(box, &QComboBox::activated, this, [this, field, binding](int index) {
        edit(field, [&](Document& document) { binding.set(document, index); });
    });
    onRefresh([=](const Document& document) { box->setCurrentIndex(binding.get(document)); });
    addRow(field, box);
}

void Form::addSlider(const Field& field, const std::function<SliderRange(const Document&)>& range,
                     const Binding<double>& binding) {
    auto* slider =
        described(new WheelSafe<QSlider>, nameFor(field.subject) + ".slider", field.toolTip);
    slider->setOrientation(Qt::Horizontal);
    connect(slider, &QSlider::sliderPressed, &m_workspace, &Workspace::beginGesture);
    connect(slider, &QSlider::sliderReleased, &m_workspace, &Workspace::endGesture);
    connect(slider, &QSlider::valueChanged, this, [this, field, range, binding](int position) {
        edit(field, [&](Document& document) {
            // A division, so that 29 steps of 0.01 are the 0.29 that would be typed.
            binding.set(document, position / std::round(1 / range(document).step));
        });
    });
    onRefresh([=](const Document& document) {
        if (slider->isSliderDown())
            return;
        const auto [lowest, highest, step] = range(document);
        const auto steps = [step = step](double value) {
            return static_cast<int>(std::lround(value / step));
        };
        const double value = binding.get(document);
        const QSignalBlocker quiet(slider);
        slider->setRange(steps(lowest), steps(highest));
        slider->setPageStep(std::max(1, steps(highest - lowest) / 20));
        slider->setValue(steps(std::fmin(std::fmax(value, lowest), highest)));
    });

    TextField* number = makeText(
        field, {[=](const Document& document) { return shortNumber(binding.get(document), 5); },
                [=](Document& document, const std::string& text) {
                    binding.set(document, finiteNumber(text, field.subject));
                }});
    number->setFixedWidth(fontMetrics().horizontalAdvance("-0.00000") + 12);
    addRow(field, rowOf({slider, number}));
}

void Form::addSize(const Binding<std::optional<Size>>& binding) {
    const Field field{"Size", "size",
                      "The output's width and height, such as 640x480. Empty means the source's."};
    TextField* text =
        makeText(field, {[=](const Document& document) {
                             const auto size = binding.get(document);
                             return size ? concat(*size) : "";
                         },
                         [=](Document& document, const std::string& typed) {
                             binding.set(document, trimmed(typed).empty()
                                                       ? std::nullopt
                                                       : std::optional(parseSize(typed, "size")));
                         }});
    onRefresh([this, text](const Document&) {
        text->setPlaceholderText(toQt(concat(m_workspace.sourceSize(), ", as the source")));
    });
    addRow(field, text);
}

void Form::addRounding() {
    addChoice({"Rounding", "rounding",
               "What becomes of a value interpolated from an integer source: it is rounded, "
               "truncated as by a cast, or left in float32"},
              bindTo([](auto& document) -> auto& { return document.rounding; }));
}

void Form::addFill(const QString& toolTip, const Binding<Fill>& binding) {
    addText({"Fill", "fill", toolTip + " One value, or one for each channel."},
            {[=](const Document& document) { return formatList(binding.get(document), ", "); },
             [=](Document& document, const std::string& text) {
                 binding.set(document, parseNumbers(text, "fill"));
             }});
}

void Form::addMatrix(const Field& field, const Binding<Affine>& binding) {
    auto* cells = new QWidget;
    auto* layout = new QGridLayout(cells);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->setSpacing(4);
    for (int i = 0; i < 6; ++i) {
        TextField* text = makeText(
            {{},
             field.subject,
             QString("Row %1, column %2. %3").arg(i / 3).arg(i % 3).arg(field.toolTip)},
            {[=](const Document& document) { return shortNumber(binding.get(document).m[i], 7); },
             [=](Document& document, const std::string& typed) {
                 Affine matrix = binding.get(document);
                 matrix.m[i] = finiteNumber(typed, field.subject);
                 binding.set(document, matrix);
             }});
        text->setObjectName(text->objectName() + QString::number(i));
        text->setPasteHandler([this, field, binding](const QString& pasted) {
            const std::string content = pasted.toStdString();
            if (splitAny(content, " \t\r\n,;").size() <= 2)
                return false;
            edit(field, [&](Document& document) {
                binding.set(document, parseMatrix(content, field.subject));
            });
            return true;
        });
        layout->addWidget(text, i / 3, i % 3);
    }
    addRow(field, cells);
}

} // namespace warplens::ui
