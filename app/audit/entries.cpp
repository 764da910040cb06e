#include "app/audit/entries.h"

#include "app/code/project_files.h"
#include "app/text/format.h"
#include "gpu/core/contains.h"
#include "gpu/core/number_text.h"

#include <regex>

namespace warplens::audit {
namespace {

constexpr std::string_view kAdapter = "warplens_entry";

std::string withoutSpaces(std::string text) {
    std::erase(text, ' ');
    return text;
}

bool isNamed(const code::Function& function, const std::string& wanted) {
    // The compiler spells template arguments in its own way, and the wanted instance has been
    // built.
    const std::string plain = wanted.substr(0, wanted.find('<'));
    const std::string own = function.name.substr(0, function.name.find('<'));
    return withoutSpaces(function.spelling()) == withoutSpaces(wanted) || own == plain ||
           own.ends_with("::" + plain);
}

std::string cppTypeOf(PixelType type) {
    constexpr std::array kNames{"unsigned char", "unsigned short", "float",
                                "signed char",   "__half",         "__nv_bfloat16"};
    return kNames.at(static_cast<std::size_t>(type));
}

} // namespace

std::vector<binding::Entry> entriesOf(const CompiledCode& code, const CodeSettings& settings) {
    const code::CudaNames& names = code.build().names;
    const auto isOnHost = [&](const code::Function& one) {
        return !names.kernels.contains(one.shortName()) &&
               !names.deviceFunctions.contains(one.shortName());
    };
    std::vector<code::Function> helpers;
    std::copy_if(code.functions().begin(), code.functions().end(), std::back_inserter(helpers),
                 [&](const code::Function& one) {
                     return isOnHost(one) &&
                            std::none_of(one.parameters.begin(), one.parameters.end(),
                                         [](const code::Member& parameter) {
                                             return parameter.type->element &&
                                                    parameter.type->spelling() != "cudaStream_t";
                                         });
                 });
    const bool hasAdapter =
        std::any_of(code.functions().begin(), code.functions().end(),
                    [](const code::Function& one) { return one.shortName() == kAdapter; });
    const std::string wanted =
        settings.entry.empty() && hasAdapter ? std::string(kAdapter) : settings.entry;
    std::vector<binding::Entry> entries;
    for (const code::Function& function : code.functions()) {
        const bool isKernel = names.kernels.contains(function.shortName());
        if ((isKernel || isOnHost(function)) && (wanted.empty() || isNamed(function, wanted)))
            entries.push_back({.function = function, .isKernel = isKernel, .helpers = helpers});
    }
    const auto isExact = [&](const binding::Entry& one) {
        return withoutSpaces(one.function.name).ends_with(withoutSpaces(wanted));
    };
    if (wanted.find('<') != std::string::npos &&
        std::any_of(entries.begin(), entries.end(), isExact))
        std::erase_if(entries, std::not_fn(isExact));
    return entries;
}

std::vector<std::string> instancesToTry(const CodeSettings& settings, const Task& task) {
    constexpr std::size_t kMostTries = 6;
    if (settings.entry.find('<') != std::string::npos)
        return {settings.entry};
    static const std::regex function(
        R"((?:template\s*<([^<>]{1,200})>|\binline\b)([^;{}()]{1,200}?)(\w+)\s*\()");
    const std::string text = code::readSource(settings.files.front());
    const std::string source = cppTypeOf(task.source()->pixels.type());
    const std::string output = cppTypeOf(pixelTypeOf(task.job().program().output().type));
    std::vector<std::string> instances;
    for (std::sregex_iterator match(text.begin(), text.end(), function), end; match != end;
         ++match) {
        const std::string name = match->str(3);
        if (match->str(2).find("__device__") != std::string::npos ||
            !settings.entry.ends_with(settings.entry.empty() ? "" : name))
            continue;
        const std::string parameters = match->str(1);
        for (const std::string& first : {output, source}) {
            std::vector<std::string> arguments;
            const auto all = splitAny(parameters, ",");
            for (const std::string_view parameter : all) {
                const bool isType = parameter.find("typename") != std::string::npos ||
                                    parameter.find("class") != std::string::npos;
                if (parameter.find('=') == std::string::npos)
                    arguments.push_back(!isType
                                            ? (parameter.find("bool") != std::string::npos
                                                   ? "false"
                                                   : std::to_string(task.outputShape().channels))
                                        : !arguments.empty() ? output
                                        : all.size() > 1     ? source
                                                             : first);
            }
            const std::string qualified = settings.entry.empty() ? name : settings.entry;
            const std::string instance =
                parameters.empty() ? qualified
                                   : fmt::format("{}<{}>", qualified, fmt::join(arguments, ", "));
            // A launcher follows its kernel, and is the better entry.
            if (!contains(instances, instance))
                instances.insert(instances.begin(), instance);
        }
    }
    instances.resize(std::min(instances.size(), kMostTries));
    return instances;
}

int misfitOf(const binding::Entry& entry, const binding::Binding& binding, const Task& task) {
    int misfit = entry.function.isPublic ? 0 : 1;
    for (const binding::Slot& slot : entry.slots.all) {
        const std::string value = binding::valueIn(binding, slot.path);
        if (!slot.isBuffer() || (value != "source" && value != "output"))
            continue;
        const bool isSource = value == "source";
        const PixelType meant = isSource ? task.source()->pixels.type()
                                         : pixelTypeOf(task.job().program().output().type);
        const Index channels =
            (isSource ? task.source()->pixels.shape() : task.outputShape()).channels;
        misfit += !slot.pixelType() ? 1 : slot.pixelType() == meant ? 0 : 4;
        misfit += slot.count > 1 && slot.count != channels ? 2 : 0;
    }
    return misfit;
}

} // namespace warplens::audit
