#pragma once

#include "app/document/document.h"
#include "app/document/json_text.h"

#include <iosfwd>

namespace warplens::cli {

/// The plans of a report. Millions of tiles would take gigabytes as JSON values, so they become
/// text only as they are printed.
class ReportedPlans {
public:
    /// Adds the plan's keys to `report`, which is the whole report or a part that follows the last.
    void add(Json& report, const stage::Slice& settings, Size source, const Fill& usualFill);
    void print(std::ostream& out, const Json& report) const;

private:
    std::vector<SlicePlan> m_plans;
};

} // namespace warplens::cli
