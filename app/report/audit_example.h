#pragma once

#include "app/audit/audit.h"

namespace warplens::report {

/// An audit keeps no pixels, so this runs the code again, on an input that bears its verdict out.
/// `document` has the code as its second side. That side gets the output, if there is one, and the
/// document gets that input and its stages. The others are as `audit::audit` took and gave them.
Document withAuditExample(Document document, audit::Subject& subject, const audit::Request& request,
                          const audit::Task& own, const audit::Report& audited,
                          const Progress& progress);

} // namespace warplens::report
