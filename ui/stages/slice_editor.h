#pragma once

#include "ui/stages/form.h"

namespace warplens::ui {

class Model;

class SliceEditor : public Form {
public:
    explicit SliceEditor(Model& model);

private:
    void addTileSliders();
};

} // namespace warplens::ui
