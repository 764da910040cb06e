// What a report says, for each kind of work that it reports. docs/reports.md describes them.
#pragma once

#include "app/audit/audit.h"
#include "app/explain/explain.h"
#include "app/report/exhibit.h"
#include "app/report/page.h"

namespace warplens::report {

/// The window's verdict on a document's two sides. `exhibit` is of that document, with these roles.
Chapter sessionChapter(const Document& document, const Exhibit& exhibit,
                       const std::optional<explain::Explanation>& explanation);
std::array<SideRole, 2> sessionRoles(const Document& document,
                                     const std::optional<explain::Explanation>& explanation);

/// A source, and what the user's code made of it. It has what was meant, an explanation, or both.
struct OutputCase {
    InputFile source;
    InputFile output;
    std::optional<Pipeline> meant{};
    bool isExact = false;
    std::optional<explain::Explanation> explanation{};
};

/// A is what was meant, or else the fit, and B is the output.
Chapter outputChapter(const OutputCase& given, Backends& backends, const Progress& progress);

struct PairRow {
    std::string name;
    std::optional<double> largestError{};
    /// Its causes, or why it could not be compared; empty if it passed.
    std::string failure{};
    bool isReadable = true;
    /// Of the few that are shown in full.
    std::optional<Chapter> details{};
};

/// The rows that deserve details: the worst of each kind of failure first, or the worst that
/// passed.
std::vector<std::size_t> pairsToDetail(const std::vector<PairRow>& rows);
Chapter pairsChapter(const std::string& title, const std::vector<PairRow>& rows,
                     const Pipeline& meant, bool isExact);

/// The code is a side of `document`, whose `file` is the code's output if it gave one.
Chapter auditChapter(const Document& document, const audit::Request& request,
                     const audit::Report& audited, Backends& backends, const Progress& progress);

/// The rule of `check` and `audit`, in words.
std::string meantBound(bool isExact);
/// Has a side's file judged by that rule, against what the other side computes.
void holdToMeant(Document& document, int side, bool isExact);

} // namespace warplens::report
