#pragma once

class QToolBar;

namespace warplens::ui {

class Commands;
class Model;

/// Nothing in it changes its width, so no button moves.
QToolBar* makeToolBar(Model& model, Commands& commands);

} // namespace warplens::ui
