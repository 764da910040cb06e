// The faults that `explain` and an audit name, with their fixes.
#pragma once

#include "app/audit/audit.h"
#include "app/explain/explain.h"
#include "app/report/page.h"

namespace warplens::report {

/// Plain facts that the headline has are not said again.
Html explainedFindings(const explain::Explanation& explanation, const Headline& headline);

/// With the lines of the code, as its files now are.
Html auditedFindings(const audit::Report& audited);

/// The entry, and the value of each parameter.
Html bindingTable(const audit::Description& code);

} // namespace warplens::report
