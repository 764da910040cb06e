add_folder(warplens_audit app/audit
    SOURCES audit.cpp candidates.cpp cases.cpp command_subject.cpp compiled_code.cpp compiled_subject.cpp
            diagnosis.cpp entries.cpp examination.cpp fault_text.cpp fixes.cpp level_rule.cpp
            likely_lines.cpp live_code.cpp pictures.cpp python_subject.cpp report.cpp
            sampler_options.cpp sifting.cpp subjects.cpp timing.cpp unlikeness.cpp value_pairs.cpp
    USES warplens_binding warplens_api)
