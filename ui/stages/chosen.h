#pragma once

#include "app/document/recipe_grid.h"
#include "ui/model/stage_choice.h"

namespace warplens::ui {

/// The chosen stage, in a document that an editor reads or changes.
class Chosen {
public:
    /// The choice names a stage.
    Chosen(Document& document, const StageChoice& choice)
        : m_document(document), m_choice(choice) {}

    [[nodiscard]] Document& document() const { return m_document; }
    [[nodiscard]] Stage& stage() const { return *m_choice.stageIn(m_document); }
    template <class Kind>
    [[nodiscard]] Kind& as() const {
        return std::get<Kind>(stage().kind);
    }

    /// Refuses if a stage before it cannot work.
    [[nodiscard]] Size input() const {
        if (!m_input)
            m_input = m_choice.inputIn(m_document).shape.size();
        return *m_input;
    }

    /// Of a grid. A change reaches the stage by `keepRecipe`.
    [[nodiscard]] GridRecipe& recipe() const {
        if (!m_recipe)
            m_recipe = recipeOf(as<stage::Sample>());
        return *m_recipe;
    }
    void keepRecipe() const {
        if (m_recipe)
            editRecipe(as<stage::Sample>(), [this](GridRecipe& stored) { stored = recipe(); });
    }

private:
    Document& m_document;
    StageChoice m_choice;
    mutable std::optional<Size> m_input;
    mutable std::optional<GridRecipe> m_recipe;
};

} // namespace warplens::ui
