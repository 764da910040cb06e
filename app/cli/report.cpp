#include "app/cli/report.h"

#include "app/export/tiles.h"

#include <ostream>

namespace warplens::cli {

void ReportedPlans::add(Json& report, const stage::Slice& settings, Size source,
                        const Fill& usualFill) {
    report.update(describePlanSettings(settings, source, usualFill));
    report["tiles"] = Json::array();
    m_plans.push_back(settings.plan(source));
}

void ReportedPlans::print(std::ostream& out, const Json& report) const {
    // No text of the user's can hold this, as its quotes would be escaped.
    constexpr std::string_view kOpening = "\"tiles\": [";
    const std::string text = formatJson(report);
    std::string_view rest = text;
    for (const SlicePlan& plan : m_plans) {
        const std::size_t key = rest.find(kOpening);
        const std::string_view newLine = rest.substr(0, key).substr(rest.rfind('\n', key));
        out << rest.substr(0, key + kOpening.size());
        for (Index tile = 0; tile < plan.count(); ++tile) {
            const Box box = plan.box(tile);
            out << (tile == 0 ? "" : ",") << newLine << "  [" << box.x0 << ", " << box.y0 << ", "
                << box.x1 << ", " << box.y1 << ']';
        }
        out << newLine;
        rest.remove_prefix(key + kOpening.size());
    }
    out << rest;
}

} // namespace warplens::cli
