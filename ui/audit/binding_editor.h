#pragma once

#include "ui/model/code_model.h"

#include <QWidget>

class QCheckBox;
class QComboBox;
class QTableWidget;

namespace warplens::ui {

class TextField;

/// Shows what each parameter gets and how the code is built, and lets the user correct both.
class BindingEditor : public QWidget {
public:
    explicit BindingEditor(CodeModel& code);

private:
    void refresh();
    void refreshTable(const CodeSettings& settings);
    void takeValue(int row);

    CodeModel& m_code;
    QComboBox* m_entry;
    QTableWidget* m_table;
    QCheckBox* m_feedsBgr;
    TextField* m_folders;
    TextField* m_defines;
};

} // namespace warplens::ui
