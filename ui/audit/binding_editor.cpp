#include "ui/audit/binding_editor.h"

#include "ui/model/qt_text.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/theme.h"
#include "ui/widgets/widgets.h"

#include <QCheckBox>
#include <QFormLayout>
#include <QHeaderView>
#include <QProcess>
#include <QTableWidget>

namespace warplens::ui {
namespace {

enum Column { kName, kValue };

/// As QProcess::splitCommand reads it back.
QString joinedWords(QStringList words) {
    for (QString& word : words) {
        word.replace('"', R"(""")");
        word = word.contains(' ') ? '"' + word + '"' : word;
    }
    return words.join(' ');
}

} // namespace

BindingEditor::BindingEditor(CodeModel& code)
    : m_code(code),
      m_entry(described(new WheelSafe<QComboBox>, "code.entry",
                        "The function that is called. Choose another, or type its name.")),
      m_table(described(new QTableWidget(0, 2), "code.binding", "What each parameter gets")),
      m_feedsBgr(
          described(new QCheckBox("The code takes BGR"), "code.bgr",
                    "Swap red and blue in what the code gets, and not in what the stages get")),
      m_folders(described(new TextField([&code](const QString& text) {
                              code.edit("Change include folders", [&](CodeSettings& settings) {
                                  settings.includeFolders.clear();
                                  const Path near = settings.files.empty()
                                                        ? Path()
                                                        : settings.files.front().parent_path();
                                  for (const QString& folder : QProcess::splitCommand(text))
                                      settings.includeFolders.push_back(near / toPath(folder));
                              });
                          }),
                          "code.folders",
                          "Folders of headers, parted by spaces. Those in the code's own project "
                          "are found without this.")),
      m_defines(described(new TextField([&code](const QString& text) {
                              code.edit("Change macros", [&](CodeSettings& settings) {
                                  settings.defines.clear();
                                  for (const QString& define : QProcess::splitCommand(text))
                                      settings.defines.push_back(define.toStdString());
                              });
                          }),
                          "code.defines", "Macros, parted by spaces, such as USE_HALF TILE=16")) {
    m_entry->setEditable(true);
    m_entry->setInsertPolicy(QComboBox::NoInsert);
    m_entry->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    m_entry->lineEdit()->setToolTip(m_entry->toolTip());
    m_entry->lineEdit()->setPlaceholderText("the one that fits best");
    const auto takeEntry = [this] {
        const std::string entry = m_entry->currentText().trimmed().toStdString();
        if (!m_code.description() || entry != m_code.description()->entry)
            m_code.edit("Change the entry", [&](CodeSettings& settings) {
                if (std::exchange(settings.entry, entry) != entry)
                    settings.binds.clear();
            });
    };
    connect(m_entry, &QComboBox::activated, this, takeEntry);
    connect(m_entry->lineEdit(), &QLineEdit::returnPressed, this, takeEntry);

    m_table->setHorizontalHeaderLabels({"Parameter", "Gets"});
    m_table->horizontalHeader()->setStretchLastSection(true);
    m_table->horizontalHeader()->setDefaultAlignment(Qt::AlignLeft);
    m_table->verticalHeader()->hide();
    m_table->verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 6);
    m_table->setWordWrap(false);
    m_table->setTabKeyNavigation(false);
    connect(m_table, &QTableWidget::cellChanged, this, &BindingEditor::takeValue);
    connect(m_feedsBgr, &QCheckBox::clicked, this, [&code](bool isOn) {
        code.edit("Change the code's channel order",
                  [=](CodeSettings& settings) { settings.feedsBgr = isOn; });
    });

    auto* form = new QFormLayout(this);
    form->setContentsMargins(4, 6, 4, 4);
    form->addRow("Entry", m_entry);
    form->addRow(m_table);
    form->addRow(m_feedsBgr);
    form->addRow("Include folders", m_folders);
    form->addRow("Macros", m_defines);
    connect(&code, &CodeModel::changed, this, &BindingEditor::refresh);
}

void BindingEditor::takeValue(int row) {
    const std::string name = m_table->item(row, kName)->text().toStdString();
    const std::string value = m_table->item(row, kValue)->text().trimmed().toStdString();
    m_code.edit("Change the binding", [&](CodeSettings& settings) {
        if (value.empty())
            settings.binds.erase(name);
        else
            settings.binds[name] = value;
    });
}

void BindingEditor::refresh() {
    const CodeSettings* settings = m_code.settings();
    if (!settings)
        return;
    QStringList folders;
    QStringList defines;
    for (const Path& folder : settings->includeFolders)
        folders << pathText(folder);
    for (const std::string& define : settings->defines)
        defines << toQt(define);
    m_folders->showValue(joinedWords(folders));
    m_defines->showValue(joinedWords(defines));
    m_feedsBgr->setChecked(settings->feedsBgr);
    for (QWidget* field : {m_folders, m_defines})
        field->setEnabled(!settings->files.empty() && !settings->isPython());
    if (!m_entry->lineEdit()->isModified() || !m_entry->hasFocus()) {
        const audit::Description described =
            m_code.description().value_or(audit::Description{.entry = settings->entry});
        m_entry->clear();
        for (const std::string& entry : described.entries)
            m_entry->addItem(toQt(entry));
        m_entry->setEditText(toQt(described.entry));
    }
    if (!m_table->isPersistentEditorOpen(m_table->currentItem()))
        refreshTable(*settings);
}

void BindingEditor::refreshTable(const CodeSettings& settings) {
    std::vector<audit::BoundParameter> rows =
        m_code.description().value_or(audit::Description{}).parameters;
    // A value of the user's that stops the binding has to stay in sight, to be put right.
    for (const auto& [name, value] : settings.binds) {
        auto row = std::find_if(rows.begin(), rows.end(),
                                [&, &name = name](const auto& one) { return one.name == name; });
        row = row == rows.end() ? rows.insert(row, audit::BoundParameter{name, "", ""}) : row;
        *row = {name, row->type, value, binding::Doubt::None, true};
    }
    const QSignalBlocker quiet(m_table);
    m_table->setRowCount(static_cast<int>(rows.size()));
    const bool hasQuestion = m_code.report() && !m_code.report()->questions.empty();
    for (int row = 0; row < m_table->rowCount(); ++row) {
        const audit::BoundParameter& parameter = rows[row];
        for (const auto& [column, text] : {std::pair(kName, parameter.name),

                                           {kValue, parameter.value}}) {
            auto* item = new QTableWidgetItem(toQt(text));
            item->setFlags(item->flags().setFlag(Qt::ItemIsEditable, column == kValue));

            m_table->setItem(row, column, item);
        }
        m_table->item(row, kName)
            ->setToolTip(literalToolTip(toQt(parameter.type + ' ' + parameter.name).trimmed()));
        QTableWidgetItem* value = m_table->item(row, kValue);
        QFont weight = font();
        weight.setBold(parameter.isUsersOwn);
        value->setFont(weight);
        value->setToolTip(literalToolTip(
            value->text() +
            (parameter.isUsersOwn
                 ? "\nThis is your own value. Clear it to have it worked out again."
                 : "\nDouble-click to give a number, or an expression such as 3*source_width.")));
        if (hasQuestion && parameter.doubt != binding::Doubt::None)
            value->setForeground(colourOf(Tone::Warning));
    }
    m_table->resizeColumnToContents(kName);
    m_table->setColumnWidth(
        kName, std::min(m_table->columnWidth(kName) + 12, fontMetrics().averageCharWidth() * 24));
}

} // namespace warplens::ui
