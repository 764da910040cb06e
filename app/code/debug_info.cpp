#include "app/code/debug_info.h"

#include "app/code/debug_types.h"
#include "gpu/core/contains.h"

#include <dwarf.h>

#include <algorithm>
#include <map>

namespace warplens::code {
namespace {

std::vector<Dwarf_Die> unitsOf(Dwarf* dwarf) {
    std::vector<Dwarf_Die> units;
    Dwarf_Die entry;
    for (Dwarf_CU* unit = nullptr;
         dwarf && dwarf_get_units(dwarf, unit, &unit, nullptr, nullptr, &entry, nullptr) == 0;)
        units.push_back(entry);
    return units;
}

/// The entries that hold an address, from the outermost. A lambda's lies within another function's.
bool findScopes(Dwarf_Die parent, Dwarf_Addr address, std::vector<Dwarf_Die>& scopes) {
    for (Dwarf_Die child : childrenOf(parent)) {
        const int tag = dwarf_tag(&child);
        const bool holdsIt = dwarf_haspc(&child, address) == 1;
        if (holdsIt && (tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine))
            scopes.push_back(child);
        const bool mayHoldIt = holdsIt || (scopes.empty() && dwarf_haschildren(&child) == 1);
        if ((mayHoldIt && findScopes(child, address, scopes)) || holdsIt)
            return true;
    }
    return false;
}

} // namespace

class DebugInfo::FunctionFinder {
public:
    explicit FunctionFinder(const DebugInfo& info) : m_info(info) {}

    std::vector<Function> run() {
        for (const Dwarf_Die& unit : unitsOf(m_info.m_dwarf.get()))
            walk(unit, "");
        std::vector<Function> functions;
        for (const Dwarf_Die& definition : m_definitions) {
            if (std::optional<Function> function = functionOf(definition))
                functions.push_back(std::move(*function));
        }
        std::stable_sort(
            functions.begin(), functions.end(),
            [](const Function& a, const Function& b) { return a.where.line < b.where.line; });
        return functions;
    }

private:
    void walk(Dwarf_Die parent, const std::string& scope) {
        for (Dwarf_Die child : childrenOf(parent)) {
            const int tag = dwarf_tag(&child);
            const std::string name = nameIn(child);
            if (tag == DW_TAG_subprogram) {
                m_scopes[dwarf_dieoffset(&child)] = scope;
                if (dwarf_hasattr(&child, DW_AT_low_pc) || dwarf_hasattr(&child, DW_AT_ranges))
                    m_definitions.push_back(child);
            } else if ((tag == DW_TAG_namespace || tag == DW_TAG_class_type ||
                        tag == DW_TAG_structure_type) &&
                       name != "std") {
                walk(child, name.empty() ? scope : scope + name + "::");
            }
        }
    }

    std::optional<Function> functionOf(Dwarf_Die definition) {
        Function function{nameIn(definition),
                          {},
                          typeIn(definition),
                          0,
                          {m_info.usersFile(dwarf_decl_file(&definition))}};
        if (function.where.file.empty() || flagIn(definition, DW_AT_object_pointer) ||
            flagIn(definition, DW_AT_artificial))
            return std::nullopt;
        dwarf_decl_line(&definition, &function.where.line);
        function.isPublic = flagIn(definition, DW_AT_external);
        Dwarf_Addr base = 0;
        Dwarf_Addr end = 0;
        // The first range is the one that is entered. The linker puts a duplicate that it drops at
        // 0.
        if (dwarf_ranges(&definition, 0, &base, &function.address, &end) <= 0 ||
            function.address == 0)
            return std::nullopt;
        // A copy of an inlined function may list its parameters in another order.
        const Dwarf_Die original = entryIn(definition, DW_AT_abstract_origin).value_or(definition);
        Dwarf_Die declaration = entryIn(original, DW_AT_specification).value_or(original);
        function.name.insert(0, m_scopes[dwarf_dieoffset(&declaration)]);
        for (Dwarf_Die child : childrenOf(original)) {
            if (dwarf_tag(&child) == DW_TAG_formal_parameter)
                function.parameters.push_back({nameIn(child), typeIn(child)});
        }
        return function;
    }

    const DebugInfo& m_info;
    std::map<Dwarf_Off, std::string> m_scopes;
    std::vector<Dwarf_Die> m_definitions;
};

DebugInfo::DebugInfo(const Path& library, std::vector<Path> files)
    : m_folder(library.parent_path()), m_files(std::move(files)), m_file(library),
      m_dwarf(dwarf_begin(fileno(m_file.rewound()), DWARF_C_READ), dwarf_end) {}

Path DebugInfo::usersFile(const char* name) const {
    std::error_code ignored;
    const Path file = name ? std::filesystem::weakly_canonical(m_folder / name, ignored) : Path();
    return contains(m_files, file) ? file : Path();
}

std::vector<Function> DebugInfo::functions() const {
    return FunctionFinder(*this).run();
}

std::vector<Frame> DebugInfo::framesAt(std::uint64_t address) const {
    std::vector<Frame> frames;
    for (Dwarf_Die unit : unitsOf(m_dwarf.get())) {
        Dwarf_Line* row = address != 0 && dwarf_haspc(&unit, address) == 1
                              ? dwarf_getsrc_die(&unit, address)
                              : nullptr;
        Dwarf_Files* files = nullptr;
        if (!row || dwarf_getsrcfiles(&unit, &files, nullptr) != 0)
            continue;
        Frame frame{{usersFile(dwarf_linesrc(row, nullptr, nullptr))}};
        dwarf_lineno(row, &frame.where.line);
        std::vector<Dwarf_Die> scopes;
        findScopes(unit, address, scopes);
        std::reverse(scopes.begin(), scopes.end());
        for (Dwarf_Die& scope : scopes) {
            dwarf_decl_line(&scope, &frame.firstLine);
            if (!frame.where.file.empty())
                frames.push_back(frame);
            frame = {{usersFile(dwarf_filesrc(files, numberIn(scope, DW_AT_call_file).value_or(0),
                                              nullptr, nullptr)),
                      static_cast<int>(numberIn(scope, DW_AT_call_line).value_or(0))}};
        }
    }
    return frames;
}

} // namespace warplens::code
