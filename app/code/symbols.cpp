#include "app/code/symbols.h"

#include <cxxabi.h>
#include <gelf.h>

#include <algorithm>

namespace warplens::code {
namespace {

bool isRunners(std::string_view name) {
    return name.starts_with("__tsan_") || name.starts_with("__wrap_") ||
           name.starts_with("warplens_") || name == "threadIdx" || name == "blockIdx" ||
           name == "blockDim" || name == "gridDim";
}

} // namespace

std::vector<std::string> foreignSymbolsOf(const Path& library) {
    elf_version(EV_CURRENT);
    FileReader file(library);
    const std::unique_ptr<Elf, int (*)(Elf*)> elf(
        elf_begin(fileno(file.rewound()), ELF_C_READ, nullptr), elf_end);
    Elf_Data* symbols = nullptr;
    Elf_Data* versions = nullptr;
    std::size_t names = 0;
    for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf.get(), section));) {
        GElf_Shdr header{};
        gelf_getshdr(section, &header);
        if (header.sh_type == SHT_DYNSYM) {
            symbols = elf_getdata(section, nullptr);
            names = header.sh_link;
        } else if (header.sh_type == SHT_GNU_versym) {
            versions = elf_getdata(section, nullptr);
        }
    }
    std::vector<std::string> foreign;
    GElf_Sym symbol{};
    for (int i = 1; gelf_getsym(symbols, i, &symbol); ++i) {
        // The runtimes give each of their symbols a version.
        GElf_Versym version = 0;
        gelf_getversym(versions, i, &version);
        const char* name = elf_strptr(elf.get(), names, symbol.st_name);
        if (symbol.st_shndx == SHN_UNDEF && GELF_ST_BIND(symbol.st_info) != STB_WEAK &&
            version <= VER_NDX_GLOBAL && name && !isRunners(name))
            foreign.emplace_back(name);
    }
    return foreign;
}

std::vector<std::string> librariesFor(std::span<const std::string> symbols, bool isForGpu) {
    const auto uses = [&](std::string_view start) {
        return std::any_of(symbols.begin(), symbols.end(), [&](const std::string& one) {
            return demangled(one).starts_with(start);
        });
    };
    std::vector<std::string> options;
    if (uses("cv::"))
        options = {"-lopencv_imgproc", "-lopencv_core"};
    if (isForGpu && uses("npp"))
        options.insert(options.end(), {"-lnppig", "-lnppicc", "-lnppidei", "-lnppial", "-lnppc"});
    return options;
}

std::string demangled(const std::string& symbol) {
    const std::unique_ptr<char, void (*)(void*)> plain(
        abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free);
    return plain && symbol.starts_with("_Z") ? plain.get() : symbol;
}

std::string lastNameOf(const std::string& symbol) {
    std::string name = demangled(symbol);
    name.erase(std::min(name.find_first_of("(<["), name.size()));
    return name.substr(name.find_last_of(": ") + 1);
}

} // namespace warplens::code
