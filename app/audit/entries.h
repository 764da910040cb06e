// Which of the code's functions might be the one to audit.
#pragma once

#include "app/audit/compiled_code.h"

namespace warplens::audit {

/// Those that `wanted` names, or else all that the host can call or launch. An adapter that is
/// called warplens_entry stands alone.
std::vector<binding::Entry> entriesOf(const CompiledCode& code, const CodeSettings& settings);

/// What to build so that there is an entry, where the compiler has left out a template or an inline
/// function. Each is worth one try, and the likeliest is first.
std::vector<std::string> instancesToTry(const CodeSettings& settings, const Task& task);

/// 0 for a public function whose pointers have the task's own types and channels, and else more.
int misfitOf(const binding::Entry& entry, const binding::Binding& binding, const Task& task);

} // namespace warplens::audit
